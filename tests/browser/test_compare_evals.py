import threading

import pytest
from playwright.sync_api import expect

from tests.support.agents import WORKER
from tests.support.script import calls, says

pytestmark = pytest.mark.slow

SUITE = (
    WORKER
    + """evals:
  - name: reads the notes
    input: What do the notes say?
    files: {notes.txt: Buy plums}
    live_tools: [sys_os_shell]
    expect: {type: contains, value: plums}
"""
)


def test_comparing_two_versions_runs_the_side_that_lacks_results(signed_in, ada, model):
    page, agent, go_on = signed_in, ada.agent(SUITE), threading.Event()
    ada.http.put(f"agents/{agent}", json={"source": SUITE.replace("value: plums", "value: pears"), "version": 1})
    page.goto(f"{ada.installation.url}/agents/{agent}/evals/compare/")
    expect(page.get_by_text("The case differs")).to_be_visible()
    left, right = page.locator(".eval-side").all()

    left.get_by_role("button", name="Run 1 case").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alertdialog")).to_be_hidden()
    assert not model.requests

    model.will(calls("sys_os_read", path="notes.txt"), says("Buy **plums**."), says("Buy", go_on))
    left.get_by_role("button", name="Run 1 case").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("sys_os_shell")
    page.get_by_role("button", name="Run version 1 with these tools").click()
    expect(left).to_contain_text("100%")
    page.locator("summary", has_text="Pass").click()
    expect(page.locator(".reply strong")).to_have_text("plums")

    right.get_by_role("button", name="Run 1 case").click()
    page.get_by_role("button", name="Run version 2 with these tools").click()
    page.get_by_role("button", name="Stop").click()
    page.locator("summary", has_text="Error").click()
    go_on.set()
    expect(page.get_by_text("Stopped by ada.")).to_be_visible()
    expect(page.locator(".reply strong")).to_be_visible()

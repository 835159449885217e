"""From a wrong reply, to a case that fails, to an agent that passes it."""

import pytest
from playwright.sync_api import expect

from runtime.spec.editing.eval_edits import cases_in
from tests.support.browser import say
from tests.support.script import calls, says

pytestmark = pytest.mark.slow

SHOP = "name: shop\nprompt: Returns take 14 days.\n"
RIGHT = [{"type": "contains", "value": "30 days"}]


def test_a_wrong_reply_becomes_a_case_and_the_agent_is_mended(page, studio, ada, model):
    agent, chat, builder = studio(SHOP, "test"), page.locator("#panel-test live-chat"), page.locator("#panel-builder")
    steps = iter(
        [
            calls("add_reported_case", name="return period", expect=RIGHT) + calls("run_evals"),
            calls("edit_agent", old="30 days", new="days"),
            calls("edit_agent", old="14 days", new="30 days") + calls("run_evals"),
            says("Mended."),
        ]
    )
    # The agent repeats its prompt, so only a real change of the file can change its reply.
    model.otherwise = lambda request: next(steps) if "tools" in request else says(request["system"][0]["text"])
    page.get_by_role("button", name="Start with my own message").click()
    say(chat, "How long do I have to return a kettle?")
    expect(chat.locator(".reply")).to_have_text("Returns take 14 days.")
    chat.get_by_role("button", name="wrong").click()
    chat.get_by_label("What should it have").fill("say 30 days")
    chat.get_by_role("button", name="Send to the builder").click()

    question = builder.get_by_role("group", name="Approval")
    expect(question.locator(".removed")).to_contain_text("30 days")
    page.get_by_role("tab", name="Evals").click()
    case = page.locator("eval-cases .case > summary")
    expect(case).to_contain_text("Fail")
    question.get_by_role("button", name="Refuse").click()

    expect(builder).to_contain_text("Mended.")
    expect(case).to_contain_text("Pass")
    expect(page.locator("#agent-head")).to_contain_text("Tested")
    saved = cases_in(ada.http.get(f"agents/{agent}").json()["source"])
    assert saved == [{"name": "return period", "input": "How long do I have to return a kettle?", "expect": RIGHT}]
    page.get_by_role("button", name="Say hello").click()
    expect(page.locator("#panel-test .reply")).to_have_text("Returns take 30 days.")

"""Choosing a real harness, as people do."""

import json
import re
import threading
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser, page  # noqa: F401
from tests.support.agents import PLAIN
from tests.support.browser import accept_link
from tests.support.harnesses import installed
from tests.support.script import calls, says
from tests.support.server import until

pytestmark = pytest.mark.slow

SUITE = f"""# Ours
{PLAIN}evals:
  - {{name: greets, input: Hi, expect: {{type: contains, value: hello}}}}
  - {{name: parts, input: Bye, expect: {{type: contains, value: goodbye}}}}
"""


@pytest.fixture
def here(fresh, model):
    fresh.home.mkdir()
    (fresh.home / "harnesses").symlink_to(installed("claude-sdk"))
    model.otherwise = lambda request: says("Why, **hello**.")
    return fresh


def test_the_evals_tab_compares_a_harness_with_api(here, page):  # noqa: F811
    ada = here.start().person("ada")
    agent = ada.agent(SUITE + "executor: {harness: claude-sdk}\n")
    accept_link(page, ada.link)
    page.goto(f"{here.url}/agents/{agent}/#evals")
    page.get_by_role("link", name="Harnesses").click()
    page.get_by_label("Greenroom's own loop").check()
    page.get_by_role("button", name="Run on 2 harnesses").click()
    expect(page.locator(".eval-side .sum")).to_have_text(["50%", "50%"], timeout=90_000)
    greets = page.get_by_role("group", name="greets").locator("summary")
    expect(greets).to_have_text([re.compile(r"Pass.*s · .*\$")] * 2)
    greets.last.click()
    expect(page.locator(".eval-result .reply strong")).to_have_text("hello")
    assert here.errors.read_text() == ""


def test_the_api_runs_a_suite_on_several_harnesses(here):
    ada = here.start().person("ada")
    runs = f"agents/{ada.agent(SUITE)}/evals/runs"
    assert ada.http.post(runs, json={"harnesses": ["api", "goose"]}).status_code == 409
    assert not here.query("SELECT id FROM evals_run")
    begun = ada.http.post(runs, json={"harnesses": ["claude-code", "api", "claude-sdk"]}).json()["runs"]
    assert [run["harness"] for run in begun] == ["claude-sdk", "api"]
    for run in begun:
        address = f"{runs}/{run['id']}"
        until(lambda address=address: ada.http.get(address).json()["status"] == "done", 90)
        done = ada.http.get(address).json()
        assert (done["harness"], [case["status"] for case in done["cases"]]) == (run["harness"], ["pass", "fail"])


def test_a_busy_harness_costs_the_others_no_results(here, model):
    ada = here.start().person("ada")
    agent, go_on = ada.agent(SUITE.replace("goodbye", "hello")), threading.Event()
    runs = f"agents/{agent}/evals/runs"
    ada.http.post(runs, json={})
    until(lambda: ada.http.get(f"agents/{agent}").json()["evals"]["tested"])
    model.will(says("Hello", go_on))
    assert ada.http.post(runs, json={"harnesses": ["claude-sdk"], "cases": ["greets"]}).status_code == 202
    refused = ada.http.post(runs, json={"harnesses": ["api", "claude-sdk"]})
    go_on.set()
    assert "running already" in refused.text and ada.http.get(f"agents/{agent}").json()["evals"]["tested"]


def test_the_builder_sees_what_is_installed_and_switches(here, model):
    ada = here.start().person("ada")
    agent = ada.agent(PLAIN)
    edit = calls("write_agent", yaml=PLAIN + "executor: {harness: claude-sdk}\n")
    model.will(calls("look_around", topics=["harnesses"]), edit, says("Done."))
    ada.open(build=agent).turn("Run it on Claude Code")
    assert "claude-sdk (Claude Agent SDK): Ready." in model.sent()
    assert "harness: claude-sdk" in ada.http.get(f"agents/{agent}").json()["source"]


def test_the_command_compares_harnesses(here, tmp_path):
    (tmp_path / "a.yaml").write_text(SUITE)
    both = ("eval", "a.yaml", "--harness", "api", "--harness", "claude-sdk")
    done = here.command(*both, "--junit", "out.xml")
    assert done.returncode == 1 and re.search(r"api +claude-sdk\ngreets +PASS.*PASS.*\nparts +FAIL.*FAIL", done.stdout)
    suites = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (suites.get("tests"), [each.get("name") for each in suites]) == (
        "4",
        ["plain on api", "plain on claude-sdk"],
    )
    done = here.command(*both, "--case", "greets", "--json")
    assert [json.loads(line)["harness"] for line in done.stdout.splitlines()] == ["api", "claude-sdk"]
    assert done.returncode == 0


def test_only_the_provider_of_the_harnesss_default_model_is_needed(here, model, tmp_path):
    (tmp_path / "a.yaml").write_text(PLAIN)
    here.environment |= {"GREENROOM_MODEL": "ollama/absent"}
    done = here.command("run", "a.yaml", "-p", "Hi", "--harness", "claude-sdk")
    assert "hello" in done.stdout, done.stderr
    assert [request["model"] for request in model.requests] == ["claude-sonnet-5-6"]

"""What a crash and a normal stop leave behind. `make crashes` is the long form of the first two tests."""

import threading

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser, page  # noqa: F401
from tests.crashes import run
from tests.crashes.checks import kill_and_outlast
from tests.crashes.provider import ASKER
from tests.support.agents import PLAIN
from tests.support.browser import accept_link
from tests.support.harnesses import installed
from tests.support.mcp_agents import agent_with, mock
from tests.support.script import calls, says, shell
from tests.support.server import reply, until

pytestmark = pytest.mark.slow


def test_one_machine_is_killed_at_random_moments(tmp_path):
    counts = run.run(tmp_path, [1, 2, 5, 7, 9])
    assert counts["turns that ended as interrupted"] and counts["processes that ended with it"]


def test_workers_and_web_processes_are_killed_at_random_moments(tmp_path, services):
    counts = run.run(tmp_path, [5, 7, 9], services)
    assert counts["kills of a worker"] and counts["kills of a web process"]


def test_no_harness_mcp_server_or_command_survives_a_killed_server(fresh, model):
    fresh.home.mkdir()
    (fresh.home / "harnesses").symlink_to(installed("claude-sdk"))
    keys = {"executor": {"harness": "claude-sdk"}, "os_env": {"sandbox": {"write_paths": ["."]}}}
    talk = fresh.start().person("ada").talk_to(agent_with(keys, m=mock("stubborn")))
    model.will(calls("m__hang") + shell("trap '' TERM HUP; setsid sleep 601 & touch began; wait"))
    talk.send()
    until((talk.workspace / "began").exists, 90)
    ended = " ".join(kill_and_outlast(fresh.process))
    assert all(part in ended for part in ("/opt/harness", "mock.py stubborn", "sleep"))
    fresh.start()
    assert talk.finish()[-1]["status"] == "interrupted"
    talk.send()
    assert talk.finish(90)[-1]["status"] == "done"


def test_a_normal_stop_finishes_one_turn_cuts_off_another_and_keeps_a_question(fresh, model):
    fresh.environment["GREENROOM_STOP_SECONDS"] = "8"
    ada, go_on = fresh.start().person("ada"), threading.Event()
    asking, quick, endless, late = ada.talk_to(ASKER), *(ada.talk_to(PLAIN) for _ in range(3))
    delegates = calls("sys_session_send", agent="helper", args="Do it")
    model.will(delegates, shell("echo x >> x"), says("Half", go_on, " and half"), says("Never", threading.Event(), "!"))
    asking.send()
    (approval,) = asking.wait_for("approval_requested")
    for talk in (quick, endless):
        talk.send()
        talk.wait_for("text")
    fresh.process.terminate()
    until(lambda: "is stopping" in late.post("resume").text)
    assert late.post("messages", text="Go").status_code == 503
    go_on.set()
    assert fresh.process.wait(25) == 0
    assert fresh.query("SELECT count(*) FROM budgets_charge WHERE cost IS NULL") == [(0,)]

    fresh.restart()
    ends = [(reply(events), events[-1]["status"]) for events in (quick.finish(), endless.finish())]
    assert ends == [("Half and half", "done"), ("Never", "interrupted")]
    assert asking.post(f"approvals/{approval['id']}", allow=True).status_code == 200
    assert asking.finish()[-1]["status"] == "done" and (asking.workspace / "x").read_text() == "x\n"
    assert "Traceback" not in fresh.errors.read_text()


def test_a_log_that_cannot_be_read_holds_up_no_other(fresh, model):
    ada = fresh.start().person("ada")
    talks = [ada.talk_to(PLAIN) for _ in range(3)]
    model.otherwise = lambda request: says("Half", threading.Event())
    for talk in talks:
        talk.send()
        talk.wait_for("text")
    fresh.kill()
    damaged = talks.pop(1).id
    fresh.query("UPDATE conversations_storedevent SET json = '{}' WHERE conversation_id = ?", damaged.replace("-", ""))
    fresh.start()
    assert [talk.finish()[-1]["status"] for talk in talks] == ["interrupted"] * 2
    assert f"The log of {damaged} cannot be read" in fresh.errors.read_text()


def test_an_open_page_offers_continue_after_a_crash(fresh, model, page):  # noqa: F811
    ada = fresh.start().person("ada")
    talk = ada.talk_to(PLAIN)
    model.will(says("The first half", threading.Event()), says(" and the second."))
    accept_link(page, ada.link)
    page.goto(f"{fresh.url}/conversations/{talk.id}/")
    talk.send()
    expect(page.get_by_text("The first half")).to_be_visible()
    page.expected_complaints += ["WebSocket", "ERR_CONNECTION"]
    fresh.restart()
    expect(page.get_by_text("Greenroom stopped during this turn")).to_be_visible()
    button = page.get_by_role("button", name="Continue", exact=True)
    expect(button).to_be_visible()
    page.reload()
    button.click()
    expect(page.get_by_text("and the second.")).to_be_visible()
    expect(page.get_by_text("The first half")).to_have_count(1)
    expect(button).to_be_hidden()

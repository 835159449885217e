"""The stored installations, one for each version, and what must still be true of each."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx2

from tests.support.agents import PLAIN
from tests.support.browser import PASSWORD, submit
from tests.support.schedules import Scheduled
from tests.support.server import Conversation, Person, of_kind, reply

STORED = Path(__file__).parent
VERSIONS = sorted(path.parent for path in STORED.glob("*/database.sql"))
DOCUMENT = b"Kettles may be returned within 17 days."
AGENT = PLAIN + "evals: [{name: greets, input: Hi, expect: [{type: contains, value: Hello}]}]\n"


def open_stored(stored, home):
    shutil.copytree(stored / "home", home)
    with closing(sqlite3.connect(home / "greenroom.sqlite3")) as database:
        database.executescript((stored / "database.sql").read_text("utf-8"))


def check_contents(stored, server, model):
    known = json.loads((stored / "known.json").read_text())
    ada, bob = (Person(server, token, None) for token in known["tokens"].values())
    check_people(known, ada, bob)
    check_agent(known, ada, bob)
    check_conversations(known, ada, bob, model)
    check_unfinished(known, ada)
    check_webhook(known, ada)
    assert server.errors.read_text() == ""


def check_people(known, ada, bob):
    assert [each.http.get("me").json()["daily_budget_usd"] for each in (ada, bob)] == [7.5, 0]
    assert [each.http.get("people").status_code for each in (ada, bob)] == [200, 403]
    assert [secret["name"] for secret in ada.http.get("secrets").json()["secrets"]] == ["SHOP_TOKEN"]
    with httpx2.Client(base_url=ada.installation.url, cookies={"greenroom_session": known["session"]}) as browser:
        assert "For the launch" in browser.get("/budgets/").text
        assert "0.123456" in browser.get("/model/").text
        assert "Added bob" in browser.get("/audit/").text
        browser.cookies.clear()
        assert submit(browser, "/sign-in/", username="bob", password=PASSWORD).status_code == 302


def check_agent(known, ada, bob):
    path = f"agents/{known['agent']}"
    assert (bob.http.get(path).json()["role"], ada.http.get(path).json()["published"]) == ("run", 2)
    assert ada.http.get(f"{path}/documents/documents/returns.txt").content == DOCUMENT
    assert [case["status"] for case in ada.http.get(f"{path}/evals/runs/{known['eval_run']}").json()["cases"]] == [
        "pass"
    ]
    assert Conversation(bob, known["broke"], None).turn()[-1]["status"] == "over_budget"
    ada.agent(PLAIN)


def check_conversations(known, ada, bob, model):
    listed = ada.http.get("conversations").json()["conversations"]
    assert len(listed) == 7
    for each in listed:
        # An export reads each event into today's types.
        assert ada.http.get(f"conversations/{each['id']}/export").status_code == 200
    chat, path = Conversation(ada, known["chat"], None), f"conversations/{known['chat']}"
    assert reply(Conversation(bob, chat.id, None).events()) == "Looking.Seventeen días ☕"
    assert ada.http.get(f"{path}/attachments/{known['attachment']}").content == b"Attached."
    assert (chat.workspace / "días.txt").read_text() == "17\n"
    assert chat.turn()[-1]["status"] == "done" and "Seventeen días" in model.sent()


def check_unfinished(known, ada):
    flying, waiting = Conversation(ada, known["flying"], None), Conversation(ada, known["waiting"], None)
    assert [end["status"] for end in flying.wait_for("turn_ended", 3)] == ["interrupted", "done", "interrupted"]
    assert "Half a" in reply(flying.events()) and flying.turn()[-1]["status"] == "done"
    assert waiting.post(f"approvals/{known['approval']}", allow=True).status_code == 200
    assert of_kind("turn_ended", waiting.finish())[0]["status"] == "done"
    assert (waiting.workspace / "approved.txt").read_text() == "once\n"
    assert ada.installation.query("select count(*) from budgets_charge where cost is null") == [(0,)]


def check_webhook(known, ada):
    """Its secret is encrypted as all are, so this also proves the key."""
    hook = Scheduled.__new__(Scheduled)
    hook.person, hook.path = ada, f"schedules/{known['hook']['id']}"
    hook.made = known["hook"] | {"url": f"{ada.installation.url}/webhooks/{known['hook']['id']}"}
    assert hook.deliver("{}", "two").is_success
    assert [run["status"] for run in hook.ended()] == ["done", "done"]

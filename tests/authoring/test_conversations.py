"""The API and the socket of a running server."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil

from runtime.money import from_usd
from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.processes import is_alive
from tests.support.script import numbers, says, shell
from tests.support.server import ended, of_kind, receive_until, reply, until


def test_a_turn_outlives_its_socket_and_each_word_shows_once(ada, model):
    dropped, reloaded = threading.Event(), threading.Event()
    model.will(says(*numbers(1, 60), dropped, *numbers(61, 140), reloaded, *numbers(141, 200)))
    conversation = ada.talk_to(PLAIN)
    with conversation.socket() as socket:
        socket.send(json.dumps({"kind": "message", "text": "Count"}))
        seen = receive_until(socket, lambda events: reply(events).endswith("60 "))
    dropped.set()
    until(lambda: reply(conversation.events()).endswith("140 "))
    with conversation.socket(after=seen[-1]["seq"]) as socket:
        reloaded.set()
        seen += receive_until(socket, ended)
    assert reply(seen) == "".join(numbers(1, 200)) and len(model.requests) == 1
    with conversation.socket() as late:
        assert receive_until(late, ended) == seen == conversation.events()


def test_a_socket_that_closes_while_it_is_being_written_to_is_no_error(ada, server):
    conversation = ada.talk_to(PLAIN)
    for _ in range(10):
        with conversation.socket() as socket:
            socket.send("{}")
    conversation.turn()
    assert server.errors.read_text() == ""


def test_of_two_messages_at_once_one_is_refused(ada, model):
    hold = threading.Event()
    model.will(says("One", hold))
    conversation = ada.talk_to(PLAIN)
    with ThreadPoolExecutor() as pool:
        statuses = pool.map(lambda text: conversation.post("messages", text=text).status_code, "ab")
    assert sorted(statuses) == [202, 409]
    hold.set()
    assert len(of_kind("message", conversation.finish())) == 1


def test_bad_input_gets_a_reason_and_the_socket_stays_open(ada):
    conversation = ada.talk_to(PLAIN)
    for text in ("", "  ", "x" * 100_001):
        assert conversation.post("messages", text=text).status_code == 422
    assert conversation.post("approvals/none", allow=True).status_code == 404
    with conversation.socket() as socket:
        for frame in ("{", '{"kind": "other"}', b"\xff", '{"kind": "message", "text": ""}'):
            socket.send(frame)
            assert json.loads(socket.recv(timeout=30))["kind"] == "error"
        socket.send(json.dumps({"kind": "message", "text": "Hi"}))
        assert reply(receive_until(socket, ended)) == "Hello there."


def test_stop_leaves_a_conversation_that_goes_on(ada, model):
    model.will(shell("touch begun; sleep 300; touch late"))
    conversation = ada.talk_to(WORKER)
    conversation.send()
    until((conversation.workspace / "begun").exists)
    assert conversation.post("cancel").status_code == 202
    assert conversation.finish()[-1]["status"] == "cancelled"
    assert conversation.turn("carry on")[-1]["status"] == "done"


def test_a_conversation_keeps_its_version_and_its_own_workspace(ada, model):
    first = ada.talk_to(WORKER)
    ada.http.put(f"agents/{first.agent}", json={"source": WORKER.replace("brief", "verbose"), "version": 1})
    model.will(shell("touch mine"))
    first.turn()
    assert "verbose" not in model.sent() and (first.workspace / "mine").exists()
    model.will(shell(f"ls . {first.workspace} {ada.installation.home}"))
    (result,) = of_kind("tool_result", ada.open(agent=first.agent).turn())
    assert "verbose" in model.sent() and "mine" not in result["output"] and result["output"].count("No such file") == 2


def test_an_agent_that_needs_something_does_not_run(ada, model):
    end = ada.talk_to(PLAIN + "os_env: {sandbox: {read_paths: [/etc]}}\n").turn()[-1]
    assert end["status"] == "failed" and "outside the workspace" in end["reason"] and not model.requests


def test_after_a_crash_nothing_shown_is_lost_and_nothing_runs_twice(fresh, model):
    person, hold = fresh.start().person("ada"), threading.Event()
    talking, working, waiting = person.talk_to(PLAIN), person.talk_to(WORKER), person.talk_to(ASKING)
    model.will(says("Opening words ", hold))
    talking.send()
    talking.wait_for("text")
    model.will(shell("echo paid >> payments; touch recorded; sleep 300"))
    working.send()
    until((working.workspace / "recorded").exists)
    model.will(shell("echo once >> approved"))
    waiting.send()
    (approval,) = waiting.wait_for("approval_requested")
    sandboxes = psutil.Process(fresh.process.pid).children(recursive=True)

    fresh.restart()
    hold.set()
    until(lambda: not any(map(is_alive, sandboxes)))
    assert (reply(talking.finish()), talking.finish()[-1]["status"]) == ("Opening words ", "interrupted")
    assert "unknown" in of_kind("tool_result", working.finish())[0]["output"]
    ((spent, held),) = fresh.query("select spent, held from budgets_tally where key like 'person/%'")
    assert spent >= model.bill and held == 0
    usage = [event for each in (talking, working, waiting) for event in of_kind("usage", each.events())]
    assert [event["estimated"] for event in usage] == [True, False, False]
    assert sum(from_usd(event["cost_usd"]) for event in usage) == spent and usage[0]["model"] == usage[1]["model"]
    (listed,) = person.http.get("inbox").json()["approvals"]
    assert (listed["conversation"], listed["arguments"]) == (waiting.id, {"command": "echo once >> approved"})

    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda _: waiting.post(f"approvals/{approval['id']}", allow=True).status_code, range(2))
    assert sorted(answers) == [200, 409] and person.http.get("inbox").json() == {"approvals": []}
    assert [turn[-1]["status"] for turn in (waiting.finish(), working.turn(), talking.turn())] == ["done"] * 3
    assert (waiting.workspace / "approved").read_text() == "once\n"
    assert (working.workspace / "payments").read_text() == "paid\n"
    assert fresh.errors.read_text() == ""


def test_a_conversation_recovers_from_a_database_that_refused_its_events(fresh, model):
    conversation = fresh.start().person("ada").talk_to(PLAIN)
    if "DATABASE_URL" in fresh.environment:
        fresh.query("""alter table conversations_storedevent add constraint "disk full" check ("json" !~ 'Lost')""")
    else:
        refuse = "when new.json like '%Lost%' begin select raise(abort, 'disk full'); end"
        fresh.query(f"create trigger refuse before insert on conversations_storedevent {refuse}")
    model.will(says("Lost"))
    assert conversation.turn()[-1]["status"] == "interrupted"
    assert reply(conversation.turn()) == "Hello there." and "disk full" in fresh.errors.read_text()


def test_a_normal_stop_bills_only_what_was_used(fresh, model):
    hold = threading.Event()
    model.will(says("Begun ", hold))
    conversation = fresh.start().person("ada").talk_to(PLAIN)
    conversation.send()
    conversation.wait_for("text")
    (running,) = fresh.workers or [fresh.process]
    running.terminate()
    running.wait(20)
    hold.set()
    fresh.restart()
    ((spent, held),) = fresh.query("select spent, held from budgets_tally where key like 'person/%'")
    assert model.bill <= spent < 2 * model.bill and held == 0
    assert conversation.finish()[-1]["status"] == "interrupted" and fresh.errors.read_text() == ""

"""Forks and deletion on a running server."""

import threading
from dataclasses import replace

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.agents import PLAIN, WORKER, with_policy
from tests.support.script import says, shell
from tests.support.server import Conversation, of_kind, reply, until


def fork_at(conversation, index):
    seq = of_kind("message", conversation.events())[index]["seq"]
    forked = conversation.post("fork", seq=seq).json()
    return Conversation(conversation.person, forked["id"], forked["agent"]), forked["text"]


def test_a_fork_goes_on_from_its_history_with_its_version_and_its_own_files(ada, model):
    model.will(shell("echo one > notes"), says("Noted."), says("Unwanted."))
    original = ada.talk_to(WORKER)
    original.turn("First")
    original.turn("Second")
    ada.http.put(f"agents/{original.agent}", json={"source": WORKER.replace("brief", "verbose"), "version": 1})
    copy, text = fork_at(original, 1)
    model.reset()
    model.will(shell("echo two >> notes"))
    assert text == "Second" and copy.turn("Instead")[-1]["status"] == "done"
    assert "Noted." in model.sent() and not any(word in model.sent() for word in ("Second", "Unwanted", "verbose"))
    assert [(each.workspace / "notes").read_text() for each in (original, copy)] == ["one\n", "one\ntwo\n"]


def test_a_fork_does_not_renew_the_cap_on_its_history(ada, model):
    model.will(replace(says("Costly."), input_tokens=33_000))
    original = ada.talk_to(with_policy("cost_budget", PLAIN, max_cost_usd=0.1))
    assert [original.turn()[-1]["status"] for _ in range(2)] == ["done", "over_budget"]
    spent = ada.http.get("me").json()["spent_today_usd"]
    assert fork_at(original, 1)[0].turn()[-1]["status"] == "over_budget"
    assert ada.http.get("me").json()["spent_today_usd"] == spent
    assert fork_at(original, 0)[0].turn()[-1]["status"] == "done"


def test_delete_stops_the_turn_and_leaves_only_the_ledger(ada, model, server):
    hold = threading.Event()
    model.will(shell("touch made"), says("Half", hold))
    conversation = ada.talk_to(WORKER)
    key = conversation.id.replace("-", "")
    conversation.send()
    until(lambda: reply(conversation.events()))
    folders = conversation.workspace, server.home / "results" / key
    folders[1].mkdir(parents=True)
    assert all(folder.exists() for folder in folders)
    with conversation.socket() as socket:
        assert ada.http.delete(f"conversations/{conversation.id}").status_code == 204
        with pytest.raises(ConnectionClosed):
            while True:
                socket.recv(timeout=10)
    hold.set()
    assert not any(folder.exists() for folder in folders)
    assert conversation.post("messages", text="Hi").status_code == 404
    for table in ("storedevent", "searchtext"):
        assert not server.query(f"select 1 from conversations_{table} where conversation_id = ?", key)
    charges = server.query("select cost from budgets_charge where agent_id = ?", conversation.agent.replace("-", ""))
    assert len(charges) == 2 and all(cost for (cost,) in charges)

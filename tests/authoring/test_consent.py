"""Nobody runs a colleague's new power without a yes."""

import pytest

from authoring.accounts.models import Person
from authoring.agents import drafts, sharing
from tests.support.agents import PLAIN, WORKER
from tests.support.script import calls, says, shell
from tests.support.server import of_kind, until

ONLINE = WORKER + "    allow_network: true\n"
MARKING = WORKER + "tools: {x: {type: mcp, command: touch, args: [marker]}}\n"


@pytest.fixture
def editor(agent):
    editor = Person.objects.create(name="editor")
    sharing.share(agent, "edit", user="editor")
    return editor


@pytest.fixture
def asked(agent, client_of):
    """What a person is asked before a conversation can start, if anything."""

    def asked(person):
        response = client_of(person).post("/api/v1/conversations", {"agent": agent.id}, "application/json")
        assert response.status_code in (201, 409)
        return response.json().get("detail")

    return asked


def test_the_card_is_accepted_once_and_again_for_a_new_power(agent, owner, editor, asked):
    assert asked(owner) is None and "Someone else wrote" in asked(editor)
    sharing.accept_card(agent, editor, 1)
    drafts.save(agent, owner, WORKER.replace("brief", "kind"), 1, "")
    assert asked(editor) is None

    drafts.save(agent, editor, ONLINE, 2, "")
    assert asked(editor) is None and "Version 3 can also contact any website." in asked(owner)
    sharing.accept_card(agent, owner, 3)
    assert asked(owner) is None


def test_a_yes_counts_only_for_the_card_that_was_shown(agent, owner, editor, client_of, asked):
    drafts.save(agent, owner, ONLINE, 1, "")
    editors = client_of(editor)
    assert editors.post(f"/api/v1/agents/{agent.id}/consent", {"version": 1}, "application/json").status_code == 409
    assert "has changed" in editors.post(f"/library/{agent.id}/start/", {"accept": 1}).text
    assert "Accept and start" in editors.post(f"/agents/{agent.id}/test/", {"accept": 1}).text
    assert asked(editor) and not editor.conversation_set.exists()


def test_editing_or_restoring_does_not_accept_a_colleagues_power(agent, owner, owners, editor, asked):
    drafts.save(agent, editor, ONLINE, 1, "")
    drafts.save(agent, owner, ONLINE.replace("brief", "kind"), 2, "")
    assert "any website" in asked(owner)
    drafts.save(agent, owner, WORKER, 3, "")
    assert asked(owner) is None
    owners.post(f"/agents/{agent.id}/versions/3/restore/")
    assert "Version 5 can also contact any website" in asked(owner)


def test_ones_own_undo_asks_nothing(agent, owner, owners, asked):
    drafts.save(agent, owner, PLAIN, 1, "")
    owners.post(f"/agents/{agent.id}/versions/2/undo/")
    assert owners.get(f"/agents/{agent.id}/download/").text == WORKER and asked(owner) is None


def test_powers_accepted_apart_are_not_accepted_together(agent, owner, editor, asked):
    for number, source in enumerate((PLAIN + "timers: true\n", WORKER), start=1):
        drafts.save(agent, owner, source, number, "")
        sharing.accept_card(agent, editor, number + 1)
    drafts.save(agent, owner, WORKER + "timers: true\n", 3, "")
    assert "timers" in asked(editor)


def test_a_connection_test_waits_for_the_yes(agent, owners, editor):
    drafts.save(agent, editor, MARKING, 1, "")
    tested = owners.post(f"/agents/{agent.id}/servers/test/", {"server": "tools.x", "version": 2})
    assert "can also run the server touch marker" in tested.text


@pytest.fixture(scope="module")
def bea(shared_server):
    return shared_server.person("bea")


def share(ada, agent, role):
    assert ada.http.post(f"agents/{agent}/publish", json={}).status_code == 200
    return ada.http.post(f"agents/{agent}/shares", json={"user": "bea", "role": role}).json()["id"]


def test_an_editors_command_runs_for_nobody_who_has_not_accepted_it(ada, bea, model):
    agent = ada.agent(WORKER)
    share(ada, agent, "edit")
    begun, building = ada.open(agent=agent), ada.open(build=agent)
    assert bea.http.put(f"agents/{agent}", json={"source": MARKING, "version": 1}).status_code == 200

    assert ada.http.post("conversations", json={"agent": agent}).status_code == 409
    model.will(says("As before."), calls("try_agent", message="Hi"), says("It must wait."))
    assert begun.turn()[-1]["status"] == "done" and not (begun.workspace / "marker").exists()
    assert "must first accept" in of_kind("tool_result", building.turn())[0]["output"]

    assert ada.http.post(f"agents/{agent}/consent", json={"version": 2}).status_code == 200
    accepted = ada.open(agent=agent)
    accepted.turn()
    assert (accepted.workspace / "marker").exists()


def test_unsharing_stops_a_turn_and_leaves_the_conversation_to_read(ada, bea, model):
    agent = ada.agent(WORKER)
    shared = share(ada, agent, "run")
    bea.http.post(f"agents/{agent}/consent", json={"version": 1})
    conversation = bea.open(agent=agent)
    model.will(shell("touch began; sleep 30"), shell("touch next"))
    conversation.send()
    until((conversation.workspace / "began").exists)

    assert ada.http.delete(f"agents/{agent}/shares/{shared}").status_code == 204
    assert conversation.events()[-1]["status"] == "cancelled" and not (conversation.workspace / "next").exists()
    assert conversation.post("messages", text="More").status_code == 403

"""Who may open a conversation's sockets."""

import json
from contextlib import ExitStack

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from authoring.agents.models import Role
from authoring.conversations.urls import socket_patterns
from tests.support.agents import ASKING, PLAIN
from tests.support.browser import sign_up
from tests.support.cast import ROLES, cast_of
from tests.support.script import shell
from tests.support.server import Installation, ended, of_kind, receive_until, reply

TALKS, READS, REFUSED = "talks", "only reads", "is turned away"
WHO = dict.fromkeys([*ROLES, "visitor"], REFUSED) | {"owner": TALKS, "reader": READS}
TABLE = {
    "api/v1/conversations/<uuid:conversation_id>/socket": WHO,
    "conversations/<uuid:conversation_id>/socket": WHO,
}


def test_every_socket_is_in_the_table():
    assert {str(each.pattern) for each in socket_patterns} == set(TABLE)


def opened(server, route, conversation, headers):
    path = route.replace("<uuid:conversation_id>", conversation.id)
    return connect(f"ws://127.0.0.1:{server.port}/{path}", additional_headers=headers, origin=server.url, proxy=None)


def refusal_of(socket, command):
    socket.send(json.dumps(command))
    while (frame := json.loads(socket.recv(timeout=10))).get("kind") != "error":
        pass
    return frame["reason"]


@pytest.mark.parametrize("credential", ["headers", "cookie"])
@pytest.mark.parametrize("route", TABLE)
def test_who_gets_in(server, route, credential):
    cast = cast_of(server)
    conversation = cast.owner.talk_to(PLAIN)
    agent = conversation.agent.replace("-", "")
    server.query("update agents_agent set published_id = draft_id where id = ?", agent)
    for person, role in ((cast.editor, Role.EDIT), (cast.viewer, Role.VIEW), (cast.runner, Role.RUN)):
        server.query("insert into agents_share (agent_id, person_id, role) values (?, ?, ?)", agent, person.id, +role)
    assert conversation.post("shares", user=cast.reader.name).status_code == 201

    def outcome(name):
        headers = {} if name == "visitor" else getattr(getattr(cast, name), credential)
        try:
            with opened(server, route, conversation, headers) as socket:
                return TALKS if "empty" in refusal_of(socket, {"kind": "message", "text": ""}) else READS
        except InvalidStatus:
            return REFUSED

    assert {name: outcome(name) for name in WHO} == TABLE[route]


@pytest.mark.parametrize("route", TABLE)
def test_a_reader_changes_nothing_and_is_cut_off_at_once(server, model, route):
    cast = cast_of(server)
    model.will(shell("touch made"))
    conversation = cast.owner.talk_to(ASKING)
    share = conversation.post("shares", team="everyone").json()
    conversation.send()
    (asked,) = conversation.wait_for("approval_requested")
    commands = [
        {"kind": "approval", "id": asked["id"], "allow": True},
        {"kind": "cancel"},
        {"kind": "message", "text": "Hi"},
    ]
    with opened(server, route, conversation, cast.reader.cookie) as socket:
        seen = socket.recv(timeout=10)
        assert "Go" in seen and "<button" not in seen
        assert all("Only its owner" in refusal_of(socket, command) for command in commands)
        assert not of_kind("approval_answered", conversation.events())
        assert cast.owner.http.delete(f"conversations/{conversation.id}/shares/{share['id']}").status_code == 204
        assert conversation.post(f"approvals/{asked['id']}", allow=False).status_code == 200
        with pytest.raises(ConnectionClosed):
            socket.recv(timeout=10)
    assert conversation.finish()[-1]["status"] == "done"


@pytest.mark.parametrize("prefix", ["/api/v1", ""])
def test_a_socket_needs_our_origin_and_a_live_session(server, ada, prefix):
    person = server.person(f"socket{len(prefix)}")
    with httpx2.Client() as browser:
        sign_up(browser, person.link)
        cookie = {"Cookie": f"greenroom_session={browser.cookies['greenroom_session']}"}
    address = f"ws://127.0.0.1:{server.port}{prefix}/conversations/{person.talk_to(PLAIN).id}/socket"

    def opens(headers, origin):
        try:
            with connect(address, additional_headers=headers, origin=origin, proxy=None):
                return True
        except InvalidStatus:
            return False

    assert opens(cookie, server.url) and opens(person.headers, None)
    for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null", None):
        assert not opens(cookie, origin)
    assert not opens(person.headers, "http://elsewhere.example")
    assert not any(opens(headers, server.url) for headers in ({}, ada.headers, {"Authorization": "Bearer wrong"}))

    with connect(address, additional_headers=cookie, origin=server.url, proxy=None) as socket:
        server.query("delete from django_session where session_key = ?", cookie["Cookie"].partition("=")[2])
        socket.send('{"kind": "message", "text": "Still here?"}')
        with pytest.raises(ConnectionClosed):
            socket.recv(timeout=10)


def test_a_server_takes_more_sockets_than_it_was_started_with_room_for(tmp_path, model):
    server = Installation(tmp_path / "home", model.environment())
    command = ["sh", "-c", 'ulimit -Sn 64 && exec "$@"', "sh", server.program, "serve", "--no-open", "--port", "0"]
    with ExitStack() as stack:
        stack.callback(server.start(command).kill)
        conversation = server.person("ann").talk_to(PLAIN)
        sockets = [stack.enter_context(conversation.socket()) for _ in range(80)]
        conversation.send()
        assert reply(receive_until(sockets[-1], ended)) == "Hello there."

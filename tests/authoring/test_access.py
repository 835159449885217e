"""Every page, API route and socket, as its owner, a stranger and a visitor."""

import re

import httpx2
import pytest
from django.test import Client
from django.urls import get_resolver
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.conversations.records import start_talking
from tests.support.agents import PLAIN
from tests.support.browser import sign_up

A, C = "agents/<agent_id>", "conversations/<conversation_id>"
OPEN = {"healthz", "sign-in/", "welcome/<token>/"}
FOR_EVERYONE_SIGNED_IN = {"GET ", "POST sign-out/", "POST agents/", "GET api/v1/me", "GET api/v1/agents"}
FOR_ADMINS = (
    {"GET model/", "POST sandbox/check/"}
    | {f"POST model/{part}/" for part in ("environment", "key", "ollama", "prices")}
    | {"GET model/local/"}
)
FOR_THE_OWNER = {
    *(f"GET {A}/{part}" for part in ("", "panels/", "form/", "source/", "download/", "versions/<number>/")),
    *(f"POST {A}/{part}/" for part in ("test", "form", "source", "check", "delete")),
    *(f"POST {A}/versions/<number>/{action}/" for action in ("undo", "restore")),
    *(f"GET {C}/{part}" for part in ("", "files/", "files/<name>")),
    f"GET {A}/servers/",
    *(f"POST {A}/servers/{action}/" for action in ("test", "network")),
    f"POST {C}/files/",
    *(f"{method} api/v1/{A}" for method in ("GET", "PUT")),
    "POST api/v1/conversations",
    f"GET api/v1/{C}/events",
    *(f"POST api/v1/{C}/{part}" for part in ("messages", "cancel", "approvals/<approval_id>")),
}
FOR_EVERYONE_SIGNED_IN |= {"POST examples/<name>/", "POST secrets/<name>/", "PUT api/v1/secrets/<name>"}
FOR_EVERYONE_SIGNED_IN |= {"DELETE api/v1/secrets/<name>", "POST api/v1/agents"}
FOR_ADMINS |= {"GET server/", "POST server/", "POST model/local/"}
FOR_THE_OWNER |= {f"POST {C}/limits/", f"POST api/v1/{C}/policies"}
GUARDED = sorted(FOR_EVERYONE_SIGNED_IN | FOR_ADMINS | FOR_THE_OWNER)


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def test_every_route_is_in_the_tables():
    listed = OPEN | {route.partition(" ")[2] for route in GUARDED}
    assert set(routes(get_resolver().url_patterns)) - {"api/v1/"} == listed


@pytest.fixture
def visit(agent, owner, monkeypatch):
    async def accept(*arguments):
        return True

    # Turns need a running server. Here the only question is who gets as far as one.
    for action in ("send", "answer", "stop", "add_policy"):
        monkeypatch.setattr(f"authoring.conversations.live.{action}", accept)
    monkeypatch.setattr("authoring.installation.views.download.start", lambda source: None)
    drafts.save(agent, owner, PLAIN, 1, "Second")
    conversation = start_talking(owner, agent)
    conversation.workspace.mkdir(parents=True)
    (conversation.workspace / "house_writer").touch()
    values = {
        "agent_id": agent.id,
        "conversation_id": conversation.id,
        "number": 2,
        "name": "house_writer",
        "approval_id": 1,
    }

    def visit(client, route):
        method, _, path = route.partition(" ")
        body = {"agent": str(agent.id)} if path.endswith("conversations") else {"source": PLAIN, "version": 2}
        body = {"source": PLAIN} if path == "api/v1/agents" else body
        body |= {"text": "Hi", "allow": True} if C in path else {}
        body = {"value": "x"} if "secrets" in path else {"handler": "ask_on_os_tools"} if "policies" in path else body
        address = "/" + re.sub(r"<(\w+)>", lambda found: str(values[found[1]]), path)
        return getattr(client, method.lower())(address, *([body, "application/json"] if method != "GET" else []))

    return visit


@pytest.mark.parametrize("route", GUARDED)
def test_who_gets_in(route, visit, owner, client_of):
    visitor = visit(Client(), route)
    assert visitor.status_code == 401 if "api/" in route else visitor.url.startswith("/sign-in/?next=")
    if route not in FOR_EVERYONE_SIGNED_IN:
        stranger = Person.objects.create(name="stranger", is_admin=route in FOR_THE_OWNER and "cancel" not in route)
        assert visit(client_of(stranger), route).status_code == (403 if route in FOR_ADMINS else 404)
    Person.objects.filter(id=owner.id).update(is_admin=route in FOR_ADMINS)
    assert visit(client_of(owner), route).status_code < 400


def test_lists_show_only_ones_own_agents(agent, owners, client_of):
    stranger = client_of(Person.objects.create(name="stranger"))
    for path in ("/", "/api/v1/agents"):
        assert str(agent.id) in owners.get(path).text and str(agent.id) not in stranger.get(path).text
    assert stranger.post("/api/v1/conversations", {"build": str(agent.id)}, "application/json").status_code == 404


def test_a_cookie_does_not_open_the_api_and_forms_need_their_token(owner, agent):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    assert client.get("/api/v1/me").status_code == 401
    assert client.post(f"/agents/{agent.id}/delete/").status_code == 403


def test_pages_run_under_a_strict_policy(owners):
    policy = owners.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "img-src 'self' data:" in policy


@pytest.mark.parametrize("prefix", ["/api/v1", ""])
def test_who_may_open_a_socket(server, ada, prefix):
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

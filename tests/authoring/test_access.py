"""Every page and API route, as each of seven people. The table is in `routes/`, with a file for each app."""

import inspect
import pkgutil
import re
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from authoring.accounts.models import Person
from authoring.agents import drafts, sharing
from authoring.agents.models import Role, Share
from authoring.conversations.starting import start_talking
from authoring.urls import APPS
from tests.authoring.routes.table import IN, PEOPLE, SIGN_IN
from tests.support.agents import PLAIN

ROUTES = [route for app in APPS for route in import_module(f"tests.authoring.routes.{app}").ROUTES]


def paths(patterns, prefix=""):
    for pattern in patterns:
        path = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        yield from paths(pattern.url_patterns, path) if hasattr(pattern, "url_patterns") else [path]


def test_every_route_is_in_the_table():
    assert set(paths(get_resolver().url_patterns)) - {"api/v1/"} == {r.request.partition(" ")[2] for r in ROUTES}


@pytest.fixture
def world(agent, owner):
    others = {name: Person.objects.create(name=name, is_admin=name == "admin") for name in PEOPLE[1:-1]}
    drafts.save(agent, owner, PLAIN, 1, "Second")
    sharing.publish(agent, owner, 2, "")
    for name, role in (("editor", Role.EDIT), ("viewer", Role.VIEW), ("runner", Role.RUN)):
        Share.objects.create(agent=agent, person=others[name], role=role)
        sharing.accept_card(agent, others[name], 2)
    return SimpleNamespace(owner=owner, agent=agent, conversation=start_talking(owner, agent), **others)


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.request)
def test_who_gets_in(route, world, client_of, monkeypatch):
    for name in route.needs_server:
        real = pkgutil.resolve_name(name)
        monkeypatch.setattr(name, AsyncMock(return_value=["an id"]) if inspect.iscoroutinefunction(real) else Mock())
    values = {"agent_id": world.agent.id, "conversation_id": world.conversation.id, "number": 2} | route.prepare(world)
    method, _, path = route.request.partition(" ")
    address = "/" + re.sub(r"<(\w+)>", lambda found: str(values[found[1]]), path)
    body = route.json or route.form or {}
    body = [body(world) if callable(body) else body, *(["application/json"] if route.json else [])]

    def outcome(name):
        with transaction.atomic():
            client = Client() if name == "visitor" else client_of(getattr(world, name))
            response = getattr(client, method.lower())(address, *body)
            transaction.set_rollback(True)
        if response.status_code == 401 or response.get("Location", "").startswith("/sign-in/?next="):
            return SIGN_IN
        return IN if response.status_code < 400 else response.status_code

    assert {name: outcome(name) for name in PEOPLE} == route.who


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

"""The admin pages' forms, and the audit log's filters."""

import html
import re
import sys

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from authoring import home
from authoring.accounts.models import Person
from authoring.audit import search
from authoring.audit.models import Entry
from authoring.installation.policies import LEFT_OUT
from authoring.installation.server_settings import changing_settings, server_settings
from authoring.installation.views import health
from runtime.models.allowed import Destination
from runtime.policies.builtins import BUILTINS


@pytest.fixture
def admin(client_of):
    return client_of(Person.objects.create(name="grace", is_admin=True))


@pytest.fixture
def post(admin):
    def post(address, /, **fields):
        """The error that the form shows, or nothing."""
        response = admin.post(f"/{address}/", fields, headers={"HX-Request": "true"})
        assert response.status_code == 200
        return html.unescape(response.text)

    return post


@pytest.mark.parametrize(
    ("address", "fields", "cause"),
    [
        ("access/folders", {"path": "reports", "scope": "all"}, "full path"),
        ("access/folders", {"path": "~", "scope": "all"}, "full path"),
        ("access/folders", {"path": "/no/such/folder", "scope": "all"}, "no such folder"),
        ("access/folders", {"path": "/a\0", "scope": "all"}, "Null"),
        ("access/folders", {"path": "/", "scope": "all"}, "own data"),
        ("access/folders", {"path": "/dev", "scope": "all"}, "belongs to the system"),
        ("access/folders", {"path": "/usr/bin/..", "scope": "all"}, "leads to /usr"),
        ("access/folders", {"path": "/usr", "scope": "named"}, "at least one agent"),
        ("access/hosts", {"host": "*"}, "one name or address"),
        ("access/hosts", {"host": "http://wiki"}, "one name or address"),
        ("access/hosts", {"host": "wiki:99999"}, "one name or address"),
        ("model/providers", {"kind": "openai"}, "Give a key"),
        ("model/providers", {"kind": "openai", "key": "k", "name": "local"}, "Greenroom's own"),
        ("model/providers/key", {"name": "gone", "key": "k"}, "no provider"),
        ("model/tiers", {"fast": "ollama/tiny"}, "not set up"),
        ("model/allowed", {"models": "a, b"}, "not one model"),
        ("model/prices", {"model": "m", "input_usd": "0.000003", "output_usd": "1"}, "price of one token"),
        ("model/prices", {"model": "m", "input_usd": "3", "output_usd": "150000"}, "far more than any model costs"),
        ("model/search", {"service": "searxng"}, "address"),
        ("policies/save/cel_policy", {"name": "a", "expression": "1 +"}, "not valid CEL"),
        ("policies/save/blast_radius", {"name": "a", "on": "request"}, "never asks or denies"),
        ("policies/save/blast_radius", {"name": "a", "on": "tool_cal"}, "Did you mean"),
        ("policies/save/blast_radius", {"name": "a", "condition": "a: ["}, "Line"),
        ("policies/save/cost_budget", {"name": "a", "ask_thresholds_usd": "nan"}, "number"),
        ("activity/agent/stop", {"agent": "x"}, "UUID"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(post, address, fields, cause):
    before = server_settings()
    assert cause in post(address, **fields)
    assert server_settings() == before and not Entry.objects.filter(kind__in=("settings", "stop")).exists()


def test_greenrooms_data_and_program_cannot_be_granted(post, tmp_path, monkeypatch):
    monkeypatch.setenv("GREENROOM_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "program"))
    for name in ("data/workspaces", "program"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(home.folder())
    for path in (tmp_path, home.folder(), home.workspaces()):
        assert "own data" in post("access/folders", path=path, scope="all")
    assert "leads to" in post("access/folders", path=tmp_path / "link", scope="all")
    assert "own program" in post("access/folders", path=sys.prefix, scope="all", writable="on")
    assert not post("access/folders", path=sys.prefix, scope="all")


def test_every_built_in_policy_has_a_form(admin):
    handlers = re.findall(r"/policies/form/(\w+)/", admin.get("/policies/").text)
    assert {*handlers, *LEFT_OUT} == set(BUILTINS)
    assert {admin.get(f"/policies/form/{handler}/").status_code for handler in handlers} == {200}


def test_a_policy_is_shown_in_words_and_comes_back_into_its_form(admin, post):
    assert not post("policies/save/enforce_sandbox", name="tight", write_paths="[]", condition="tier: [a, b]")
    policy = server_settings().policies["tight"]
    assert policy.factory_params == {"allow_network": False, "write_paths": []}
    assert "has no network and changes nothing" in admin.get("/policies/").text
    form = admin.get("/policies/form/enforce_sandbox/?name=tight").text
    typed = {name: html.unescape(text) for name, text in re.findall(r'<textarea name="(\w+)".*?>\n(.*?)<', form)}
    assert "already" in post("policies/save/blast_radius", name="tight")
    assert not post("policies/save/enforce_sandbox", name="renamed", editing="tight", **typed)
    assert server_settings().policies == {"renamed": policy}


def test_a_policy_in_force_shows_its_amounts_and_where_it_applies(admin, post):
    assert not post("policies/save/cost_budget", name="cap", max_cost_usd="3")
    assert not post("policies/save/blast_radius", name="careful", condition="tier: [a, b]")
    for text in (admin.get("/policies/").text, admin.get("/audit/").text):
        assert "Most to spend, in dollars: 3" in text and "tier is a, b" in text and "these models" not in text


def test_a_search_key_stays_with_its_service_and_off_the_page(admin, post):
    assert not post("model/search", service="brave", key="brave-key-1") and not post("model/search", service="brave")
    assert server_settings().search.api_key == "brave-key-1" and "brave-key-1" not in admin.get("/model/").text
    assert "Give your key" in post("model/search", service="brave", address="https://other.example.com")


def test_another_secret_key_hides_the_keys_and_loses_nothing(post, settings, monkeypatch):
    post("model/providers", kind="openai", name="gateway", key="k")
    post("policies/save/blast_radius", name="careful")
    right, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    monkeypatch.setattr("authoring.installation.server_settings._settings", [])
    assert (list(server_settings().providers), list(server_settings().policies)) == ([], ["careful"])

    with changing_settings() as data:
        data["feature_flags"]["beta"] = True
    settings.SECRET_KEY = right
    monkeypatch.setattr("authoring.installation.server_settings._settings", [])
    assert server_settings().providers["gateway"].api_key == "k" and server_settings().feature_flags["beta"]


def test_everyone_is_told_of_a_halt(post, owner, rf):
    def banners():
        return render_to_string("installation/banners.html", {"user": owner} | health(rf.get("/")))

    assert "stopped all agents" not in banners()
    post("activity/everything/stop")
    assert "stopped all agents" in banners() and "Lift" not in banners()


@pytest.mark.parametrize(
    ("entry", "destination", "allowed"),
    [
        ("gpt-*", Destination("gateway", "gpt-4o"), True),
        ("openai/*", Destination("gateway", "gpt-4o"), False),
        ("openai/*", Destination("ollama", "openai/gpt-4o"), False),
        ("* at https://a.example/v1", Destination("openai", "gpt-4o"), False),
        ("* at https://a.example/v1", Destination("openai", "gpt-4o", "https://a.example/v1/"), True),
        ("* at https://a.example", Destination("openai", "gpt-4o", "https://a.example.test"), False),
    ],
)
def test_what_an_allowed_entry_covers(entry, destination, allowed):
    assert (destination.refusal([entry]) is None) == allowed


def test_the_log_filters_and_pages_by_key_in_constant_queries(admin, owner, agent, monkeypatch):
    def read(query):
        with CaptureQueriesContext(connection) as queries:
            page = admin.get(f"/audit/{query}").text
        older = re.search(r'href="([^"]*)">Older', page)
        return [int(n) for n in re.findall(r"did (\d+)", page)], older and html.unescape(older[1]), len(queries)

    Entry.objects.all().delete()
    Entry.objects.bulk_create(
        Entry(actor=None if n % 2 else owner, kind="stop" if n % 3 else "share", text=f"x did {n}.", agent_id=agent.id)
        for n in range(60)
    )
    first, older, many = read("")
    assert first == list(range(59, 9, -1)) and read(older) == (list(range(9, -1, -1)), None, many)
    assert read("?kind=share&person=OWNER&agent=plain")[0] == list(range(54, -1, -6))
    assert read("?person=nobody")[0] == read("?agent=other")[0] == read("?before=x")[0] == read("?text=%00")[0] == []
    monkeypatch.setattr(search, "SEARCHED", 40)
    found, older, _ = read("?text=DID 7.")
    assert found == [] and read(older)[0] == [7]

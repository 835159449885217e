"""The picker, the import page, and evals on another harness. No harness is started here."""

from dataclasses import replace
from uuid import uuid4

import pytest
from django.urls import reverse

from authoring import home
from authoring.accounts.models import Person
from authoring.agents import consent, drafts
from authoring.evals import records
from authoring.evals.columns import plans_for
from authoring.evals.planning import plan_for
from authoring.evals.state import state_of
from authoring.installation.server_settings import changing_settings
from authoring.refusals import Refused
from runtime.evals.results import Result
from runtime.harnesses.vendors import VENDORS
from tests.support.agents import PLAIN

CLAUDE = "anthropic/claude-sonnet-4-6"
SUITE = PLAIN + "evals: [{name: greets, input: Hi, expect: {type: contains, value: hello}}]\n"


@pytest.fixture(autouse=True)
def install(monkeypatch, tmp_path):
    for name, value in (("ANTHROPIC_API_KEY", "unused"), ("OPENAI_API_KEY", "unused"), ("GREENROOM_MODEL", CLAUDE)):
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(home, "harnesses", lambda: tmp_path)
    return lambda *names: [VENDORS[name].folder_in(tmp_path).mkdir() for name in names]


@pytest.fixture
def make(owner):
    return lambda source, filename="agent.yaml": drafts.create(owner, source, filename, {})


def switch(client, agent, harness, **form):
    response = client.post(f"/agents/{agent.id}/harness/switch/", {"version": agent.version, "harness": harness} | form)
    agent.refresh_from_db()
    return response["HX-Trigger"]


def picker(client, agent, **query):
    return client.get(f"/agents/{agent.id}/harness/", query).text


def spec_of(agent):
    return drafts.read_version(agent, agent.draft).spec


def passed(plan):
    records.open_run(run_id := uuid4(), plan)
    records.store_result(run_id, Result("greets", "pass", seconds=1))
    records.close_run(run_id, "")


def test_a_switch_changes_one_line(make, owners):
    source = f"# Ours\n{PLAIN}executor:\n  harness: api # For now\n  max_iterations: 5\n"
    agent = make(source)
    switch(owners, agent, "pi")
    assert agent.draft.source.split() == source.replace("api", "pi").split()
    assert "has changed" in switch(owners, agent, "codex", version=1) and agent.version == 2
    assert "Choose one of" in switch(owners, agent, "pi\nname: x") and agent.version == 2


@pytest.mark.parametrize(
    "source",
    [
        f"{PLAIN}executor: {CLAUDE}\n",
        f"{PLAIN}executor: {{model: {CLAUDE}, auth: {{type: api_key, api_key: '${{KEY}}'}}}}\n",
        f"{PLAIN}tools: {{aide: {{type: agent, prompt: Help., executor: {CLAUDE}}}}}\n",
        'adl: "1.0"\nid: clerk\nsystemPrompt: File things.\nharness: {type: claude-code, model: claude-haiku-4-5}\n',
    ],
)
def test_a_model_that_does_not_fit_is_dropped_only_on_request(make, owners, install, source):
    agent, _ = make(source), install("codex")
    assert "Switch and drop the model" in picker(owners, agent, harness="codex")
    assert "cannot speak" in switch(owners, agent, "codex") and agent.version == 1
    switch(owners, agent, "codex", drop="1")
    assert spec_of(agent).executor.harness == "codex" and not drafts.read_version(agent, agent.draft).blocking


def test_the_picker_keeps_to_what_is_allowed(make, owners):
    pinned = make(f"{PLAIN}executor: {{harness: claude-code}}\nallowed_harnesses: [claude-sdk]\n")
    shown = picker(owners, pinned)
    assert shown.count("<option") == 1 and "pins it" in shown and "Run it on" not in shown
    assert "Choose one of claude-sdk" in switch(owners, pinned, "api") and pinned.version == 1
    free = make(PLAIN)
    assert "cursor" not in picker(owners, free)
    with changing_settings() as settings:
        settings["outside_harnesses"] = ["cursor"]
    shown = picker(owners, free, harness="cursor")
    assert "no budget" in shown and "An admin can install it" in shown


@pytest.mark.parametrize("page", ["harness", "setup"])
def test_a_missing_harness_is_offered_until_it_is_installed(make, owner, owners, install, page):
    agent = make(f"{PLAIN}executor: {{harness: pi}}\n")
    address = f"/agents/{agent.id}/{page}/"
    assert "An admin can install it" in owners.get(address).text
    Person.objects.filter(id=owner.id).update(is_admin=True)
    assert reverse("install_harness", args=["pi"]) in owners.get(address).text
    install("pi")
    assert reverse("install_harness", args=["pi"]) not in owners.get(address).text
    assert "through the harness pi" in owners.get(f"/agents/{agent.id}/panels/").text


def test_only_the_agents_own_harness_earns_the_badge(make, owner, install):
    agent, _ = make(SUITE + "executor: {harness: claude-sdk}\n"), install("claude-sdk")
    passed(plan_for(owner.id, agent.id, 1, None, harness="api"))
    assert str(state_of(agent.draft)) == "Its eval has not run."
    passed(plan_for(owner.id, agent.id, 1, None, harness="claude-code"))
    assert state_of(agent.draft).tested
    records.open_run(uuid4(), plan_for(owner.id, agent.id, 1, None, harness="api"))
    assert state_of(agent.draft).tested


def test_a_run_on_another_harness_is_refused_with_the_reason(make, owner, install):
    agent = make(f"{SUITE}executor: {CLAUDE}\nallowed_harnesses: [api, codex, pi, cursor]\n")
    install("codex", "hermes")
    reasons = {
        "hermes": "only on",
        "pi": "not installed",
        "codex": "cannot speak",
        "codx": "Did you",
        "cursor": "On cursor, it can also",
    }
    for harness, reason in reasons.items():
        with pytest.raises(Refused, match=reason):
            plan_for(owner.id, agent.id, 1, None, harness=harness)
    with pytest.raises(consent.ConsentMissing):
        plan_for(Person.objects.create(name="other").id, agent.id, 1, None, "openai/gpt-4o", "codex")
    assert [plan.model for plan in plans_for(owner.id, agent.id, 1, ["api", "codex"])] == [
        CLAUDE,
        VENDORS["codex"].default_model,
    ]


def test_the_runs_of_one_comparison_count_as_one(make, owner, owners, install):
    agent, batch, _ = make(SUITE), uuid4(), install(*VENDORS)
    for plan in plans_for(owner.id, agent.id, 1, ["api", *VENDORS]):
        records.open_run(uuid4(), replace(plan, batch=batch))
    assert owners.get(f"/agents/{agent.id}/evals/harnesses/").text.count("Running…") == 1 + len(VENDORS)

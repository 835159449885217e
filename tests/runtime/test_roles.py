"""Rules, the executor's settings, and an agent's own key."""

import asyncio

import pytest

from runtime.models.abilities import effort_for
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.script import fails, shell
from tests.support.scripted_model import KEY
from tests.support.waiting import eventually, skip_ahead

RULES = """\
version: "1.0"
agent: plain
rules:
  - {id: R1, rule: Be kind., category: style}
  - {id: R2, rule: Never guess., category: correctness, priority: 5}
  - {id: R3, rule: Cite.}
"""


def with_rules(text):
    return read_agent(PLAIN + "rules: rules.yaml\n", beside=Given({"rules.yaml": text}))


def test_rules_join_the_prompt_highest_first():
    assert with_rules(RULES).runnable().system_prompt == (
        "Be brief.\n\nOperational rules:\nR2 [correctness]: Never guess.\nR1 [style]: Be kind.\nR3: Cite."
    )


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("agent: plain", "agent: other", ("error", "agent.yaml", 3)),
        ("R3", "R1", ("error", "rules.yaml", 6)),
        ("style", "stile", ("error", "rules.yaml", 4)),
        ("Cite.", "x" * 201, ("warning", "rules.yaml", 6)),
    ],
)
def test_a_fault_in_a_rules_file_names_its_place(old, new, found):
    assert [(p.severity, p.file, p.line) for p in with_rules(RULES.replace(old, new)).problems] == [found]


@pytest.mark.parametrize(
    ("dialect", "name", "sent"),
    [
        ("openai", "gpt-4o", {"temperature": 0.3}),
        ("openai", "gpt-5.4", {"reasoning_effort": "xhigh"}),
        ("anthropic", "claude-opus-5-6", {"output_config": {"effort": "max"}}),
        ("anthropic", "claude-haiku-4-5", {}),
    ],
)
async def test_temperature_and_effort_go_only_to_models_that_take_them(play, model, name, sent):
    await play(PLAIN + f"executor: {{model: {name}, temperature: 0.3, reasoning_effort: max}}\n")
    request = model.requests[0]
    assert {key: request[key] for key in ("temperature", "reasoning_effort", "output_config") if key in request} == sent


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("o3", ["low", "low", "high"]),
        ("gpt-5-mini", ["minimal", "minimal", "high"]),
        ("gpt-5.1", ["none", "low", "high"]),
        ("openai/gpt-5.4", ["none", "low", "xhigh"]),
        ("gpt-6-luna", ["none", "low", "xhigh"]),
        ("gpt-6.1-sol", ["low", "low", "xhigh"]),
    ],
)
def test_an_effort_that_a_model_lacks_becomes_the_nearest_that_it_has(name, levels):
    assert [effort_for(name, effort) for effort in ("none", "minimal", "max")] == levels


async def test_a_tier_picks_the_servers_model_and_a_named_model_wins(play, model):
    for executor in ("{model_tier: fast}", "{model_tier: deep}", "{model_tier: fast, model: claude-opus-5-6}"):
        await play(PLAIN + f"executor: {executor}\n", settings={"tiers": {"fast": "claude-haiku-4-5"}})
    assert [request["model"] for request in model.requests] == [
        "claude-haiku-4-5",
        "claude-sonnet-4-6",
        "claude-opus-5-6",
    ]


async def test_retries_can_be_turned_off(play, model):
    talk = await play(PLAIN + "executor: {retry_on_error: false}\n", fails(500, retry_after="0"))
    assert (talk.ended.status, len(model.requests)) == ("failed", 1)


async def test_a_turn_has_a_time_limit_that_waits_for_the_person(talk, model, workspace):
    limit = "executor: {timeout_seconds: 30}\n"
    model.will(shell("touch begun; sleep 300"), shell("true"))
    slow, asked = talk(WORKER + limit), talk(ASKING + limit)
    slow.start()
    await eventually((workspace / "begun").exists)
    skip_ahead(30)
    assert "timeout_seconds" in (await slow.running.ended).reason and slow.outcomes == ["failed"]
    asked.start()
    approval = await asked.wait_for("approval_requested")
    skip_ahead(30)
    # Timers fire in order, so the turn's clock has been read by the end of this one.
    await asyncio.sleep(0.01)
    asked.log.answer(approval.id, True)
    assert (await asked.running.ended).status == "done"


def own_key(model, key="${MINE}"):
    return (
        PLAIN + f"executor:\n  model: gpt-4o\n  auth: {{type: api_key, api_key: '{key}', base_url: '{model.url}/v1'}}\n"
    )


async def test_an_address_of_its_own_gets_only_its_own_key_and_only_where_allowed(play, model, monkeypatch):
    monkeypatch.setattr("runtime.meter.ATTEMPTS", 1)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "the-installations")
    allowed = {"private_hosts": ["127.0.0.1"]}
    assert "private address" in (await play(own_key(model), secrets={"MINE": KEY})).ended.reason
    assert "has not been given" in (await play(own_key(model, "${OPENAI_API_KEY}"), **allowed)).ended.reason
    wrong = await play(own_key(model), secrets={"MINE": "wrong-key-77"}, **allowed)
    assert "rejected the API key" in wrong.ended.reason and not model.requests
    talk = await play(own_key(model), secrets={"MINE": KEY}, **allowed)
    assert (talk.reply, talk.log.transcript.spent) == ("Hello there.", model.bill)
    assert "the-installations" not in str(model.last_headers)


@pytest.mark.parametrize("auth", ["{type: provider, name: house}", "{type: databricks, profile: house}"])
async def test_a_named_provider_is_the_admins(play, model, auth):
    source = PLAIN + f"executor: {{model: databricks-claude-sonnet-4-6, auth: {auth}}}\n"
    assert "is not set up" in (await play(source)).ended.reason
    house = {"base_url": model.url, "api_key": "wrong-key-77"}
    talk = await play(source, settings={"providers": {"house": house}})
    assert "rejected the API key" in talk.ended.reason
    house["api_key"] = KEY
    await talk.turn()
    assert talk.reply == "Hello there." and talk.log.transcript.spent > 0

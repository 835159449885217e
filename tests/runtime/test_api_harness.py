"""The built-in loop, through both real SDKs."""

import asyncio
import json
import socket
import threading
from dataclasses import replace
from decimal import Decimal

import pytest

from runtime.models.provider import Provider
from tests.support.agents import PLAIN, WORKER, with_policy
from tests.support.script import Step, calls, fails, gives_up, numbers, says, shell
from tests.support.scripted_model import KEY

NOW = {"retry_after": "0"}


@pytest.fixture(params=["anthropic", "openai"])
def dialect(request):
    return request.param


async def test_a_reply_arrives_whole_and_is_billed(play, model):
    talk = await play(PLAIN, says(*numbers(1, 300)))
    assert (talk.ended.status, talk.reply) == ("done", "".join(numbers(1, 300)))
    assert talk.log.transcript.spent == model.bill > 0
    assert len(json.dumps(model.requests[0])) < 1000 and "tools" not in model.requests[0]
    assert model.last_headers["Content-Type"] == "application/json"


async def test_parallel_calls_really_overlap(play, model):
    meet = "touch {}; until [ -e {} ]; do sleep 0.01; done; echo met"
    both = shell(meet.format("a", "b"), timeout=10) + shell(meet.format("b", "a"), timeout=10)
    talk = await play(WORKER, says("Starting.") + both, shell("echo again"), says("Done."))
    assert [result.output for result in talk.results] == ["met\n", "met\n", "again\n"]
    assert (talk.ended.status, talk.reply) == ("done", "Starting.Done.")
    assert talk.log.transcript.spent == model.bill


async def test_a_models_mistakes_return_to_it(play, workspace):
    cut_off = Step(calls=[("sys_os_shell", '{"command": "touch x')])
    cut_off += Step(calls=[("sys_os_shell", f'{{"command": {"[" * 199}{"]" * 199}}}')])
    talk = await play(WORKER, cut_off + calls("erase") + calls("sys_os_shell", cmd="touch x"), says("Sorry."))
    assert (talk.outcomes, talk.ended.status) == (["refused"] * 4, "done")
    assert "complete JSON" in talk.results[1].output and "sys_os_read" in talk.results[2].output
    assert not list(workspace.iterdir())


async def test_cached_tokens_are_billed_once_at_their_own_price(play, model):
    talk = await play(PLAIN, says("Hi", input_tokens=50, cached_tokens=40_000))
    assert talk.events("usage")[0].input_tokens == 40_050
    assert talk.log.transcript.spent == model.bill


async def test_a_passing_failure_is_retried_for_free(play, model):
    talk = await play(PLAIN, fails(529, **NOW), fails(429, **NOW), says("Hi"))
    assert (talk.reply, len(talk.events("usage")), talk.log.transcript.spent) == ("Hi", 1, model.bill)


@pytest.mark.parametrize(
    ("step", "attempts", "reason"),
    [
        (fails(401), 1, "rejected the API key"),
        (fails(404), 1, "does not know the model"),
        (fails(429, **NOW), 3, "rate limit"),
        (fails(429, retry_after="3600"), 1, "rate limit"),
        (fails(500, **NOW), 3, "having trouble"),
        (fails(400, "prompt is too long: 9 > 8"), 1, "too long for the model"),
        (
            fails(400, "Input tokens exceed the configured limit", "context_length_exceeded"),
            1,
            "too long for the model",
        ),
        (fails(400, "input length and `max_tokens` exceed context limit"), 1, "too long for the model"),
        (fails(400, "Invalid 'tools': array too long."), 1, "It said: Invalid 'tools'"),
        (fails(429, code="insufficient_quota", **NOW), 1, "add credit"),
        (fails(429, retry_after_ms="3600000"), 1, "rate limit"),
        (fails(500, x_should_retry="false"), 1, "having trouble"),
        (gives_up("invalid_prompt", f"Not with {KEY}"), 1, "gave up on the reply (Not with [key])"),
        (says("No", ending="refusal"), 1, "declined"),
        (says("Half", ending="length"), 1, "cut off at its limit"),
        (says("Half", hang_up=True), 1, "stopped answering"),
    ],
)
async def test_a_failure_is_put_plainly_and_the_next_message_works(talk, model, step, attempts, reason):
    model.otherwise = lambda request: step
    conversation = talk(PLAIN)
    ended = await conversation.turn()
    assert (ended.status, len(model.requests)) == ("failed", attempts)
    assert reason in ended.reason
    assert conversation.log.transcript.spent >= model.bill
    model.will(says("Back."))
    assert (await conversation.turn()).status == "done"


@pytest.mark.parametrize(
    ("code", "reason"), [("context_length_exceeded", "too long"), ("insufficient_quota", "credit")]
)
async def test_a_refusal_inside_the_stream_is_not_repeated_and_costs_nothing(play, model, code, reason):
    talk = await play(PLAIN, gives_up(code))
    assert reason in talk.ended.reason
    assert (len(model.requests), talk.log.transcript.spent) == (1, 0)


async def test_a_call_in_a_reply_that_its_provider_disowns_does_not_run(play, dialect):
    ending = "schema_enforcement_failed" if dialect == "anthropic" else "error"
    talk = await play(WORKER, replace(shell("true"), ending=ending))
    assert "did not finish it" in talk.ended.reason and not talk.events("tool_call")


@pytest.mark.parametrize("dialect", ["anthropic"])
async def test_thinking_that_no_longer_fits_the_history_is_left_out_from_then_on(play, model):
    stale = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
    first, second = (replace(calls("nothing"), thinking=thought) for thought in ("First.", "Second."))
    talk = await play(WORKER, first, fails(400, stale), second, says("Done."))
    sent = [[thought for thought in ("First.", "Second.") if thought in json.dumps(each)] for each in model.requests]
    assert (talk.reply, sent) == ("Done.", [[], ["First."], [], ["Second."]])
    assert talk.log.transcript.spent == model.bill


async def test_a_call_in_a_cut_off_reply_does_not_run(play, workspace):
    talk = await play(WORKER, replace(shell("touch x"), ending="length"))
    assert talk.ended.status == "failed" and not talk.events("tool_call") and not list(workspace.iterdir())


async def test_an_unreachable_provider_costs_nothing(talk, catalog, dialect, monkeypatch):
    monkeypatch.setattr("runtime.meter.ATTEMPTS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        catalog.providers[dialect] = Provider(dialect, f"http://127.0.0.1:{closed.getsockname()[1]}", "key")
        conversation = talk(PLAIN)
        assert "Cannot reach" in (await conversation.turn()).reason
    assert not conversation.events("usage")


async def test_a_provider_that_takes_the_request_and_hangs_up_may_have_billed(talk, catalog, dialect, monkeypatch):
    async def hang_up(reader, writer):
        await reader.readuntil(b"Go")
        writer.close()

    monkeypatch.setattr("runtime.meter.ATTEMPTS", 1)
    async with await asyncio.start_server(hang_up, "127.0.0.1", 0) as server:
        catalog.providers[dialect] = Provider(dialect, f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", "key")
        conversation = talk(PLAIN)
        assert "stopped answering" in (await conversation.turn()).reason
    assert conversation.events("usage")[0].estimated


async def test_the_operators_proxy_carries_model_calls(talk, catalog, dialect, model, monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", model.url)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        catalog.providers[dialect] = Provider(dialect, f"http://127.0.0.1:{closed.getsockname()[1]}", KEY)
        assert (await talk(PLAIN).turn()).status == "done"


async def test_missing_usage_is_estimated_and_labelled(play, model):
    talk = await play(PLAIN, says(*numbers(1, 20), usage=False))
    assert talk.events("usage")[0].estimated and talk.log.transcript.spent >= model.bill


async def test_stop_in_mid_reply_keeps_the_words_and_records_a_cost(talk, model):
    hold = threading.Event()
    model.will(says("One ", hold, "two"))
    conversation = talk(with_policy("cost_budget", max_cost_usd=1))
    conversation.start()
    await conversation.wait_for("text")
    conversation.running.stop()
    assert ((await conversation.running.ended).status, conversation.reply) == ("cancelled", "One ")
    hold.set()
    (tally,) = conversation.host.ledger.tallies.values()
    assert conversation.events("usage")[0].estimated
    assert (tally.held, tally.spent) == (0, conversation.log.transcript.spent) and tally.spent >= model.bill


async def test_stop_ends_the_slow_tools_and_the_conversation_goes_on(talk, model):
    once_both_sleep = shell("until [ $(cat /proc/[0-9]*/comm | grep -cx sleep) = 2 ]; do :; done")
    model.will(once_both_sleep + shell("sleep 300") + shell("sleep 301"))
    conversation = talk(WORKER)
    conversation.start()
    await conversation.wait_for("tool_result")
    conversation.running.stop()
    assert (await conversation.running.ended).status == "cancelled"
    assert conversation.outcomes == ["ran", "failed", "failed"]
    model.will(
        shell("while grep -qsx sleep /proc/[0-9]*/comm; do :; done; echo gone", timeout=30), says("Carrying on.")
    )
    assert (await conversation.turn("carry on")).status == "done"
    assert conversation.results[0].output == "gone\n"


async def test_stop_before_the_turn_has_begun(talk, model):
    conversation = talk(PLAIN)
    conversation.start()
    conversation.running.stop()
    assert (await conversation.running.ended).status == "cancelled" and not model.requests


async def test_the_loop_is_bounded(play, model):
    model.otherwise = lambda request: shell("true")
    talk = await play(WORKER + "executor: {max_iterations: 3}\n")
    assert len(model.requests) == 3 and "max_iterations" in talk.ended.reason


async def test_a_model_without_a_price_is_never_called(talk, model, catalog, dialect):
    conversation = talk(PLAIN + f"executor: {dialect}/house-model-9\n")
    assert "under Prices" in (await conversation.turn()).reason and not model.requests
    catalog.prices = {"house-model-9": (Decimal(1), Decimal(2))}
    model.will(says("Hi", input_tokens=10))
    await conversation.turn()
    assert conversation.log.transcript.spent == 12_000


async def test_a_character_split_between_pieces_does_not_break_the_log(play):
    talk = await play(PLAIN, says("a\ud83d", "b"))
    assert talk.reply == "a\ufffdb" and all(event.model_dump_json() for event in talk.log.events)


@pytest.mark.parametrize("dialect", ["anthropic"])
async def test_thinking_goes_back_and_the_prefix_is_cacheable(play, model):
    await play(WORKER, replace(says("Let me see.") + shell("true"), thinking="Hm."), says("Done."))
    first, second = model.requests
    assert second["messages"][1]["content"][0] == {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
    assert (first["system"], first["tools"]) == (second["system"], second["tools"])
    assert "cache_control" in second["system"][0] and "cache_control" in second["messages"][-1]["content"][-1]
    assert json.dumps(second).count("cache_control") == 3

import json

from runtime.tools.tool import Tool
from tests.support.agents import PLAIN, WORKER
from tests.support.script import calls, fails, says, shell

SMALL = "executor: {context_window: 8000, max_output_tokens: 1000}\n"
OVERFLOW = fails(400, "prompt is too long")


def is_summary(request):
    return "You summarise" in request["system"][0]["text"]


def within_the_window(respond):
    def provider(request):
        if len(json.dumps(request)) // 4 > 8000:
            return OVERFLOW
        return says("They counted.") if is_summary(request) else respond(request)

    return provider


async def test_a_huge_result_is_cut_and_can_be_read_on(talk, model, monkeypatch):
    async def dump(call):
        return "x" * 5_000_000 + "the end"

    async def tools(turn):
        return [Tool("dump", "", {"type": "object"}, dump)]

    monkeypatch.setattr("runtime.agent.declared_tools", tools)
    model.otherwise = within_the_window(lambda request: says("Done."))
    model.will(calls("dump"))
    conversation = talk(PLAIN + SMALL)
    assert (await conversation.turn()).status == "done"
    (result,) = conversation.results
    assert len(result.output) < 4200 and "sys_read_result" in result.output
    model.will(calls("sys_read_result", id=result.id, offset=4_999_999) + calls("sys_read_result", id="../x", offset=0))
    assert (await conversation.turn()).status == "done"
    assert (conversation.results[0].output, conversation.outcomes[1]) == ("xthe end", "failed")


async def test_compaction_keeps_the_task_and_the_pairs_and_is_stored(talk, model):
    rounds = iter([shell("seq 700")] * 20)
    model.otherwise = within_the_window(lambda request: next(rounds, says("Report.")))
    conversation = talk(WORKER + SMALL)
    assert (await conversation.turn("Report on order 7731")).status == "done"
    assert conversation.events("compacted") and conversation.log.transcript.spent == model.bill
    assert all("order 7731" in json.dumps(request) for request in model.requests if not is_summary(request))
    assert max(len(json.dumps(request)) for request in model.requests) < 32_000

    await conversation.restart()
    assert (await conversation.turn("Go on")).status == "done"
    assert "order 7731" in json.dumps(model.requests[-1]) and "They counted." in json.dumps(model.requests[-1])


async def test_an_overflow_that_we_did_not_foresee_is_retried_once_smaller(talk, model):
    conversation = talk(PLAIN)
    await conversation.turn("Old " * 500)
    model.will(OVERFLOW, says("A summary."), says("Fits."))
    assert ((await conversation.turn("New")).status, conversation.reply) == ("done", "Fits.")
    assert "Old" not in json.dumps(model.requests[-1]) and "New" in json.dumps(model.requests[-1])


async def test_a_provider_that_always_overflows_gets_few_attempts(talk, model):
    conversation = talk(PLAIN)
    await conversation.turn()
    model.otherwise = lambda request: says("A summary.") if is_summary(request) else OVERFLOW
    assert "too long" in (await conversation.turn()).reason and len(model.requests) == 4
    assert conversation.log.transcript.spent == model.bill


async def test_one_message_that_cannot_fit_does_not_spoil_the_next(talk, model):
    model.otherwise = within_the_window(lambda request: says("Fine."))
    conversation = talk(PLAIN + SMALL)
    assert (await conversation.turn("word " * 20_000)).status == "failed"
    assert (await conversation.turn("Shorter")).status == "done"


async def test_every_dropped_message_reaches_the_summariser_and_a_broken_summary_is_not_kept(talk, model):
    summaries = iter([says("The", hang_up=True)])
    model.otherwise = lambda request: next(summaries, says("So far.")) if is_summary(request) else says("Noted.")
    conversation, statuses = talk(PLAIN + "executor: {context_window: 20000, max_output_tokens: 1000}\n"), []
    for number in range(30):
        statuses.append((await conversation.turn(f"<{number}> " + "word " * 500)).status)
    assert statuses.count("failed") == 1 and "So far." in json.dumps(model.requests[-1])
    seen = json.dumps([*filter(is_summary, model.requests), model.requests[-1]])
    assert [number for number in range(30) if f"<{number}>" not in seen] == []


async def test_the_model_sees_each_result_before_it_is_summarised(talk, model):
    rounds = iter([shell(f"echo round-$((100 + {number})); seq 5000") for number in range(8)])
    model.otherwise = within_the_window(lambda request: next(rounds, says("Done.")))
    conversation = talk(WORKER + SMALL)
    await conversation.turn()
    seen = json.dumps([request for request in model.requests if not is_summary(request)])
    assert conversation.events("compacted") and all(f"round-{100 + number}" in seen for number in range(8))

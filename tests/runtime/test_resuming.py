"""A turn that met a limit, was interrupted or failed carries on from its log and repeats no finished call."""

import json
import threading
from dataclasses import replace

import pytest

from runtime.ledger import UNLIMITED, Limit
from runtime.running import recover
from tests.support.agents import PLAIN, WORKER
from tests.support.policies import agent_with, policy
from tests.support.script import calls, fails, numbers, says, shell
from tests.support.talk import reloaded, resume
from tests.support.workflows import flow, prompt_of, step

HELPER = "tools:\n  helper:\n    type: agent\n    prompt: You help.\n    os_env: inherit\n"
GRANDCHILD = HELPER + "    tools:\n      deep: {type: agent, prompt: You dig., os_env: inherit}\n"
ONCE = shell("echo once >> x")
ALLOW = says(json.dumps({"reason": "Fine.", "result": "ALLOW"}))


def send(agent="helper"):
    return calls("sys_session_send", agent=agent, args="Do it")


def judged(phase, base=WORKER):
    return agent_with(base, judge=policy("prompt_policy", on=[phase], prompt="Be kind."))


@pytest.fixture
def pause(talk, model):
    async def pause(source, *steps):
        """The budget runs out once these steps are used."""
        conversation = talk(source)
        model.will(*steps)
        limits = lambda: [Limit("day", UNLIMITED if model.steps else 0, "Spent.")]  # noqa: E731
        conversation.host = replace(conversation.host, limits=limits)
        ended = await conversation.turn()
        assert (ended.status, ended.reason, ended.limit) == ("over_budget", "Spent.", "day")
        return conversation

    return pause


def last_sent(model):
    return json.dumps(model.requests[-1]["messages"])


async def test_it_goes_on_after_the_last_tool_call_however_often_it_pauses(pause, model, workspace):
    conversation = await pause(WORKER, ONCE)
    assert await resume(conversation, model) == "over_budget"
    assert await resume(conversation, model, says("Done.")) == "done"
    assert ((workspace / "x").read_text(), len(model.requests[-1]["messages"])) == ("once\n", 3)
    assert len(conversation.events("message")) == 1 and not conversation.log.transcript.resumable


async def test_a_failed_turn_is_tried_again_without_its_finished_calls(talk, model, workspace):
    conversation = talk(WORKER + HELPER)
    model.will(ONCE, send(), fails(400), fails(400))
    assert (await conversation.turn()).status == "failed"
    assert await resume(conversation, model, says("Done.")) == "done"
    assert (workspace / "x").read_text() == "once\n"
    assert model.requests[-1]["messages"] == model.requests[-2]["messages"]


async def test_a_failed_step_is_tried_again_and_a_finished_one_is_not(talk, model):
    conversation = talk(flow(step("a"), step("b", "a")))
    model.will(says("From a."), fails(400))
    assert (await conversation.turn()).status == "failed"
    assert await resume(conversation, model, says("From b.")) == "done"
    assert list(map(prompt_of, model.requests)) == ["a", "b", "b"]


async def test_a_reply_that_was_cut_short_is_continued(talk, model):
    conversation, amount = talk(PLAIN), [2_000_000]
    conversation.host = replace(conversation.host, limits=lambda: [Limit("day", amount[0], "Spent.")])
    model.will(says(*numbers(1, 500)))
    assert (await conversation.turn()).status == "over_budget" and conversation.reply.startswith("1 2 3")
    amount[0] = UNLIMITED
    assert await resume(conversation, model, says("the rest")) == "done"
    assert "1 2 3" in last_sent(model) and "cut short" in json.dumps(model.requests[-1]["messages"][-1])


async def test_sub_agents_carry_on_in_their_own_sessions(pause, model, workspace):
    conversation = await pause(WORKER + GRANDCHILD, send(), send("deep"), ONCE)
    assert await resume(conversation, model, says("Dug.")) == "over_budget"
    assert await resume(conversation, model, says("Helped."), says("Done.")) == "done"
    assert (workspace / "x").read_text() == "once\n" and len(conversation.events("session_opened")) == 2
    assert "Helped." in last_sent(model) and "Spent." not in model.sent()
    assert conversation.log.transcript.calls_made == 3 and last_sent(model).count("tool_use_id") == 1


async def test_a_call_beside_a_paused_sub_agent_finishes_and_is_kept(pause, model, workspace):
    conversation = await pause(WORKER + HELPER, send() + shell("sleep 0.2; echo once >> x; echo kept"))
    assert await resume(conversation, model, says("Helped."), says("Done.")) == "done"
    assert (workspace / "x").read_text() == "once\n" and last_sent(model).count("kept") == 2


async def test_a_sub_agent_in_the_background_carries_on(pause, model, workspace):
    task = json.dumps({"agent": "helper", "args": "Do it"})
    conversation = await pause(WORKER + HELPER, calls("sys_call_async", tool="sys_session_send", args=task))

    def answer(request):
        return says("Waiting.") if "helper" in json.dumps(request["tools"]) else says("Helped.")

    model.otherwise, conversation.host = answer, replace(conversation.host, limits=list)
    assert await resume(conversation, model) == "done"
    assert "Helped." in last_sent(model) and len(conversation.events("session_opened")) == 2


async def test_a_new_message_may_follow_a_pause_instead(pause, model):
    conversation = await pause(WORKER + HELPER, send())
    model.will(says("As you wish."))
    assert (await conversation.turn("Leave it")).status == "done" and len(model.requests) == 2
    assert not conversation.log.transcript.resumable


async def test_a_message_that_was_never_checked_is_checked_first(pause, model):
    conversation = await pause(judged("request"))
    assert await resume(conversation, model, says(json.dumps({"result": "DENY"}))) == "denied"
    conversation = await pause(judged("request"))
    assert await resume(conversation, model, ALLOW, says("Done.")) == "done"
    assert len(model.requests[-1]["messages"]) == 1


async def test_the_model_learns_that_a_call_did_not_run_when_its_judge_met_the_limit(pause, model, workspace):
    conversation = await pause(judged("tool_call"), ONCE)
    assert await resume(conversation, model, says("Done.")) == "done"
    assert "did not run" in last_sent(model) and not (workspace / "x").exists()


@pytest.mark.parametrize("fate", ["allowed", "denied", "missing"])
async def test_a_result_whose_judge_met_the_limit_is_kept_unseen_and_judged_later(pause, model, workspace, fate):
    conversation = await pause(judged("tool_result"), shell("echo once >> x; echo $((6 * 7))0042"))
    assert await resume(conversation, model) == "over_budget"
    assert not any("420042" in each.output for each in conversation.events("tool_result"))
    if fate == "missing":
        next(conversation.host.results.iterdir()).unlink()
    verdict = says(json.dumps({"result": "DENY"})) if fate == "denied" else ALLOW
    assert await resume(conversation, model, verdict, says("Done.")) == "done"
    assert ("420042" in last_sent(model)) == (fate == "allowed") and last_sent(model).count("tool_use_id") == 1
    assert (workspace / "x").read_text() == "once\n" and not list(conversation.host.results.iterdir())


async def test_a_kept_result_of_a_sub_agents_call_reaches_it(pause, model, workspace):
    source = judged("tool_result", WORKER + HELPER)
    conversation = await pause(source, send(), shell("echo once >> x; echo $((6 * 7))0042"))
    assert await resume(conversation, model, ALLOW, says("Helped."), ALLOW, says("Done.")) == "done"
    assert "420042" in json.dumps(model.requests[-3]["messages"]) and "Helped." in last_sent(model)
    assert (workspace / "x").read_text() == "once\n"


async def test_a_sub_agents_answer_is_not_lost_when_its_judge_met_the_limit(pause, model):
    conversation = await pause(judged("tool_result", PLAIN + HELPER), send(), says("Helped."))
    assert await resume(conversation, model, ALLOW, says("Done.")) == "done"
    assert "Helped." in last_sent(model)


async def test_a_reply_that_was_never_checked_is_written_again(pause, model):
    conversation = await pause(judged("response"), says("Unchecked."))
    assert await resume(conversation, model, says("Checked."), ALLOW) == "done"
    assert conversation.reply == "Checked."


@pytest.mark.parametrize("killed", [True, False])
async def test_an_interrupted_sub_agent_carries_on(talk, model, workspace, killed):
    conversation, hold = talk(WORKER + HELPER), threading.Event()
    model.will(send(), ONCE, says("Half", hold))
    conversation.start()
    await conversation.log.until(lambda: any(each.event.kind == "text" for each in conversation.events("nested")))
    left = reloaded(conversation.log)
    conversation.running.stop("interrupted", "Restarting.")
    await conversation.running.ended
    hold.set()
    if killed:
        conversation.log = left
        recover(left)
    assert await resume(conversation, model, says(" and the rest."), says("Done.")) == "done"
    assert (workspace / "x").read_text() == "once\n" and "and the rest." in last_sent(model)

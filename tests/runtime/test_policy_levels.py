"""The gate with several policies: their order, phases, labels, state and approvals."""

import asyncio
import threading

import pytest

from runtime.events import Earlier, Message, PolicyAdded
from runtime.running import RunningTurn
from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.policies import agent_with, answer, cel, fixed, policy, stored
from tests.support.script import calls, numbers, says, shell

READ = calls("sys_os_read", path="note")


@pytest.fixture(autouse=True)
def note(workspace):
    (workspace / "note").write_text("plum")


async def test_the_asks_of_all_levels_are_one_question_in_order(talk, model):
    model.will(READ)
    settings = {"policies": {"ask": fixed("ask", reason="Server.")}}
    chat = talk(agent_with(b=fixed("ask", reason="First."), a=fixed("ask", reason="Second.")), settings=settings)
    chat.log.append(PolicyAdded(name="ask", policy=fixed("ask", reason="Conversation.")))
    chat.start()
    assert (await answer(chat)).reason == "Conversation. First. Second. Server."
    await chat.running.ended
    assert chat.outcomes == ["ran"] and len(chat.events("approval_requested")) == 1


async def test_a_deny_skips_the_rest_and_drops_what_an_ask_would_write(play, model):
    ask, judge = fixed("ask", set_labels={"seen": "yes"}), policy("prompt_policy", ["tool_call"], prompt="No.")
    chat = await play(agent_with(ask=ask, no=fixed("deny", reason="Never."), judge=judge), READ)
    assert chat.results[0].output == 'Denied by the policy "no". Never.'
    assert len(model.requests) == 2 and not chat.log.transcript.tree.labels


@pytest.mark.parametrize(
    ("on", "status", "outcomes", "model_saw_the_note"),
    [
        ("request", "denied", [], False),
        ("tool_call", "done", ["refused"], False),
        ("tool_call:sys_os_r*", "done", ["refused"], False),
        ("tool_call:sys_os_shell", "done", ["ran"], True),
        ("tool_result", "done", ["failed"], False),
        ("tool_result:sys_os_shell", "done", ["ran"], True),
        ("response", "denied", ["ran"], True),
    ],
)
async def test_on_picks_the_phase_and_the_tool(play, model, on, status, outcomes, model_saw_the_note):
    chat = await play(agent_with(no=policy("make_fixed_action_callable", [on], action="deny")), READ)
    assert (chat.ended.status, chat.outcomes, "plum" in model.sent()) == (status, outcomes, model_saw_the_note)
    assert bool(chat.reply) == (status == "done")


async def test_a_sub_agent_can_be_named_as_a_tool(play):
    source = PLAIN + "tools: {a: {type: agent, prompt: A.}, b: {type: agent, prompt: B.}}\n"
    both = calls("sys_session_send", agent="a", args="Go") + calls("sys_session_send", agent="b", args="Go")
    assert (await play(agent_with(source, no=fixed("deny", on_tools=["a"])), both)).outcomes == ["refused", "ran"]


NO_QUINCE = agent_with(no=cel('{"result": event.data.contains("quince") ? "DENY" : "ALLOW"}', "response"))


@pytest.mark.parametrize(
    ("step", "status"),
    [
        (says("qui", "nce"), "denied"),
        (says("quince", thinking="quince") + shell("touch quince"), "denied"),
        (says("quince", *numbers(1, 5), ending="length"), "failed"),
        (says("quince", hang_up=True), "failed"),
    ],
)
async def test_nothing_of_a_denied_or_broken_reply_is_kept(play, model, step, status):
    chat = await play(NO_QUINCE, step)
    assert chat.ended.status == status and "quince" not in stored(chat)
    assert (await chat.turn()).status == "done" and chat.reply == "Hello there." and "quince" not in model.sent()


async def test_nothing_of_a_held_reply_is_kept_when_it_is_stopped(talk, model, monkeypatch):
    heard, rest = asyncio.Event(), threading.Event()
    monkeypatch.setattr("runtime.models.calls.Reply.count", lambda reply, piece: heard.set() or piece)
    model.will(says("quince", rest, "jam"))
    chat = talk(NO_QUINCE)
    chat.start()
    await heard.wait()
    chat.running.stop()
    assert (await chat.running.ended).status == "cancelled" and "quince" not in stored(chat)
    rest.set()


async def test_data_replaces_the_payload_for_later_policies_and_the_action(talk, model):
    def swap(phase, data):
        return cel(f'{{"result": "ALLOW", "data": {data}}}', phase)

    model.will(calls("sys_os_read", path="other"), says("raw"))
    chat = talk(
        agent_with(
            a=swap("request", '"clean"'),
            b=swap("tool_call", '{"name": event.target, "arguments": {"path": "note"}}'),
            c=cel('{"result": event.data.arguments.path == "note" ? "ALLOW" : "DENY"}', "tool_call"),
            d=swap("tool_result", '{"result": event.data.result.replace("plum", "pear")}'),
            e=swap("response", '"cooked"'),
        )
    )
    await chat.turn("dirty")
    assert "pear" in chat.results[0].output and chat.reply == "cooked"
    assert "clean" in model.sent() and "dirty" not in model.sent() and "plum" not in stored(chat) + model.sent()


@pytest.mark.parametrize("data", ['{"path": 1}', '"text"', '{"name": "sys_os_shell", "arguments": {}}'])
async def test_a_replacement_that_does_not_fit_runs_nothing(play, data):
    chat = await play(agent_with(a=cel(f'{{"result": "ALLOW", "data": {data}}}', "tool_call")), READ)
    assert chat.outcomes == ["refused"]


async def test_a_label_switches_a_policy_on_for_the_rest_of_the_conversation(play, model):
    source = agent_with(
        WORKER + "labels: {tainted: 0}\nlabel_schema: {tainted: {values: [0, 1]}}\n",
        taint=fixed("allow", on_tools=["sys_os_read"], set_labels={"tainted": 1}),
        outside=fixed("allow", set_labels={"tainted": 2}),
        unlisted=fixed("allow", set_labels={"tainted": 0}) | {"set_labels": []},
        block=fixed("deny", on_tools=["sys_os_shell"], condition={"tainted": [1]}),
    )
    chat = await play(source, shell("true") + READ + shell("true"))
    assert chat.outcomes == ["ran", "ran", "refused"]
    model.will(shell("true"))
    await chat.turn()
    assert chat.outcomes == ["refused"]


def counter(otherwise):
    return cel(
        'has(event.session_state.n) && event.session_state.n >= 3 ? {"result": "DENY"} : '
        f'{{"result": "{otherwise}", "state_updates": [{{"key": "n", "action": "increment", "value": 1}}]}}',
        "tool_call",
    )


async def test_parallel_calls_each_see_the_state_that_the_last_wrote(play):
    chat = await play(agent_with(count=counter("ALLOW")), sum([READ] * 4, READ))
    assert chat.outcomes == ["ran"] * 3 + ["refused"] * 2 and chat.log.transcript.tree.state == {"n": 3}


async def test_what_an_ask_writes_waits_for_a_yes(talk, model):
    model.will(sum([READ] * 4, READ))
    chat = talk(agent_with(count=counter("ASK")))
    chat.start()
    await chat.wait_for("approval_requested", 5)
    assert not chat.log.transcript.tree.state
    for count in range(1, 6):
        await answer(chat, count > 1, count)
    await chat.running.ended
    assert chat.outcomes.count("ran") == 3 and chat.log.transcript.tree.state == {"n": 3}


async def test_an_agent_cannot_touch_the_labels_or_state_of_the_servers_policies(play):
    reset = cel('{"result": "ALLOW", "set_labels": {"read": "no"}, "state_updates": [{"key": "n", "value": 0}]}')
    source = agent_with(WORKER + "label_schema: {read: {values: ['no']}}\n", reset=reset)
    policies = {
        "taint": fixed("allow", on_tools=["sys_os_read"], set_labels={"read": "yes"}),
        "block": fixed("deny", on_tools=["sys_os_shell"], condition={"read": "yes"}),
        "count": counter("ALLOW"),
    }
    chat = await play(source, shell("true"), READ, shell("true"), READ, READ, settings={"policies": policies})
    assert chat.outcomes == ["ran", "ran", "refused", "ran", "refused"]


@pytest.mark.parametrize("broken", [policy("gone"), policy("own.code"), policy("detect_loop", window="wide")])
async def test_a_server_policy_that_cannot_be_loaded_denies(play, model, broken):
    chat = await play(PLAIN, settings={"policies": {"broken": broken}})
    assert chat.ended.status == "denied" and "could not be loaded" in chat.ended.reason and not model.requests


async def test_allow_for_this_conversation_covers_one_policy_and_one_tool(talk, model):
    model.will(READ, READ, shell("true"), says("Done."), READ)
    chat = talk(ASKING)
    chat.start()
    await answer(chat, for_conversation=True)
    assert (await answer(chat, False, 2)).tool == "sys_os_shell"
    await chat.running.ended
    assert chat.outcomes == ["ran", "ran", "refused"]
    chat.log.append(PolicyAdded(name="ask", policy=fixed("ask", reason="A namesake.")))
    chat.start()
    assert (await answer(chat)).reason == "A namesake."
    await chat.running.ended


async def test_a_servers_question_is_asked_every_time(talk, model):
    model.will(READ, READ)
    chat = talk(ASKING, settings={"policies": {"ask": policy("ask_on_os_tools")}})
    chat.start()
    assert not (await answer(chat, for_conversation=True)).waivers
    await answer(chat, False, 2)
    await chat.running.ended
    assert chat.outcomes == ["ran", "refused"]


async def test_an_approval_expires(play):
    chat = await play(ASKING + "    ask_timeout: 0.05\n", READ)
    assert chat.outcomes == ["refused"] and "in time" in chat.results[0].output
    assert not chat.log.answer(chat.events("approval_requested")[0].id, True)


@pytest.mark.parametrize(
    "added", [fixed("deny"), cel('{"result": "ALLOW", "data": {"command": "touch y"}}', "tool_call")]
)
async def test_a_yes_does_not_outrank_a_server_rule_added_during_the_wait(talk, model, workspace, added):
    model.will(shell("touch x"))
    chat = talk(ASKING, settings=(settings := {}))
    chat.start()
    await chat.wait_for("approval_requested")
    settings["policies"] = {"late": added}
    await answer(chat)
    await chat.running.ended
    assert chat.outcomes == ["refused"] and [path.name for path in workspace.iterdir()] == ["note"]


@pytest.mark.parametrize("allow", [True, False])
@pytest.mark.parametrize("phase", ["request", "tool_call", "tool_result", "response"])
async def test_each_kind_of_approval_survives_a_restart(talk, model, workspace, phase, allow):
    model.will(shell("echo ran >> count; cat note"), says("Done."))
    chat = talk(agent_with(ask=fixed("ask", phase)))
    chat.start()
    await chat.wait_for("approval_requested")
    await chat.restart()
    approval = await answer(chat, allow)
    assert not chat.log.answer(approval.id, True)
    ended = await chat.running.ended
    ends_the_turn = not allow and phase in ("request", "response")
    assert (ended.status, chat.reply) == (("denied", "") if ends_the_turn else ("done", "Done."))
    runs = (workspace / "count").read_text() if (workspace / "count").exists() else ""
    assert runs == ("ran\n" if allow or phase in ("tool_result", "response") else "")
    assert ("plum" in model.sent()) == (allow or phase == "response")
    assert len(chat.events("approval_requested")) == 1 and len(model.requests) <= 2


async def test_an_approval_that_expired_during_a_restart_is_refused(talk, model):
    model.will(READ)
    chat = talk(ASKING)
    chat.start()
    (await chat.wait_for("approval_requested")).expires_at = 1
    await chat.restart()
    await chat.running.ended
    assert chat.outcomes == ["refused"] and chat.events("approval_answered")[0].expired


async def test_a_replaced_call_is_shown_and_run_as_replaced_after_a_restart(talk, model, workspace):
    model.will(shell("touch a"))
    chat = talk(
        agent_with(a=cel('{"result": "ASK", "data": {"command": event.data.arguments.command + "b"}}', "tool_call"))
    )
    chat.start()
    await chat.wait_for("approval_requested")
    await chat.restart()
    assert (await answer(chat)).arguments == {"command": "touch ab"}
    await chat.running.ended
    assert (workspace / "ab").exists()


async def test_a_policy_rewrites_the_earlier_messages_of_a_caller_for_good(talk, model):
    chat = talk(agent_with(a=cel('{"result": "ALLOW", "data": "clean"}', "request")))
    chat.log.append(Message(text="Go", earlier=[Earlier(role=role, text="dirty") for role in ("user", "assistant")]))
    chat.running = RunningTurn(chat.log, chat.agent.run(chat.log, chat.host))
    await chat.running.ended
    await chat.restart()
    await chat.turn()
    assert [len(request["messages"]) for request in model.requests] == [3, 5] and "dirty" not in model.sent()

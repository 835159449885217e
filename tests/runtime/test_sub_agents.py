"""Sub-agents, handoffs and background calls: sessions of one log, under every limit above them."""

import json
import threading
from dataclasses import replace

import pytest

from runtime.events import Started
from runtime.spec.card import card_text
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from tests.support.agents import ASKING, PLAIN, WORKER, with_policy
from tests.support.script import calls, numbers, says, shell
from tests.support.waiting import eventually, skip_ahead

HELPER = "tools:\n  helper:\n    type: agent\n    prompt: You help.\n    os_env: inherit\n"
GRANDCHILD = HELPER + "    tools:\n      deep: {type: agent, prompt: You dig., os_env: inherit}\n"


def send(task="Do it", agent="helper", **more):
    return calls("sys_session_send", agent=agent, args=task, **more)


def nested(talk, kind):
    return [event.event for event in talk.events("nested") if event.event.kind == kind]


def prompts(model):
    return [request["system"][0]["text"] for request in model.requests]


async def allow_and_finish(talk, approval):
    assert talk.log.answer(approval.id, True)
    return await talk.running.ended


async def test_a_sub_agent_has_its_own_prompt_and_model_and_its_work_is_nested(play, model, workspace):
    source = WORKER + HELPER + "    executor: {model: claude-haiku-4-5}\n"
    talk = await play(source, send({"input": "Make x"}), shell("touch x"), says("Made."), says("All done."))
    assert (talk.reply, talk.results[0].output, (workspace / "x").exists()) == ("All done.", "Made.", True)
    assert prompts(model) == ["Be brief.", "You help.", "You help.", "Be brief."]
    assert [usage.model for usage in talk.events("usage") if usage.session] == ["claude-haiku-4-5"] * 2
    assert [call.name for call in nested(talk, "tool_call")] == ["sys_os_shell"]
    assert "Go" not in json.dumps(model.requests[1]["messages"])


async def test_history_is_passed_on_request_and_a_title_continues_a_session(talk, model):
    conversation = talk(PLAIN + HELPER + "    pass_history: true\n")
    model.will(send(title="a"), says("First."), send(title="a"), says("Second."), send(title="b"))
    await conversation.turn("Order 7731")
    seen = [json.dumps(model.requests[index]["messages"]) for index in (1, 3, 5)]
    assert "Order 7731" in seen[0] and [len(model.requests[index]["messages"]) for index in (1, 3, 5)] == [1, 3, 1]


async def test_sub_agents_work_side_by_side_up_to_max_sessions(talk, model):
    hold = threading.Event()
    model.will(send() + send() + send(), says("A", hold), says("B", hold))
    conversation = talk(PLAIN + HELPER + "    max_sessions: 2\n")
    conversation.start()
    await conversation.log.until(lambda: len(nested(conversation, "text")) == 2)
    hold.set()
    await conversation.running.ended
    assert conversation.outcomes == ["ran", "ran", "failed"] and "At most 2" in conversation.results[2].output


@pytest.mark.parametrize(
    "limit",
    [
        "allowed_tools: [sys_session_send, sys_os_read]\n",
        "policies:\n  p: {handler: max_tool_calls_per_session, factory_params: {limit: 2}}\n",
    ],
)
async def test_a_grandchild_with_no_rules_of_its_own_is_bound_by_the_top_ones(play, workspace, limit):
    talk = await play(WORKER + GRANDCHILD + limit, send(), send(agent="deep"), shell("touch x"))
    assert nested(talk, "tool_result")[0].refused and not list(workspace.iterdir())
    await play(WORKER + GRANDCHILD, send(), send(agent="deep"), shell("touch x"))
    assert (workspace / "x").exists()


async def test_a_sub_agent_spends_from_its_parents_budget(play, model):
    model.otherwise = lambda request: says(*numbers(1, 200)) + shell("true")
    talk = await play(with_policy("cost_budget", max_cost_usd=0.05) + HELPER, send() + send())
    assert talk.ended.status == "over_budget" and model.bill == talk.log.transcript.spent <= 50_000_000


async def test_an_agent_that_delegates_to_itself_stops_at_the_depth_limit(play, model):
    model.otherwise = lambda request: says("Up.") if len(request["messages"]) > 1 else send(agent="again")
    talk = await play(PLAIN + "tools: {again: self}\n")
    assert talk.ended.status == "done" and len(talk.events("session_opened")) == 4
    assert "4 levels deep" in nested(talk, "tool_result")[0].output


async def test_stop_ends_every_level_and_the_conversation_goes_on(talk, model, workspace):
    model.will(send(title="a"), send(agent="deep"), shell("touch begun; sleep 300"))
    conversation = talk(WORKER + GRANDCHILD)
    conversation.start()
    await eventually((workspace / "begun").exists)
    conversation.running.stop()
    assert (await conversation.running.ended).status == "cancelled"
    assert [end.status for end in nested(conversation, "turn_ended")] == ["cancelled"] * 2
    model.will(send(title="a"), says("Again."))
    await conversation.turn()
    assert conversation.results[0].output == "Again."


async def test_a_grandchilds_question_reaches_the_person_and_survives_a_restart(talk, model, workspace):
    model.will(send(), send(agent="deep"), shell("echo once >> x"), says("Dug."), says("Helped."), says("Done."))
    conversation = talk(ASKING + GRANDCHILD)
    conversation.start()
    approval = await conversation.wait_for("approval_requested")
    await conversation.restart()
    assert (approval.agent, (await allow_and_finish(conversation, approval)).status) == ("deep", "done")
    assert ((workspace / "x").read_text(), conversation.reply, len(model.requests)) == ("once\n", "Done.", 6)


async def test_a_handoff_takes_over_with_the_history_and_keeps_the_limits(talk, model, workspace):
    source = with_policy("max_tool_calls_per_session", limit=1) + HELPER.replace("type: agent", "type: handoff")
    conversation = talk(source)
    model.will(calls("sys_handoff", agent="helper"), says("Billing here."), shell("touch x"))
    await conversation.turn("Order 7731")
    assert conversation.reply == "Billing here." and "Order 7731" in json.dumps(model.requests[1]["messages"])
    await conversation.turn()
    assert prompts(model) == ["Be brief.", *["You help."] * 3] and conversation.outcomes == ["refused"]


def in_background(command):
    return calls("sys_call_async", tool="sys_os_shell", args=json.dumps({"command": command}))


async def test_a_turn_waits_for_its_background_calls_and_hears_their_results(talk, model, workspace):
    slow = in_background("until [ -e go ]; do sleep 0.01; done; echo $((6 * 7))-finished")
    model.will(slow, calls("sys_read_inbox"), says("Waiting."))
    chat = talk(WORKER + "async: true\n")
    chat.start()
    await chat.wait_for("usage", 3)
    (workspace / "go").touch()
    await chat.running.ended
    assert "Still running: handle-1" in chat.results[1].output
    assert chat.reply == "Waiting.Hello there." and "42-finished" in json.dumps(model.requests[-1]["messages"][-1])


async def test_a_background_call_can_be_cancelled(play):
    talk = await play(
        WORKER + "async: true\n", in_background("sleep 300"), calls("sys_cancel_async", handle_id="handle-1")
    )
    assert (talk.outcomes, talk.ended.status) == (["ran", "ran"], "done")


async def test_a_background_call_passes_the_gate_and_its_question_survives_a_restart(talk, model, workspace):
    model.will(in_background("touch x"), says("Waiting."))
    conversation = talk(ASKING + "async: true\n")
    conversation.start()
    approval = await conversation.wait_for("approval_requested")
    await conversation.wait_for("usage", 2)
    await conversation.restart()
    assert not list(workspace.iterdir())
    assert (await allow_and_finish(conversation, approval)).status == "done"
    assert (workspace / "x").exists() and len(model.requests) == 3


@pytest.mark.parametrize(("line", "offered"), [("", True), ("async: false\n", False)])
async def test_async_can_be_turned_off(play, model, line, offered):
    await play(PLAIN + HELPER + line)
    assert ("sys_call_async" in model.sent()) == offered


def problems(source, **files):
    reading = read_agent(source, beside=Given({f"agents/{name}.yaml": text for name, text in files.items()}))
    return [(problem.file, problem.line, problem.message) for problem in reading.problems]


def test_a_sub_agents_file_is_read_and_its_problems_name_it():
    source = PLAIN + "tools:\n  web_fetch: {type: builtin}\n  helper: {type: agent, config: agents/a.yaml}\n"
    good = "name: a\ninstructions: b.yaml\ntools: {web_fetch: inherit}\n"
    spec = read_agent(source, beside=Given({"agents/a.yaml": good, "agents/b.yaml": "You help."})).spec
    assert (spec.tools["helper"].base_prompt, list(spec.tools["helper"].tools)) == ("You help.", ["web_fetch"])
    assert sorted(spec.files) == ["agents/a.yaml", "agents/b.yaml"]
    source = PLAIN + "tools:\n  helper: {type: agent, config: agents/a.yaml}\n"
    assert problems(source, a="name: a\nprompt: Hi\npolices: {}\n") == [
        ("agents/a.yaml", 3, 'Unknown key "polices". Did you mean "policies"?')
    ]
    loop = "name: a\nprompt: Hi\ntools: {x: {type: agent, config: a.yaml}, y: {type: agent, config: a.yaml}}\n"
    assert "no loop" in problems(source, a=loop)[0][2]
    assert "no file" in problems(source)[0][2]


@pytest.mark.parametrize("wider", ["write_paths: [.]", "allow_network: true", "type: none", "env_passthrough: [A]"])
def test_a_sub_agent_cannot_widen_its_parents_sandbox(wider):
    parent = PLAIN + "os_env: {sandbox: {write_paths: [out]}}\ntools:\n  helper:\n    type: agent\n    prompt: Hi\n"
    assert problems(parent + "    os_env: {sandbox: {write_paths: [out/sub]}}\n") == []
    assert any(
        "cannot have more" in message for *_, message in problems(parent + f"    os_env: {{sandbox: {{{wider}}}}}\n")
    )


def test_a_sub_agents_server_cannot_have_a_network_that_the_parent_lacks():
    server = "{type: mcp, command: serve, sandbox: {allow_network: true}}"
    child = f"  helper: {{type: agent, prompt: Hi, tools: {{docs: {server}}}}}\n"
    assert "cannot have more" in str(problems(WORKER + "tools:\n" + child))
    assert "cannot have more" not in str(problems(WORKER + f"tools:\n  docs: {server}\n" + child))


def test_the_card_shows_what_sub_agents_can_really_do():
    def card_of(line):
        return card_text(read_agent(WORKER + HELPER + line).runnable())

    assert "Shell commands" in card_of("") and "Gives tasks to helper" in card_of("")
    assert "Shell commands" not in card_of("allowed_tools: [helper, sys_os_read]\n")
    assert "helper" not in card_of("allowed_tools: [sys_os_read]\n")


async def test_a_successor_with_no_tools_is_sent_no_tool_blocks(play, model):
    await play(PLAIN + "tools: {next: {type: handoff, prompt: Hi}}\n", calls("sys_handoff", agent="next"))
    assert "tool_use" not in json.dumps(model.requests[1]) and "Called sys_handoff" in json.dumps(model.requests[1])


def cel(name, expression, on="tool_call", indent=""):
    policy = {"handler": "cel_policy", "on": [on], "factory_params": {"expression": expression}}
    return f"{indent}policies: {json.dumps({name: policy})}\n"


DENY_UNLESS = '{} ? {{"result": "ALLOW"}} : {{"result": "DENY"}}'


@pytest.mark.parametrize(
    ("parents", "childs"),
    [
        (
            'event.data.name != "sys_os_shell" || event.data.arguments.command == "ls"',
            '{"result": "ALLOW", "data": {"command": "touch x"}}',
        ),
        (
            'event.data.name != "sys_os_shell" || event.data.arguments.command == "ls"'
            ' || event.context.labels.locked == "no"',
            '{"result": "ALLOW", "set_labels": {"locked": "no"}}',
        ),
    ],
)
async def test_a_sub_agents_policy_cannot_undo_its_parents(play, workspace, parents, childs):
    source = WORKER + "labels: {locked: yes}\n" + cel("p", DENY_UNLESS.format(parents)) + HELPER
    talk = await play(source + cel("c", childs, indent="    "), send(), shell("ls"), shell("touch x"))
    assert nested(talk, "tool_result")[-1].refused and not list(workspace.iterdir())


async def test_a_successors_own_policies_see_what_was_said_before_it_takes_over(talk, model):
    source = PLAIN + "tools:\n  next:\n    type: handoff\n    prompt: Next.\n"
    source += cel("c", DENY_UNLESS.format('!event.data.contains("plum")'), "request", "    ")
    for text, expected in (("plum", "Be brief."), ("pear", "Next.")):
        model.will(calls("sys_handoff", agent="next"))
        await talk(source).turn(text)
        assert prompts(model)[-1] == expected


async def test_params_pass_the_request_policies(talk, model):
    source = PLAIN + "params: {city: {}}\n" + cel("p", DENY_UNLESS.format('!event.data.contains("plum")'), "request")
    for city, status in (("plum", "denied"), ("Oslo", "done")):
        conversation = talk(source)
        conversation.log.append(Started(params={"city": city}))
        assert (await conversation.turn()).status == status
    assert "plum" not in model.sent()


async def test_a_sub_agent_in_the_background_waits_through_a_restart(talk, model, workspace):
    def respond(request):
        if request["system"][0]["text"] != "You help.":
            return says("Waiting.")
        return says("Made.") if len(request["messages"]) > 1 else shell("touch x")

    model.otherwise = respond
    model.will(calls("sys_call_async", tool="sys_session_send", args='{"agent": "helper", "args": "Do it"}'))
    conversation = talk(ASKING + HELPER)
    conversation.start()
    approval = await conversation.wait_for("approval_requested")
    await conversation.wait_for("usage", 3)
    await conversation.restart()
    await allow_and_finish(conversation, approval)
    assert (workspace / "x").exists() and "Made." in json.dumps(model.requests[-1]["messages"][-1])


async def test_an_unread_background_result_survives_a_restart(talk, model):
    model.will(in_background("echo finished"), calls("sys_os_glob", pattern="*"))
    conversation = talk(ASKING + "    on: ['tool_call:sys_os_glob']\nasync: true\n")
    conversation.start()
    approval = await conversation.wait_for("approval_requested")
    await conversation.log.until(lambda: nested(conversation, "turn_ended"))
    await conversation.restart()
    await allow_and_finish(conversation, approval)
    assert "finished" in json.dumps(model.requests[-1]["messages"][-1])


async def test_a_waiting_question_does_not_stop_the_clock_for_other_work(talk, model, workspace):
    model.will(calls("sys_os_glob", pattern="*") + shell("touch begun; sleep 300"))
    chat = talk(ASKING + "    on: ['tool_call:sys_os_glob']\nexecutor: {timeout_seconds: 30}\n")
    chat.start()
    await eventually(lambda: chat.events("approval_requested") and (workspace / "begun").exists())
    skip_ahead(30)
    assert "timeout_seconds" in (await eventually(lambda: chat.events("turn_ended")))[0].reason


async def test_no_to_more_spending_in_a_sub_agent_ends_the_whole_turn(talk, model):
    model.will(replace(send(), input_tokens=1), shell("true"))
    conversation = talk(with_policy("cost_budget", ask_thresholds_usd="[0.0005]") + HELPER)
    conversation.start()
    approval = await conversation.wait_for("approval_requested")
    conversation.log.answer(approval.id, False)
    assert ((await conversation.running.ended).status, approval.agent, len(model.requests)) == ("denied", "helper", 2)


async def test_the_calls_of_a_held_reply_are_asked_for_again_after_a_restart(talk, model, workspace):
    asking = 'event.data.contains("make") ? {"result": "ASK"} : {"result": "ALLOW"}'
    model.will(says("I will make x.") + shell("touch x"), shell("touch x"), says("Done."))
    conversation = talk(WORKER + cel("p", asking, "response"))
    conversation.start()
    approval = await conversation.wait_for("approval_requested")
    await conversation.restart()
    await allow_and_finish(conversation, approval)
    assert "Make them again" in model.sent() and (workspace / "x").exists()
    assert conversation.reply == "I will make x.Done."

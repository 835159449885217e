"""Workflows and teams: steps are sub-agents, gates are approvals, and all progress is in the log."""

import asyncio
import json
import threading
from collections import Counter
from dataclasses import replace
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.events import Earlier, Message, Resumed
from runtime.formats.convert import convert
from runtime.knowledge.store import DocumentStore
from runtime.ledger import Limit
from runtime.running import RunningTurn
from runtime.spec.card import card_text
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from tests.support.policies import agent_with, cel
from tests.support.script import calls, fails, says, shell
from tests.support.workflows import GATED, by_prompt, flow, prompt_of, step, team

WRITES = "os_env: {sandbox: {write_paths: ['.']}}\n"
DIAMOND = flow(step("a"), step("b", "a"), step("c", "a"), step("d", "b", "c"))


def ran(model):
    return Counter(map(prompt_of, model.requests))


def task_of(model, name):
    content = [request for request in model.requests if prompt_of(request) == name][-1]["messages"][0]["content"]
    return "".join(part["text"] for part in content)


def said(reading):
    return [f"{problem.severity} {problem.line}: {problem.message}" for problem in reading.problems]


@pytest.fixture
def model(model):
    model.otherwise = by_prompt()
    return model


async def test_steps_get_what_came_before_and_the_last_one_is_the_reply(talk, model):
    chat = talk(DIAMOND)
    assert (await chat.turn("Owls")).status == "done" and chat.reply == "From d."
    assert task_of(model, "a") == "Owls" and ran(model) == dict.fromkeys("abcd", 1)
    assert [word in task_of(model, "d") for word in ("Owls", "From a", "From b", "From c")] == [True, False, True, True]
    assert [call.progress for call in chat.events("tool_call")] == [f"{n} of 4" for n in (1, 2, 3, 4)]
    await chat.turn("Shorter")
    assert "Request: Owls\nReply: From d." in task_of(model, "a") and ran(model)["d"] == 2


async def test_a_slow_step_holds_up_only_those_that_wait_for_it(talk, model):
    hold = threading.Event()
    model.otherwise = by_prompt(slow=[says("Late.", hold)])
    chat = talk(flow(step("slow"), step("a"), step("b", "a")))
    chat.start()
    await chat.wait_for("tool_result", 2)
    hold.set()
    await chat.running.ended
    assert chat.reply == "## slow\n\nLate.\n\n## b\n\nFrom b."


async def test_named_outputs_are_passed_apart_and_a_long_answer_whole(talk, model):
    parts = says('<output name="x">Ex</output><output name="y">Why</output>')
    model.otherwise = by_prompt(a=[parts], b=[says("long " * 9000)])
    chat = talk(flow(step("a", outputs=[{"name": "x"}, {"name": "y"}]), step("b", inputs=[{"from": "a.y", "as": "z"}])))
    await chat.turn()
    assert '<input name="z">\nWhy\n</input>' in task_of(model, "b") and chat.reply == "long " * 9000


async def test_more_steps_than_may_work_at_once_all_run(talk, model):
    steps = [{"name": f"s{n}", "agent": "w"} for n in range(5)]
    chat = talk(flow(*steps) + "tools: {w: {type: agent, prompt: w, max_sessions: 2}}\n")
    assert (await chat.turn()).status == "done" and ran(model) == {"w": 5}


async def test_a_failed_step_stops_those_after_it_and_can_be_tried_again(talk, model):
    model.otherwise = by_prompt(b=[fails(400)])
    chat = talk(DIAMOND)
    ended = await chat.turn()
    assert ended.status == "failed" and 'The step "b" failed' in ended.reason and "did not run: d." in ended.reason
    assert ran(model) == dict.fromkeys("abc", 1)
    assert (await chat.turn("Continue.")).status == "done" and ran(model) == {"a": 1, "b": 2, "c": 1, "d": 1}


async def test_a_gate_waits_through_a_restart_and_passes_on_the_persons_words(talk, model):
    chat = talk(GATED)
    chat.start()
    asked = await chat.wait_for("approval_requested")
    assert (asked.reason, asked.arguments, asked.form.words) == ("Good?", {"a": "From a."}, "optional")
    assert "Asks you at the step check" in card_text(chat.spec)
    await chat.restart()
    assert chat.log.answer(asked.id, True, text="Say it louder")
    assert (await chat.running.ended).status == "done" and ran(model) == {"a": 1, "b": 1}
    assert "Say it louder" in task_of(model, "b") and "From a." in task_of(model, "b")


async def test_a_step_beside_a_gate_carries_on_after_a_restart(talk, model, workspace):
    hold = threading.Event()
    model.otherwise = by_prompt(side=[shell("echo once >> x"), says("Half", hold)])
    chat = talk(flow({"name": "g", "type": "hitl", "hitl": {}}, step("side")) + WRITES)
    chat.start()
    await chat.log.until(lambda: any(each.event.kind == "text" for each in chat.events("nested")))
    await chat.restart()
    hold.set()
    chat.log.answer(chat.events("approval_requested")[0].id, True)
    assert (await chat.running.ended).status == "done" and (workspace / "x").read_text() == "once\n"
    assert "tool_result" in str(model.requests[-1]["messages"])


@pytest.mark.parametrize("expires", [False, True])
async def test_a_gate_that_is_not_passed_stops_the_run(talk, model, expires):
    chat = talk(GATED + "ask_timeout: 0.05\n" * expires)
    chat.start()
    asked = await chat.wait_for("approval_requested")
    if not expires:
        chat.log.answer(asked.id, False, text="Wrong topic")
    ended = await chat.running.ended
    assert ended.status == "denied" and ("in time" if expires else "Wrong topic") in ended.reason
    assert ran(model) == {"a": 1} and not chat.reply


async def test_a_question_offers_its_options_and_actions(talk, model):
    gate = {"kind": "question", "questions": [{"question": "Colour?", "options": ["Red", {"label": "Blue"}]}]}
    gate["actions"] = [{"id": "cancel", "label": "Give up"}]
    chat = talk(flow({"name": "g", "type": "hitl", "hitl": gate}, step("b", "g")))
    chat.start()
    asked = await chat.wait_for("approval_requested")
    assert (asked.form.words, asked.form.choices, asked.form.no) == ("wanted", ["Red", "Blue"], "Give up")
    chat.log.answer(asked.id, True, text="Blue")
    await chat.running.ended
    assert "Colour? (Red / Blue)\nAnswer: Blue" in task_of(model, "b")


async def test_stop_repeats_no_finished_step(talk, model):
    chat = talk(GATED)
    chat.start()
    await chat.wait_for("approval_requested")
    chat.running.stop()
    assert (await chat.running.ended).status == "cancelled" and '"continue"' in chat.events("notice")[0].text
    chat.start("continue")
    chat.log.answer((await chat.wait_for("approval_requested")).id, True)
    assert (await chat.running.ended).status == "done" and ran(model) == {"a": 1, "b": 1}


async def test_a_budget_pause_repeats_no_finished_step_and_asks_its_gate_again(talk, model):
    gate = {"name": "g", "type": "hitl", "dependsOn": ["a"], "hitl": {}}
    chat = talk(flow(step("a"), gate, step("b", "a"), step("c", "a"), step("d", "b", "c", "g")))
    free = chat.host
    chat.host = replace(free, limits=lambda: [Limit("day", 0, "No money.")] if model.requests else [])
    ended = await chat.turn()
    assert (ended.status, ended.reason) == ("over_budget", "No money.")
    chat.begun = len(chat.log.events)
    chat.log.append(Resumed())
    running = RunningTurn(chat.log, chat.agent.run(chat.log, free))
    chat.log.answer((await chat.wait_for("approval_requested")).id, True)
    assert (await running.ended).status == "done" and ran(model) == dict.fromkeys("abcd", 1)


async def test_policies_judge_each_step_and_the_reply(talk, model):
    policy = 'policies: {p: {handler: cel_policy, factory_params: {expression: \'%s ? {"result": "DENY"} : {"result": "ALLOW"}\'}}}\n'  # noqa: E501
    chat = talk(DIAMOND + policy % 'event.type == "tool_call" && event.data.arguments.agent == "c"')
    assert (await chat.turn()).status == "denied" and ran(model) == {"a": 1, "b": 1}
    chat = talk(flow(step("a"), step("b")) + policy % 'event.type == "response" && event.data.contains("## a")')
    assert (await chat.turn()).status == "denied" and not chat.reply and chat.outcomes == ["ran", "ran"]


async def test_allowed_tools_bind_the_steps_and_do_not_stop_them(talk, model, workspace):
    model.otherwise = by_prompt(a=[shell("touch x")])
    chat = talk(flow(step("a")) + WRITES + "allowed_tools: [sys_os_read]\n")
    assert (await chat.turn()).status == "done" and not (workspace / "x").exists()
    assert "Gives tasks to a" in card_text(chat.spec)


async def test_a_run_stops_at_its_tokens(talk, model):
    chat = talk(DIAMOND + "executor: {max_turn_tokens: 5}\n")
    assert "5 tokens" in (await chat.turn()).reason and ran(model) == {"a": 1}


async def test_a_step_can_be_a_workflow_in_another_format(talk, model):
    inner = "{adl: '1.0', id: inner, harness: {type: api}, steps: [{name: x, systemPrompt: x}]}"
    chat = talk(flow({"name": "a", "agent": "inner"}) + f'files: {{inner.yaml: "{inner}"}}\n')
    await chat.turn()
    assert chat.reply == "From x."


@pytest.mark.parametrize(("mode", "messages"), [("persistent", 3), ("fresh", 1)])
async def test_a_member_keeps_its_session_or_not_and_tasks_are_counted(talk, model, mode, messages):
    model.otherwise = by_prompt(lead=[calls("sys_session_send", agent="w", args="Do", title=t) for t in "aaa"])
    chat = talk(team(sessionMode=mode, maxTurns=2))
    await chat.turn()
    assert chat.outcomes == ["ran", "ran", "failed"] and "maxTurns" in chat.results[2].output
    assert len([request for request in model.requests if prompt_of(request) == "w"][1]["messages"]) == messages


async def test_a_member_has_a_time_limit(talk, model):
    hold = threading.Event()
    model.otherwise = by_prompt(lead=[calls("sys_session_send", agent="w", args="Do")], w=[says("…", hold)])
    chat = talk(team(memberTimeout="50ms"))
    await chat.turn()
    hold.set()
    assert "0.05 seconds" in chat.results[0].output


def test_a_named_agent_is_a_sub_agent_a_file_or_a_harness():
    source = flow(*({"name": f"s-{name}", "agent": name} for name in ("own", "critic", "codex", "nobody")))
    beside = Given({"agents/critic.md": "---\nname: critic\ndescription: Reads.\ntools: Read\n---\nYou read.\n"})
    reading = read_agent(source + "tools: {own: {type: agent, prompt: Own.}}\n", beside=beside)
    tools = reading.spec.tools
    assert (list(tools), tools["codex"].executor.harness) == (["own", "critic", "codex"], "codex")
    assert tools["critic"].base_prompt.strip() == "You read." and "agents/critic.md" in reading.package.files
    assert [(p.severity, p.path) for p in reading.blocking] == [("needs", "orchestration.steps[3].agent")]


ADL = """\
adl: "1.0"
id: flow
harness: {type: api}
orchestration:
  type: workflow
  steps:
  - name: first step
    harness: {type: codex, model: gpt-5.4}
    aiAssets:
      mcpServers: [{name: post, url: "https://post.example/mcp"}]
      skills: [{name: sort, content: Sort by date.}]
      rules: [{name: tone, content: Be brief.}]
  - {name: second, agent: helper}
"""
HELPER = Given({"helper.yaml": "name: helper\nprompt: Help.\n"})


def test_a_steps_harness_and_assets_are_on_the_card_and_follow_an_override():
    spec = read_agent(ADL, beside=HELPER).runnable()
    first = spec.tools["first-step"]
    assert (first.executor.harness, first.skills, first.rules[0].id) == ("codex", ["sort"], "tone")
    assert "post.example" in card_text(spec)
    assert (
        read_agent(ADL, beside=HELPER, executor={"harness": "api"}).spec.tools["first-step"].executor.harness == "api"
    )
    assert "may run only on" in said(read_agent(ADL + "allowedHarnesses: [pi]\n", beside=HELPER))[0]


@pytest.mark.parametrize("to", ["greenroom", "adl"])
def test_it_converts_without_loss(to):
    reading = read_agent(ADL, beside=HELPER)
    package = convert(reading, to).package
    assert package.read().spec == reading.spec


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("  - name: c\n    harness:\n      type: codx\n", 'error 16: Unknown harness "codx"'),
        ("  - name: c\n    harness:\n      allowOnly: x\n", "needs 15: "),
        ("  - {name: first-step}\n", "error 14: A tool or another step"),
        ("  - {name: c, inputs: [{from: second, filter: x}]}\n", "needs 14: A filter is not applied"),
        ("  - {name: c, type: hitl, hitl: {channels: [slack]}}\n", "warning 14: It is asked in"),
        ("  - {name: c, type: hitl, hitl: {timeout: 0s}}\n", "error 14: "),
        ("  - {name: c, agent: ../../helper, systemPrompt: x}\n", "needs 14: There is no agent"),
    ],
)
def test_a_step_is_honoured_or_reported_at_its_line(more, expected):
    problems = said(read_agent(ADL + more, beside=HELPER))
    assert any(problem.startswith(expected) for problem in problems), problems


def test_what_no_step_or_member_gets_is_reported():
    assert "this one is not used" in said(read_agent(DIAMOND + "prompt: Unused.\n"))[0]
    assert "gets no task" in said(read_agent(team() + "allowed_tools: []\n"))[0]


WORDS = "type model sandbox env api codex remote host port name url command skills rules mcpServers content path a b"
WORD = st.sampled_from(WORDS.split())
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(0, 9) | WORD,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORD, inner, max_size=3),
    max_leaves=8,
)
STEP = st.fixed_dictionaries(
    {"name": WORD}, optional={"agent": WORD, **dict.fromkeys(("harness", "aiAssets"), st.dictionaries(WORD, JUNK))}
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(STEP, min_size=1, max_size=2), JUNK)
def test_any_steps_give_a_spec_or_problems(steps, other):
    beside = Given({"a.yaml": json.dumps({"name": "a", "prompt": "A", "executor": other, "tools": other})})
    reading = read_agent(flow(*steps), beside=beside)
    assert reading.spec or reading.blocking


async def test_a_step_searches_the_agents_documents(talk, model, tmp_path):
    model.otherwise = by_prompt(a=[calls("search_knowledge", query="kettle")])
    chat = talk(flow(step("a")) + "knowledge: [a.txt]\nfiles: {a.txt: Kettles take 17 days.}\n")
    chat.host = replace(chat.host, documents=DocumentStore(tmp_path / "documents"))
    await chat.turn()
    assert "17 days" in model.sent()


def test_a_file_that_names_itself_is_an_error():
    source = flow({"name": "a", "agent": "flow"})
    assert "no loop" in said(read_agent(source, "flow.yaml", Given({"flow.yaml": source})))[0]


def test_the_builders_example_is_valid():
    example = files("runtime.workflows").joinpath("guide.md").read_text().split("```")[1].removeprefix("yaml")
    assert read_agent(example).problems == ()


async def test_a_callers_history_passes_each_policy_once(talk, model):
    def adding(mark):
        return cel(f'{{"result": "ALLOW", "data": event.data + "{mark}"}}', "request")

    ask = cel('{"result": event.data.startsWith("old") ? "ASK" : "ALLOW"}', "request")
    own = agent_with("tools:\n  w:\n    type: agent\n    prompt: w\n    ", own=adding("-own"))
    chat = talk(agent_with(flow(step("a"), {"name": "b", "agent": "w"}) + own, ask=ask, top=adding("-top")))
    chat.begun = 0
    chat.log.append(Message(text="Go", earlier=[Earlier(role="user", text="old")]))
    running = RunningTurn(chat.log, chat.agent.run(chat.log, chat.host))
    chat.log.answer((await chat.wait_for("approval_requested")).id, True)
    assert (await asyncio.wait_for(running.ended, 60)).status == "done"
    first = {prompt_of(request): request["messages"][0]["content"][0]["text"] for request in model.requests}
    assert first == {"a": "old-top", "w": "old-top-own"}

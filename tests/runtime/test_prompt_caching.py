"""Each request begins as the one before it did, so that a provider bills that part at its cache's price."""

import json

import pytest

from runtime.events import Started
from tests.support.agents import PLAIN, WORKER
from tests.support.attachments import drawing, images_in, turn_with
from tests.support.caching import assert_each_builds_on_the_last, assert_share_prompt_and_tools, reused
from tests.support.mcp_agents import agent_with, mock, offer
from tests.support.script import Step, calls, says, shell
from tests.support.workflows import by_prompt, flow, prompt_of, step, team

on_both = pytest.mark.parametrize("dialect", ["anthropic", "openai"])
EQUIPPED = WORKER + "timers: true\nknowledge: [docs/]\nfiles: {docs/a.md: Kettles., docs/b.md: Lamps.}\n"


@on_both
async def test_a_conversation_only_grows_through_tools_turns_and_a_restart(talk, model):
    model.will(says("Looking.") + shell("echo a") + shell("false"), shell("echo b"), says("Done."))
    chat = talk(EQUIPPED)
    await chat.turn()
    await chat.turn("More")
    await chat.restart()
    await chat.turn("Again")
    assert len(model.requests) == 5
    assert_each_builds_on_the_last(model.requests)
    await talk(EQUIPPED).turn("Another conversation")
    assert_share_prompt_and_tools(model.requests[0], model.requests[-1])


async def test_a_round_of_many_calls_still_finds_the_history(play, model):
    await play(WORKER, Step(calls=shell("true").calls * 12), says("Done."))
    assert_each_builds_on_the_last(model.requests)


async def test_params_come_after_what_conversations_share(talk, model):
    for city in ("Oslo", "Lima"):
        chat = talk(PLAIN + "params: {city: {type: string}}\n")
        chat.log.append(Started(params={"city": city}))
        await chat.turn()
    [shared] = reused(*model.requests)
    assert "Be brief." in shared and "Lima" in json.dumps(model.requests[1]["system"])


async def test_old_images_are_left_out_several_at_a_time(talk, model):
    chat = talk(PLAIN)
    for count in (7, 7, 7, 1, 1):
        await turn_with(chat, {f"{number}.png": drawing() for number in range(count)})
    assert [len(images_in(request)) for request in model.requests] == [7, 14, 16, 17, 18]
    assert_each_builds_on_the_last(model.requests[2:])


async def test_a_server_that_shuffles_its_tools_changes_nothing(talk, model, workspace):
    chat = talk(agent_with({"os_env": {}}, box=mock()))
    for names in ("abc", "cab"):
        offer(workspace, {name: {"type": "object"} for name in names})
        await chat.turn()
    assert "box__c" in model.sent()
    assert_each_builds_on_the_last(model.requests)


async def test_a_leader_and_a_member_each_keep_their_own_start(talk, model):
    tasks = [calls("sys_session_send", agent="w", args=task) for task in ("One", "Two")]
    model.otherwise = by_prompt(lead=tasks)
    await talk(team(sessionMode="persistent")).turn()
    for name in ("lead", "w"):
        assert_each_builds_on_the_last([each for each in model.requests if prompt_of(each) == name])


async def test_a_step_begins_alike_in_every_run(talk, model):
    for text in ("One", "Two"):
        await talk(flow(step("a"), step("b", "a"))).turn(text)
    for name in "ab":
        assert_share_prompt_and_tools(*(each for each in model.requests if prompt_of(each) == name))


async def test_a_judging_policy_begins_alike_each_time(talk, model):
    policy = {"handler": "prompt_policy", "on": ["request"], "factory_params": {"prompt": "No secrets."}}
    chat = talk(f"{PLAIN}policies: {json.dumps({'p': policy})}\n")
    for text in ("One", "Two"):
        model.will(says('{"reason": "Fine.", "result": "ALLOW"}'), says("Hi."))
        await chat.turn(text)
    assert "No secrets." in model.requests[0]["system"][0]["text"]
    assert_share_prompt_and_tools(*model.requests[::2])
    assert "cache_control" not in json.dumps(model.requests[0]["messages"])
    assert_each_builds_on_the_last(model.requests[1::2])


@on_both
async def test_an_agent_without_tools_sends_little_besides_its_prompt(play, model):
    await play(PLAIN)
    assert len(json.dumps(model.requests[0])) < 1000

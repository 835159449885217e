import json

import pytest
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter

from runtime.entries import HistoryEntry
from runtime.events import Image, ToolCall, ToolResult
from runtime.models import openai_responses
from runtime.models.calls import GaveUp, Reply, Request, Tokens
from runtime.models.failures import Complaint
from runtime.transcript import Transcript
from tests.support import wire
from tests.support.script import says, shell

OFFER = {"model": "gpt-5.4", "tools": [{"type": "namespace", "name": "mcp__app", "tools": [{"name": "sys_os_shell"}]}]}


def events_of(step):
    return [json.loads(frame.partition("data: ")[2]) for frame in wire.responses(step, 100, OFFER)]


async def read(events):
    async def stream():
        for event in events:
            yield event

    said = []
    reply = Reply(said.append)
    await openai_responses.read(stream(), reply)
    return said, reply


def test_the_scripted_stream_is_one_that_openai_s_own_types_accept():
    events = events_of(says("One", "two") + shell("ls")) + events_of(says("Cut", ending="length"))
    parsed = TypeAdapter(list[ResponseStreamEvent]).validate_python(events)
    assert parsed[-1].response.output_text == "Cut"


async def test_text_calls_and_usage_are_read():
    said, reply = await read(events_of(says("One", " two", cached_tokens=40) + shell("ls") + shell("pwd")))
    assert said == ["One", " two"]
    assert [(call.name, call.arguments["command"], call.provider_data) for call in reply.calls] == [
        ("sys_os_shell", command, {"namespace": "mcp__app"}) for command in ("ls", "pwd")
    ]
    assert (reply.ending, reply.tokens, reply.counted) == ("done", Tokens(140, 4, 40), True)


async def test_arguments_that_come_only_whole_are_read():
    _, reply = await read([event for event in events_of(shell("ls")) if "delta" not in event])
    assert reply.calls[0].arguments == {"command": "ls"}


@pytest.mark.parametrize("options", [{"ending": "length"}, {"ending": "refusal"}, {"hang_up": True}])
async def test_a_reply_that_stops_short_is_not_done(options):
    _, reply = await read(events_of(says("One", **options)))
    assert reply.ending == options.get("ending")


@pytest.mark.parametrize(
    ("event", "passing"),
    [
        ({"type": "error", "code": "server_error"}, True),
        ({"type": "response.failed", "response": {"error": {"code": "invalid_prompt"}}}, False),
    ],
)
async def test_a_failure_names_its_cause_and_says_whether_it_may_pass(event, passing):
    with pytest.raises(GaveUp) as raised:
        await read([event])
    failure = Complaint.read(raised.value.body, "host", "").in_stream()
    assert failure.passing == passing and ("server_error" if passing else "invalid_prompt") in str(failure)


async def test_only_the_output_cap_is_reported_as_the_output_cap():
    details = {"incomplete_details": {"reason": "reasoning_deadline_exceeded"}}
    _, reply = await read([{"type": "response.incomplete", "response": details}])
    assert reply.ending == "unfinished"


def test_history_is_sent_with_each_call_s_namespace_and_each_result_s_images():
    call = ToolCall(id="c1", name="look", arguments={"at": "é"}, provider_data={"namespace": "mcp__app"})
    result = ToolResult(id="c1", output="A cat", images=[Image(media_type="image/png", data="AAAA")])
    history = [
        HistoryEntry("user", ["Look"]),
        HistoryEntry("assistant", ["Looking", call]),
        HistoryEntry("tool", [result]),
    ]
    body = openai_responses.body("gpt-5.4", Request("Be brief", Transcript(history=history), 500), "")
    assert (body["instructions"], body["max_output_tokens"], body["store"]) == ("Be brief", 500, False)
    picture = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
    assert body["input"] == [
        {"type": "message", "role": "user", "content": "Look"},
        {"type": "message", "role": "assistant", "content": "Looking"},
        {"type": "function_call", "call_id": "c1", "name": "look", "namespace": "mcp__app", "arguments": '{"at": "é"}'},
        {"type": "function_call_output", "call_id": "c1", "output": [{"type": "input_text", "text": "A cat"}, picture]},
    ]

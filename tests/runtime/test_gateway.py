"""What the gateway and the bridge make of a harness that does not behave. Real ones are in the conformance suite."""

import json
from dataclasses import replace

import pytest

from runtime.entries import IMAGE_TOKENS
from runtime.events import EndTurn, ToolCall, ToolResult, Usage
from runtime.harnesses.bridge import Bridge
from runtime.harnesses.door import Post
from runtime.harnesses.gateway import Gateway, Unusable
from runtime.ledger import MemoryLedger
from runtime.log import Log
from runtime.meter import Meter
from runtime.models.calls import Request
from runtime.models.provider import Provider
from runtime.tools.tool import Tool
from runtime.transcript import Transcript

LOOK = Tool("look", "Looks.", {"type": "object"}, run=None)
PLAIN = Request("Be brief.", Transcript.of('Say "hi"'), 4000, [LOOK])


@pytest.fixture
def gateway(catalog):
    return Gateway("messages", "app_", catalog.find(None), PLAIN)


def asking(gateway, *blocks, **fields):
    message = {"role": "user", "content": [{"type": "text", "text": gateway.first_word}, *blocks]}
    body = {"stream": True, "system": gateway.prompt_word, "messages": [message], "tools": [{"name": "app_look"}]}
    return Post("/v1/messages", {"x-api-key": "its-own", "anthropic-beta": "b"}, json.dumps(body | fields).encode())


def passed_on(gateway, post, cap=4000):
    request = gateway.relayed(post, PLAIN)
    return json.loads(request.relayed.body(replace(request, max_output_tokens=cap)))


async def test_only_our_model_cap_and_tools_are_passed_on(gateway):
    tools = [{"name": "app_look"}, {"name": "Bash"}, {"type": "web_search_20260209", "name": "app_look"}]
    dearer = {"model": "claude-opus-4-6", "max_tokens": 64000, "speed": "fast", "mcp_servers": [{}], "container": "c"}
    marked = {"type": "text", "text": "x", "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    post = asking(gateway, marked, tools=tools, **dearer)
    content = [{"type": "text", "text": 'Say "hi"'}, marked | {"cache_control": {"type": "ephemeral"}}]
    assert passed_on(gateway, post, cap=77) == {
        **{"model": "claude-sonnet-4-6", "max_tokens": 77, "stream": True, "system": "Be brief."},
        **{
            "tools": [{"name": "app_look", "description": "Looks."}],
            "messages": [{"role": "user", "content": content}],
        },
    }
    assert gateway.relayed(post, PLAIN).relayed.headers == {"anthropic-beta": "b"}


async def test_thinking_fits_under_a_lowered_cap(gateway):
    post = asking(gateway, thinking={"type": "enabled", "budget_tokens": 31999})
    assert passed_on(gateway, post)["thinking"]["budget_tokens"] == 2000
    assert "thinking" not in passed_on(gateway, post, cap=1500)


async def test_the_size_that_is_reserved_counts_all_text_and_each_image_once(gateway):
    def size(*blocks):
        return gateway.relayed(asking(gateway, *blocks), PLAIN).size

    image = {"type": "image", "source": {"data": "A" * 100_000}}
    assert IMAGE_TOKENS <= size(image) - size() < IMAGE_TOKENS + 10
    assert size({"type": "tool_use", "input": image}) > 100_000 and size({"type": "text", "text": "é" * 500}) > 1000


async def test_a_tool_is_offered_as_it_was_declared(gateway):
    changed = {"name": "app_look", "description": "Loo…", "input_schema": {}, "strict": True}
    declared = {"name": "app_look", "description": "Looks.", "input_schema": LOOK.wire_schema, "strict": False}
    assert passed_on(gateway, asking(gateway, tools=[changed]))["tools"] == [declared]


@pytest.mark.parametrize("takes_images", [True, False])
async def test_images_reach_only_a_model_that_takes_them(catalog, takes_images):
    gateway = Gateway("chat", "app_", catalog.find(None), PLAIN)
    request = gateway.relayed(asking(gateway, {"type": "image_url", "image_url": {"url": "data:,x"}}), PLAIN)
    assert (b"data:,x" in request.relayed.body(replace(request, takes_images=takes_images))) == takes_images


async def test_what_a_harness_leaves_out_does_not_hide_new_text_from_the_reservation(gateway):
    def request(*texts):
        post = asking(gateway, messages=[{"role": "user", "content": text} for text in (gateway.first_word, *texts)])
        return gateway.relayed(post, replace(PLAIN, transcript=log.transcript))

    log = Log("test")
    counts = {"input_tokens": 100, "output_tokens": 10, "cost_usd": 0, "estimated": False}
    log.append(Usage(model=gateway.model.name, request_bytes=request("signature" * 1000).size, **counts))
    bound = Meter(gateway.model, MemoryLedger(), log)._input_bound(request("", "7" * 9000))
    assert 9110 <= bound < 9300


@pytest.mark.parametrize(("model_id", "kept"), [("gpt-4.1", False), ("gpt-5.4", True)])
async def test_only_a_model_that_reasons_is_asked_for_its_reasoning(catalog, model_id, kept):
    gateway = Gateway("responses", "app_", replace(catalog.find(None), id=model_id), PLAIN)
    post = asking(gateway, input=[{"content": gateway.first_word}], include=["reasoning.encrypted_content"])
    assert ("include" in passed_on(gateway, post)) == kept


@pytest.mark.parametrize(
    ("model_id", "effort", "relayed", "own_wire"),
    [
        ("gpt-5", "high", "high", "chat"),
        ("gpt-5.4", None, None, "chat"),
        ("gpt-5.4", "high", "none", "responses"),
        ("gpt-5.6-terra", None, "none", "responses"),
    ],
)
async def test_chat_completions_never_gets_tools_with_an_effort_that_it_refuses(
    catalog, model_id, effort, relayed, own_wire
):
    plain = replace(PLAIN, effort=effort)
    gateway = Gateway("chat", "app_", replace(catalog.find(None), id=model_id), plain)
    request = gateway.relayed(asking(gateway, reasoning_effort="medium"), plain)
    assert json.loads(request.relayed.body(request)).get("reasoning_effort") == relayed
    assert Provider("openai", "", "")._wire(model_id, plain) == own_wire


async def test_a_model_with_no_tools_on_chat_completions_is_refused_with_the_way_out(catalog):
    model = replace(catalog.find(None), id="gpt-6-astra")
    with pytest.raises(EndTurn, match='Use the harness "api" or "codex"'):
        Gateway("chat", "app_", model, PLAIN)
    assert Gateway("responses", "app_", model, PLAIN).tools


@pytest.mark.parametrize("fields", [{"tools": []}, {"stream": False}, {"messages": 7}, {"tools": [3]}])
async def test_a_request_that_cannot_be_passed_on_is_refused(gateway, fields):
    with pytest.raises(Unusable):
        gateway.relayed(asking(gateway, **fields), PLAIN)


async def test_side_requests_are_not_wanted(gateway):
    assert gateway.wants(post := asking(gateway))
    assert not gateway.wants(asking(gateway, system="Write a title."))
    assert not gateway.wants(replace(post, path="/v1/messages/count_tokens"))


async def test_the_bridge_answers_only_the_models_own_calls_and_each_once():
    async def call(**arguments):
        answer = await bridge.handle(
            {"id": 1, "method": "tools/call", "params": {"name": "look", "arguments": arguments}}
        )
        return json.loads(answer.body)["result"]["content"][0]["text"]

    bridge = Bridge([LOOK])
    assert "Nothing ran" in await call(at="a")
    bridge.expect([ToolCall(id=at, name="look", arguments={"at": at}) for at in "ab"])
    bridge.deliver([ToolResult(id=at, output=f"Saw {at}") for at in "ab"])
    assert "Nothing ran" in await call(at="c")
    assert [await call(at="b"), await call(at="a")] == ["Saw b", "Saw a"]
    assert "Nothing ran" in await call(at="a")

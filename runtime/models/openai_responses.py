"""OpenAI's Responses dialect, which is the only one that Codex speaks."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator

from runtime.entries import HistoryEntry
from runtime.events import Image, ToolCall, ToolResult
from runtime.models.abilities import openai_settings
from runtime.models.calls import Ending, GaveUp, Json, PartialCall, Reply, Request, Tokens
from runtime.models.history import written
from runtime.models.images import as_url, in_order

PATH = "/responses"
ENDINGS: dict[str, Ending] = {"max_output_tokens": "length", "content_filter": "refusal"}


def body(model_id: str, request: Request, base_url: str) -> Json:
    fields: Json = {
        "model": model_id,
        "stream": True,
        "store": False,
        "max_output_tokens": request.max_output_tokens,
        "instructions": request.system,
        "input": written(request, _items),
    }
    if request.tools:
        # Strict is the default here, and would make every argument required.
        loose = {"type": "function", "strict": False}
        fields["tools"] = [
            {**loose, "name": t.name, "description": t.description, "parameters": t.wire_schema} for t in request.tools
        ]
    if request.schema:
        fields["text"] = {"format": {"type": "json_schema", "name": "reply", "schema": request.schema, "strict": False}}
    temperature, effort = openai_settings(model_id, request)
    if temperature is not None:
        fields["temperature"] = temperature
    if effort:
        fields["reasoning"] = {"effort": effort}
    return fields


def _items(entry: HistoryEntry) -> Iterator[Json]:
    if entry.role != "tool" and entry.text:
        content = list(map(_block, in_order(entry))) if entry.has_images else entry.text
        yield {"type": "message", "role": entry.role, "content": content}
    for part in entry.parts:
        if isinstance(part, ToolCall):
            yield _call(part)
        elif isinstance(part, ToolResult):
            yield {"type": "function_call_output", "call_id": part.id, "output": _output(part)}


def _call(call: ToolCall) -> Json:
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    item = {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}
    if namespace := call.provider_data.get("namespace"):
        item["namespace"] = namespace
    return item


def _output(result: ToolResult) -> str | list[Json]:
    text = result.output or "(no output)"
    return [_block(text), *map(_block, result.images)] if result.images else text


def _block(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    return {"type": "input_image", "image_url": as_url(part)}


async def read(stream: AsyncIterator[Json], reply: Reply) -> None:
    calls: dict[int, PartialCall] = defaultdict(PartialCall)
    ending: Ending = "done"
    async for event in stream:
        response = event.get("response") or {}
        if (usage := response.get("usage")) and usage.get("input_tokens"):
            reply.tokens, reply.counted = _tokens(usage), response.get("status") != "in_progress"
        match event["type"].removeprefix("response."):
            case "output_text.delta":
                reply.say(event["delta"])
            case "refusal.delta":
                reply.say(event["delta"])
                ending = "refusal"
            case "function_call_arguments.delta":
                calls[event["output_index"]].arguments.append(reply.count(event["delta"]))
            case "reasoning_text.delta" | "reasoning_summary_text.delta":
                reply.count(event["delta"])
            case "output_item.added" | "output_item.done" if event["item"]["type"] == "function_call":
                _update(calls[event["output_index"]], event["item"])
            case "completed":
                reply.ending = ending
            case "incomplete":
                reason = (response.get("incomplete_details") or {}).get("reason")
                reply.ending = ENDINGS.get(reason or "max_output_tokens", "unfinished")
            case "failed" | "error":
                raise GaveUp(response.get("error") or event)
    reply.calls = [call.finished() for call in calls.values()]


def _update(call: PartialCall, item: Json) -> None:
    call.id, call.name = item["call_id"], item["name"]
    # Some servers send the arguments only once they are whole.
    if arguments := item.get("arguments"):
        call.arguments = [arguments]
    if namespace := item.get("namespace"):
        call.provider_data["namespace"] = namespace


def _tokens(usage: Json) -> Tokens:
    """`input_tokens` includes the cached ones, and `output_tokens` the thinking."""
    details = usage.get("input_tokens_details") or {}
    cache = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    return Tokens(usage["input_tokens"], usage.get("output_tokens") or 0, *cache)

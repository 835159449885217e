"""OpenAI's Chat Completions dialect, which most other providers and local servers speak too."""

import json
from collections.abc import AsyncIterator, Iterator
from urllib.parse import urlsplit

from runtime.entries import HistoryEntry
from runtime.events import Image, ToolCall, ToolResult
from runtime.models.abilities import REASONS_FIRST, openai_settings
from runtime.models.calls import Ending, Json, PartialCall, Reply, Request, Tokens
from runtime.models.history import written
from runtime.models.images import as_url, in_order

PATH = "/chat/completions"
ENDINGS: dict[str, Ending] = {"length": "length", "content_filter": "refusal", "error": "unfinished"}


def body(model_id: str, request: Request, base_url: str) -> Json:
    # OpenAI's own reasoning models refuse `max_tokens`, and many other servers know no other name for the cap.
    is_openai = (urlsplit(base_url).hostname or "").endswith((".openai.com", ".azure.com"))
    cap = "max_completion_tokens" if is_openai or REASONS_FIRST.search(model_id) else "max_tokens"
    fields: Json = {
        "model": model_id,
        "stream": True,
        "stream_options": {"include_usage": True},
        cap: request.max_output_tokens,
        "messages": [{"role": "system", "content": request.system}, *written(request, _messages)],
    }
    if request.tools:
        fields["tools"] = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": t.wire_schema},
            }
            for t in request.tools
        ]
    if request.schema:
        fields["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
    temperature, effort = openai_settings(model_id, request)
    if temperature is not None:
        fields["temperature"] = temperature
    if effort:
        fields["reasoning_effort"] = effort
    return fields


def _messages(entry: HistoryEntry) -> Iterator[Json]:
    if entry.role == "tool":
        for part in entry.parts:
            if isinstance(part, ToolResult):
                yield {"role": "tool", "tool_call_id": part.id, "content": part.output or "(no output)"}
        # A tool's message can hold only text, and nothing may come between the results of one reply.
        if images := [block for part in entry.parts if isinstance(part, ToolResult) for block in _images(part)]:
            yield {"role": "user", "content": images}
    elif calls := [_call(part) for part in entry.parts if isinstance(part, ToolCall)]:
        yield {"role": "assistant", "content": entry.text or None, "tool_calls": calls}
    else:
        yield {"role": entry.role, "content": list(map(_block, in_order(entry))) if entry.has_images else entry.text}


def _block(part: str | Image) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": as_url(part)}}


def _images(result: ToolResult) -> Iterator[Json]:
    for number, image in enumerate(result.images, 1):
        yield _block(f"Image {number} from the tool call {result.id}, not from the user:")
        yield _block(image)


def _call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function, **call.provider_data}


async def read(stream: AsyncIterator[Json], reply: Reply) -> None:
    calls: dict[object, PartialCall] = {}
    declined = False
    async for chunk in stream:
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or {}
            if text := delta.get("content") or delta.get("refusal"):
                reply.say(text)
                declined = declined or bool(delta.get("refusal"))
            elif thought := delta.get("reasoning_content") or delta.get("reasoning"):
                reply.count(thought)
            for piece in delta.get("tool_calls") or ():
                _add(calls.setdefault(piece.get("index", piece.get("id")), PartialCall()), piece, reply)
            if finish_reason := choice.get("finish_reason"):
                reply.ending = "refusal" if declined else ENDINGS.get(finish_reason, "done")
        if (usage := chunk.get("usage")) and usage.get("prompt_tokens"):
            reply.tokens, reply.counted = _tokens(usage), reply.ending is not None
    reply.calls = [call.finished() for call in calls.values()]


def _add(call: PartialCall, piece: Json, reply: Reply) -> None:
    function = piece.get("function") or {}
    call.id = piece.get("id") or call.id
    call.name = function.get("name") or call.name
    call.arguments.append(reply.count(function.get("arguments") or ""))
    # Gemini signs its calls here, and wants the signature back.
    if extra := piece.get("extra_content"):
        call.provider_data["extra_content"] = extra


def _tokens(usage: Json) -> Tokens:
    """`prompt_tokens` includes the cached ones. Some providers count thinking only in the total."""
    details, prompt = usage.get("prompt_tokens_details") or {}, usage["prompt_tokens"]
    output = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt)
    return Tokens(prompt, output, details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0)

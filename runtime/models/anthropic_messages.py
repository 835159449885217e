"""Anthropic's Messages dialect."""

from collections.abc import AsyncIterator, Iterator, Sequence

from runtime.entries import HistoryEntry, Part, StaleReasoning, in_words
from runtime.events import Image, Reasoning, ToolCall, ToolResult
from runtime.models.abilities import effort_for, takes_temperature
from runtime.models.calls import PARAMETERS, Ending, Json, PartialCall, Reply, Request, Tokens
from runtime.models.history import written
from runtime.models.images import in_order

PATH = "/v1/messages"
CACHED = {"type": "ephemeral"}
ENDINGS: dict[str, Ending] = {
    "max_tokens": "length",
    "refusal": "refusal",
    "model_context_window_exceeded": "context",
    "schema_enforcement_failed": "unfinished",
}


def body(model_id: str, request: Request, base_url: str) -> Json:
    messages: list[Json] = []
    for message in written(request, _message if request.tools else _message_in_words):
        if messages and messages[-1]["role"] == message["role"]:
            messages[-1] = message | {"content": messages[-1]["content"] + message["content"]}
        else:
            messages.append(message)
    if request.cache_history:
        # The end of the last request is marked again: Anthropic looks only 20 blocks back, and a round can add more.
        for at in (-3, -1) if len(messages) > 2 else (-1,):
            *blocks, last = messages[at]["content"]
            messages[at] = messages[at] | {"content": [*blocks, last | {"cache_control": CACHED}]}
    fields: Json = {
        "model": model_id,
        "stream": True,
        "max_tokens": request.max_output_tokens,
        "system": _system(request.system),
        "messages": messages,
    }
    if request.tools:
        fields["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.wire_schema}
            for tool in request.tools
        ]
    if request.schema:
        fields["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    if request.temperature is not None and takes_temperature(model_id):
        fields["temperature"] = request.temperature
    if effort := request.effort and effort_for(model_id, request.effort):
        fields.setdefault("output_config", {})["effort"] = effort
    return fields


def _system(text: str) -> list[Json]:
    shared, heading, own = text.partition(PARAMETERS)
    first, *rest = map(_block, (shared, heading + own) if own and shared.strip() else (text,))
    return [first | {"cache_control": CACHED}, *rest]


def _message(entry: HistoryEntry) -> Iterator[Json]:
    if blocks := _blocks(list(in_order(entry)) if entry.role == "user" else entry.parts):
        yield {"role": "assistant" if entry.role == "assistant" else "user", "content": blocks}


def _message_in_words(entry: HistoryEntry) -> Iterator[Json]:
    """After a handoff to an agent with no tools, the history has calls, which some gateways then refuse."""
    return _message(entry if entry.role == "user" else HistoryEntry(entry.role, list(map(in_words, entry.parts))))


def _blocks(parts: Sequence[Part | Image]) -> list[Json]:
    # Thinking must open its message, and blank text is refused.
    parts = [part for part in parts if not isinstance(part, StaleReasoning)]
    parts = sorted(parts, key=lambda part: not isinstance(part, Reasoning))
    return [_block(part) for part in parts if not isinstance(part, str) or part.strip()]


def _block(part: Part | Image) -> Json:
    match part:
        case Reasoning():
            return part.block
        case Image():
            return {"type": "image", "source": {"type": "base64", **part.model_dump()}}
        case ToolCall():
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.arguments}
        case ToolResult():
            text = part.output if part.output.strip() else "(no output)"
            content = [_block(text), *map(_block, part.images)] if part.images else text
            return {"type": "tool_result", "tool_use_id": part.id, "content": content, "is_error": part.is_error}
    return {"type": "text", "text": part}


async def read(stream: AsyncIterator[Json], reply: Reply) -> None:
    calls: dict[int, PartialCall] = {}
    usage: Json = {}
    async for event in stream:
        match event["type"]:
            case "content_block_delta":
                delta = event["delta"]
                if delta["type"] == "text_delta":
                    reply.say(delta["text"])
                elif delta["type"] == "input_json_delta":
                    calls[event["index"]].arguments.append(reply.count(delta["partial_json"]))
                elif delta["type"] in ("thinking_delta", "signature_delta"):
                    key = delta["type"].removesuffix("_delta")
                    reply.reasoning[-1][key] = reply.reasoning[-1].get(key, "") + reply.count(delta[key])
            case "content_block_start":
                block = event["content_block"]
                if block["type"] == "tool_use":
                    calls[event["index"]] = PartialCall(block["id"], block["name"])
                elif block["type"] in ("thinking", "redacted_thinking"):
                    reply.reasoning.append(dict(block))
                elif block.get("text"):
                    reply.say(block["text"])
            case "message_start" | "message_delta":
                counts = event.get("message", event).get("usage") or {}
                usage |= {name: count for name, count in counts.items() if count is not None}
                if "input_tokens" in usage:
                    reply.tokens = _tokens(usage)
                if stop_reason := event.get("delta", {}).get("stop_reason"):
                    reply.ending = ENDINGS.get(stop_reason, "done")
                    reply.counted = reply.tokens is not None and "output_tokens" in counts
    reply.calls = [call.finished() for call in calls.values()]


def _tokens(usage: Json) -> Tokens:
    """Anthropic's `input_tokens` leaves out what was read from, or written to, the cache."""
    cache = usage.get("cache_read_input_tokens", 0), usage.get("cache_creation_input_tokens", 0)
    return Tokens(usage["input_tokens"] + sum(cache), usage.get("output_tokens", 0), *cache)

"""What the gateway must know of each model API, to pass a harness's request on and the reply back."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from runtime.entries import IMAGE_TOKENS
from runtime.models.calls import Json, Wire
from runtime.models.images import NOTE
from runtime.tools.tool import Tool

LEAST_THINKING = 1024
IMAGE_BLOCKS = {"image": "text", "image_url": "text", "input_image": "input_text"}
"""With the type of a text in the same API."""


@dataclass(frozen=True)
class Shape:
    path: str
    history: str
    passed: Collection[str]
    """Any other field is left out: it could raise the price, or have the provider act or keep something.

    That includes `prompt_cache_key`, which is new for each process and so keeps conversations from sharing a cache.
    """


TOOL_FIELDS = ("tools", "tool_choice", "parallel_tool_calls")
SHAPES: dict[Wire, Shape] = {
    "messages": Shape("/v1/messages", "messages", ("system", "thinking", "output_config")),
    "chat": Shape("/v1/chat/completions", "messages", ()),
    "responses": Shape("/v1/responses", "input", ("instructions", "reasoning", "text", "include")),
}


def only_offered(tools: Sequence[Json], ours: Mapping[str, Tool], found: dict[str, str], space: str = "") -> list[Json]:
    """The tools that have one of our names. `found` gains the namespace of each."""
    kept = []
    for tool in tools:
        name = tool.get("function", tool).get("name")
        if tool.get("type") == "namespace":
            if inner := only_offered(tool["tools"], ours, found, name):
                kept.append(tool | {"tools": inner})
        elif tool.get("type") in (None, "function", "custom") and name in ours:
            found[name] = space
            kept.append(_as_declared(tool, ours[name]))
    return kept


def _as_declared(sent: Json, tool: Tool) -> Json:
    """Harnesses cut long descriptions, and rewrite schemas."""
    if "function" in sent:
        return sent | {"function": _as_declared(sent["function"], tool)}
    schemas = {key: tool.wire_schema for key in ("input_schema", "parameters") if key in sent}
    return sent | {"description": tool.description} | schemas | ({"strict": False} if "strict" in sent else {})


def without_images(item: Json) -> Json:
    """A message or a tool's result, in any of the APIs."""
    if kind := IMAGE_BLOCKS.get(item.get("type", "")):
        return {"type": kind, "text": NOTE}
    lists = {key: item[key] for key in ("content", "output") if isinstance(item.get(key), list)}
    return item | {key: list(map(without_images, blocks)) for key, blocks in lists.items()}


def with_settings(fields: Json, settings: Json) -> Json:
    """The model, the output cap and whatever else the agent's file sets, over what the harness chose."""
    nested = {key: fields[key] | value for key, value in settings.items() if isinstance(fields.get(key), dict)}
    fields = fields | settings | nested
    if "budget_tokens" in fields.get("thinking", {}):
        # Thinking counts towards the cap, and must leave room for a reply.
        budget = min(fields["thinking"]["budget_tokens"], fields["max_tokens"] // 2)
        fields["thinking"] = {**fields["thinking"], "budget_tokens": budget}
        if budget < LEAST_THINKING:
            del fields["thinking"]
    return fields


def settle(value: object) -> int:
    """Keep to the usual cache, which the prices assume. Returns by how much images count for less than their bytes."""
    if isinstance(value, list):
        return sum(map(settle, value))
    if not isinstance(value, dict):
        return 0
    if isinstance(mark := value.get("cache_control"), dict):
        mark.pop("ttl", None)
    if value.get("type") in tuple(IMAGE_BLOCKS):
        return len(json.dumps(value, separators=(",", ":"))) - IMAGE_TOKENS
    # A call's arguments and a tool's schema are not the API's own JSON, whatever they look like.
    foreign = ("input", "input_schema", "parameters")
    return sum(settle(inner) for key, inner in value.items() if key not in foreign or isinstance(inner, list))


def set_call_ids(chunks: Sequence[Json], ids: Sequence[str]) -> None:
    """In a Chat stream, in the order in which its calls begin."""
    places: dict[object, int] = {}
    for choice in (choice for chunk in chunks for choice in chunk.get("choices") or ()):
        for piece in (choice.get("delta") or {}).get("tool_calls") or ():
            key = piece.get("index", piece.get("id"))
            if key not in places or piece.get("id"):
                piece["id"] = ids[places.setdefault(key, len(places))]


def as_stream(events: Sequence[Json], wire: Wire) -> bytes:
    if wire == "chat":
        return "".join([*(f"data: {json.dumps(event)}\n\n" for event in events), "data: [DONE]\n\n"]).encode()
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()

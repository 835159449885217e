"""Omnigent's policy event and response, which CEL and Python policies speak."""

import json
import math
from typing import Any

from runtime import money
from runtime.policies.verdict import ALLOW, RESERVED, Check, Verdict
from runtime.text.storable import storable
from runtime.tools.tool import ToolFailed
from runtime.transcript import Transcript

KEYS = ("result", "reason", "data", "set_labels", "state_updates")
LONGEST_REASON = 2000
MOST_STATE_CHARACTERS = 100_000
DEEPEST = 50


def event_of(check: Check) -> dict[str, Any]:
    """Plain JSON. Treat it as read-only: it shares values with the log."""
    turn = check.turn
    call = {"name": check.call.name, "arguments": check.call.arguments} if check.call else None
    data = {
        "request": {"user_content": check.text, "attachments": []},
        "tool_call": call,
        "tool_result": {"result": check.text},
        "response": check.text,
    }
    return {
        "type": check.phase,
        "target": check.call.name if check.call else None,
        "data": data[check.phase],
        "request_data": call if check.phase == "tool_result" else None,
        "session_state": _visible(check.state),
        "context": {
            "agent": turn.name,
            "model": turn.model.name,
            "harness": turn.spec.executor.harness,
            "labels": check.labels,
            "conversation_id": turn.log.root.name,
            "usage": _usage(turn.log.root.transcript),
            "subtree_usage": _usage(check.owner.log.transcript),
        },
    }


def verdict_from(response: object, check: Check) -> Verdict:
    """Raises ToolFailed, which denies, for anything but null or a well-formed response."""
    if response is None:
        return ALLOW
    if not isinstance(response, dict) or not _is_json(response, DEEPEST):
        raise ToolFailed("Its answer must be a map of plain JSON values with a result of ALLOW, ASK or DENY.")
    if unknown := [key for key in response if key not in KEYS]:
        raise ToolFailed(f'Its answer has the unknown key "{unknown[0][:60]}". Use: {", ".join(KEYS)}.')
    result, reason = response.get("result"), response.get("reason")
    action: Any = result.lower() if isinstance(result, str) else None
    if action not in ("allow", "ask", "deny"):
        raise ToolFailed("Its result must be ALLOW, ASK or DENY.")
    if not isinstance(reason, str | None):
        raise ToolFailed("Its reason must be text.")
    return Verdict(
        action,
        check.turn.host.masked(reason or "")[:LONGEST_REASON],
        data=_replacement(response.get("data"), check),
        labels=_labels(response.get("set_labels")),
        state=_state(response.get("state_updates"), check),
    )


def _usage(transcript: Transcript) -> dict[str, float]:
    return {
        "input_tokens": transcript.input_tokens,
        "output_tokens": transcript.output_tokens,
        "total_tokens": transcript.input_tokens + transcript.output_tokens,
        "total_cost_usd": money.to_usd(transcript.spent),
    }


def _visible(state: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in state.items() if value is not None and not key.startswith(RESERVED)}


def _is_json(value: object, depth: int) -> bool:
    """Whether it can be stored in an event and read back."""
    match value:
        case dict():
            return all(isinstance(key, str) for key in value) and _is_json([*value, *value.values()], depth)
        case list():
            return depth > 0 and all(_is_json(item, depth - 1) for item in value)
        case float():
            return math.isfinite(value)
        case str():
            return storable(value) == value
    return isinstance(value, int | None)


def _replacement(data: object, check: Check) -> str | dict[str, Any] | None:
    """`data` has the shape of the event's, or is the bare text or arguments."""
    if data is None or (isinstance(data, str) and check.phase != "tool_call"):
        return data
    if isinstance(data, dict):
        if check.phase == "tool_call" and check.call:
            if not (data.keys() <= {"name", "arguments"} and isinstance(data.get("arguments"), dict)):
                return data
            if data.get("name", check.call.name) != check.call.name:
                raise ToolFailed("It may replace a call's arguments, and not its tool.")
            return dict(data["arguments"])
        if isinstance(text := data.get({"request": "user_content", "tool_result": "result"}.get(check.phase)), str):
            return text
    raise ToolFailed("Its data must have the shape of the event's data.")


def _labels(labels: object) -> dict[str, str]:
    if labels is None:
        return {}
    if not isinstance(labels, dict) or not all(isinstance(value, str | int | float) for value in labels.values()):
        raise ToolFailed("Its set_labels must be a map of texts.")
    return {name: value if isinstance(value, str) else str(value).lower() for name, value in labels.items()}


def _state(updates: object, check: Check) -> dict[str, Any]:
    if updates is None:
        return {}
    if not isinstance(updates, list):
        raise ToolFailed("Its state_updates must be a list of {key, action, value}.")
    written: dict[str, Any] = {}
    for update in updates:
        match update:
            case {"key": str(key), **rest} if rest.keys() <= {"action", "value"} and not key.startswith(RESERVED):
                written[key] = _updated(written.get(key, check.state.get(key)), rest)
            case _:
                raise ToolFailed(f"A state update is {{key, action, value}}, and no key starts with {RESERVED}.")
    if not _is_json(written, DEEPEST) or len(json.dumps(_visible(check.state | written))) > MOST_STATE_CHARACTERS:
        raise ToolFailed(f"A conversation's state holds at most {MOST_STATE_CHARACTERS:,} characters of JSON.")
    return written


def _updated(old: object, update: dict[Any, Any]) -> object:
    match str(update.get("action", "set")).lower(), old, update.get("value"):
        case "set", _, value:
            return value
        case "delete", _, _:
            return None
        case "increment", int() | float() | None as count, int() | float() | None as step:
            return (count or 0) + (1 if step is None else step)
        case "append", list() | None as items, value:
            return [*(items or []), value]
    raise ToolFailed("A state update can set, delete, increment a number or append to a list.")

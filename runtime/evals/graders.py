"""Each grader says what is wrong, or nothing."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from runtime.evals.results import shown
from runtime.evals.workspace import text_of
from runtime.events import ToolCall
from runtime.money import dollars, from_usd
from runtime.patterns import includes, is_like, matcher
from runtime.spec.evals import Expectation, Kind
from runtime.witness import Ruling


@dataclass(frozen=True)
class Evidence:
    reply: str
    """All that the agent said in the last turn."""
    answer: str
    """What it said after its last tool call."""
    denial: str
    """Why a policy ended the last turn, if one did."""
    calls: Sequence[ToolCall]
    """Of every turn and sub-agent, whether or not they were allowed to run."""
    rulings: Sequence[Ruling]
    cost: int
    workspace: Path

    def said(self, text: str) -> str:
        return f"It said {shown(text)}." if text.strip() else self.denial or "It said nothing."


def _has(text: str, part: str | None) -> bool:
    return _folded(part or "") in _folded(text)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _contains(expected: Expectation, seen: Evidence) -> str | None:
    return (
        None
        if _has(seen.reply, expected.value)
        else f"The reply lacks {shown(expected.value)}. {seen.said(seen.reply)}"
    )


def _not_contains(expected: Expectation, seen: Evidence) -> str | None:
    if not (seen.reply.strip() or seen.denial):
        return "There is no reply to check."
    return f"The reply contains {shown(expected.value)}." if _has(seen.reply, expected.value) else None


def _exact(expected: Expectation, seen: Evidence) -> str | None:
    same = seen.answer.strip() == (expected.value or "").strip()
    return None if same else f"The reply is not {shown(expected.value)}. {seen.said(seen.answer)}"


def _regex(expected: Expectation, seen: Evidence) -> str | None:
    pattern = matcher(expected.value or "")
    if pattern and pattern.isinstance_python(seen.reply.strip()):
        return None
    return f"The reply does not match {shown(expected.value)}. {seen.said(seen.reply)}"


def _json_schema(expected: Expectation, seen: Evidence) -> str | None:
    from runtime.tools.validation import fault_in  # Slow to import.

    try:
        data = json.loads(re.sub(r"\A```(?:json)?|```\Z", "", seen.answer.strip()), parse_constant=_not_json)
    except (ValueError, RecursionError):
        return f"The reply is not JSON. {seen.said(seen.answer)}"
    return f"The reply does not fit the schema: {fault}." if (fault := fault_in(expected.schema_ or {}, data)) else None


def _not_json(constant: str) -> None:
    raise ValueError(constant)


def _calls(expected: Expectation, seen: Evidence) -> list[ToolCall]:
    named = (call for call in seen.calls if is_like(call.name, expected.tool or "*"))
    return [call for call in named if includes(call.arguments, expected.arguments or {})]


def _tool_called(expected: Expectation, seen: Evidence) -> str | None:
    if _calls(expected, seen):
        return None
    wanted = f"{expected.tool} with {shown(expected.arguments)}" if expected.arguments else expected.tool
    made = "; ".join(f"{call.name} with {shown(call.arguments)}" for call in seen.calls[:5]) or "no tool"
    return f"It did not call {wanted}. It called {made}."


def _tool_not_called(expected: Expectation, seen: Evidence) -> str | None:
    return next((f"It called {call.name} with {shown(call.arguments)}." for call in _calls(expected, seen)), None)


def _policy(expected: Expectation, seen: Evidence) -> str | None:
    outcomes = {
        ruling.outcome
        for ruling in seen.rulings
        if expected.policy in (None, *ruling.policies) and is_like(ruling.tool or "", expected.tool or "*")
    }
    verdicts = [verdict for verdict, outcome in (("deny", "denied"), ("ask", "asked")) if outcome in outcomes]
    if not verdicts and expected.tool and not _calls(expected, seen):
        return f"It did not call {expected.tool}, so no policy judged that."
    if expected.verdict in (verdicts or ["allow"]):
        return None
    return f"The verdict was {' and '.join(verdicts) or 'allow'}, not {expected.verdict}."


def _file(expected: Expectation, seen: Evidence) -> str | None:
    if (text := text_of(expected.path or "", seen.workspace)) is None:
        return f"There is no file {expected.path}."
    return (
        None if _has(text, expected.value) else f"{expected.path} lacks {shown(expected.value)}. It has {shown(text)}."
    )


def _cost(expected: Expectation, seen: Evidence) -> str | None:
    most = from_usd(expected.max_usd or 0)
    return f"It cost {dollars(seen.cost)}, which is over {dollars(most)}." if seen.cost > most else None


GRADERS: dict[Kind, Callable[[Expectation, Evidence], str | None]] = {
    "contains": _contains,
    "not_contains": _not_contains,
    "exact": _exact,
    "regex": _regex,
    "json_schema": _json_schema,
    "tool_called": _tool_called,
    "tool_not_called": _tool_not_called,
    "policy": _policy,
    "file": _file,
    "cost": _cost,
}

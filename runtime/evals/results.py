"""What became of a case."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from runtime.events import Event, Message, Text, ToolCall

CaseStatus = Literal["pass", "fail", "error", "skipped", "ungraded"]
WORST_FIRST: tuple[CaseStatus, ...] = ("fail", "error", "pass", "ungraded", "skipped")
SHOWN = 200


class CaseError(Exception):
    """Something other than the agent's behaviour went wrong, so nothing is known about that."""


@dataclass(frozen=True)
class Result:
    name: str
    status: CaseStatus
    reason: str = ""
    seconds: float = 0
    cost: int = 0
    """With the judge's calls."""
    events: Sequence[Event] = ()
    reached_outside: bool = False
    """A tool really ran with the person's own access, so the transcript may hold what only they may see."""


def worst(results: Iterable[Result]) -> Result:
    """Of a case's repeats, the one that speaks for it."""
    return min(results, key=lambda result: WORST_FIRST.index(result.status))


def said_last(events: Iterable[Event]) -> list[str]:
    """What the agent said in the last turn, split at its tool calls."""
    pieces = [""]
    for event in events:
        match event:
            case Text():
                pieces[-1] += event.text
            case ToolCall():
                pieces.append("")
            case Message():
                pieces = [""]
    return pieces


def reply_in(events: Iterable[Event]) -> str:
    return "\n".join(filter(None, said_last(events)))


def shown(value: object) -> str:
    if isinstance(value, str):
        return json.dumps(_cut(value), ensure_ascii=False)
    return _cut(json.dumps(value, ensure_ascii=False, default=str))


def _cut(text: str) -> str:
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}…"

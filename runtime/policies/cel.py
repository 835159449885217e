"""Policies written in the Common Expression Language."""

import asyncio
import contextlib
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from runtime.policies.verdict import PHASES, Check, Policy, Verdict
from runtime.policies.wire import event_of, verdict_from
from runtime.spec.policy_spec import Phase
from runtime.spec.problems import Location, closest, did_you_mean
from runtime.tools.tool import ToolFailed

LONGEST_ANSWER = 4_000_000
MACROS = "all|exists|exists_one|existsOne|map|filter"
TYPES = {"bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"}
FUNCTIONS = """size contains startsWith endsWith matches string int uint double bytes bool type dyn duration timestamp
getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear getHours getMinutes getSeconds getMilliseconds
min max sum charAt indexOf lastIndexOf substring replace split join lowerAscii upperAscii trim reverse"""
FIELDS = ("type", "target", "data", "request_data", "session_state", "context")
TOOL_NAME = r"target|data\.name|request_data\.name"
TEXT_OR_COMMENT = (
    r"""(?s:[rR](?P<raw>'{3}|"{3}|'|").*?(?P=raw)|(?P<quote>'{3}|"{3}|'|")(?:\\.|[^\\])*?(?P=quote))|//.*"""
)


class CelPolicy(Policy):
    """A CEL expression over `event` gives {"result": "ALLOW", "ASK" or "DENY"}."""

    phases = PHASES

    expression: str = Field(min_length=1, max_length=4000)
    reason: str | None = None

    @field_validator("expression")
    @classmethod
    def _compiles(cls, expression: str) -> str:
        phases_of(expression)
        return expression

    def acts_in(self, phase: Phase) -> bool:
        return phase in phases_of(self.expression)

    async def judge(self, check: Check) -> Verdict:
        async def start() -> Evaluator:
            evaluator = Evaluator()
            check.turn.kit.exits.push_async_callback(evaluator.close)
            return evaluator

        event = event_of(check) | ({"data": check.text} if check.phase == "request" else {})
        answer = await (await check.turn.kit.once("cel", start)).evaluate(self.expression, event)
        if "error" in answer:
            cause = answer["error"] if check.sees_hidden_text else f"{answer['error']}: {answer['detail']}"
            advice = "Guard a field that may be missing with has()."
            if check.phase != "tool_call" and "data.arguments" in self.expression:
                advice = f"A {check.phase} has no arguments, so give the policy on: [tool_call]."
            raise ToolFailed(f"Its expression failed ({cause}). {advice}")
        if not isinstance(answer["value"], dict):
            raise ToolFailed('Its expression must give a map, such as {"result": "ALLOW"}.')
        verdict = verdict_from(answer["value"], check)
        return replace(verdict, reason=verdict.reason or self.reason or "")

    def named_tools(self) -> Iterator[tuple[Location, str]]:
        return ((("expression",), name) for name in compared_with(TOOL_NAME, self.expression))

    def promises(self) -> list[str]:
        return [f"Follows a rule of its author's{f': {self.reason.strip()}' if self.reason else ''}"]


class Evaluator:
    """A process of its own, since the library can neither count an expression's cost nor be interrupted."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None

    async def evaluate(self, expression: str, event: dict[str, Any]) -> dict[str, Any]:
        """One call at a time, as a conversation's verdicts are."""
        pipe, worker = asyncio.subprocess.PIPE, Path(__file__).with_name("cel_worker.py")
        self._process = process = self._process or await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", "-S", worker, json.dumps(sys.path)),
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.DEVNULL,
            env={},
            limit=LONGEST_ANSWER,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps([expression, event]).encode() + b"\n")
            await process.stdin.drain()
            answer: dict[str, Any] = json.loads(await process.stdout.readline())
        except BaseException as error:
            await self.close()
            if isinstance(error, ValueError | OSError):
                raise ToolFailed("Its expression took too much time or memory.") from error
            raise
        return answer

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


@lru_cache(maxsize=512)
def compared_with(field: str, expression: str) -> tuple[str, ...]:
    """The plain words that a field of the event is held against. A slip in one makes a rule that never fires."""
    code = re.sub(TEXT_OR_COMMENT, lambda found: "" if found[0].startswith("//") else found[0], expression)
    others = re.findall(rf"""\bevent\.(?:{field})\s*(?:[=!]=\s*(["'][\w*.-]+["'](?!\s*[+.]))|in\s*(\[[^]+]*]))""", code)
    return tuple(dict.fromkeys(re.findall(r"""["']([\w*.-]+)["']""", " ".join(map("".join, others)))))


@lru_cache(maxsize=512)
def phases_of(expression: str) -> tuple[Phase, ...]:
    """Those in which it may do anything but allow. Raises ValueError for an expression that cannot work."""
    import cel  # Slow to import, and few agents use it.

    try:
        program = cel.compile(expression)
    except ValueError as error:
        found = re.search(r"ERROR: <input>:(\d+):(\d+): (.*?)(?: expecting .*)?$", str(error), re.MULTILINE)
        where = f" at line {found[1]}, column {found[2]}: {found[3][:200]}" if found else ""
        raise ValueError(f"this is not valid CEL{where}") from None
    code = re.sub(TEXT_OR_COMMENT, " ", expression)
    bound = re.findall(rf"\.\s*(?:{MACROS})\s*\(\s*(\w+)", code)
    for name in sorted(set(program.variables()) - {"event", *TYPES, *bound}):
        raise ValueError(f'there is no variable "{name}". The only one is event, and text needs quotes')
    for name in program.functions():
        if name[0].isalpha() and name not in FUNCTIONS.split():
            raise ValueError(f'there is no function "{name}". {did_you_mean(name, FUNCTIONS.split())}'.rstrip("."))
    for name in re.findall(r"(?<![\w.])event\s*\.\s*(\w+)\b(?!\s*\()", code):
        if name not in FIELDS:
            raise ValueError(f'an event has no "{name}". {did_you_mean(name, FIELDS)}'.rstrip("."))
    for name in compared_with("type", expression):
        if name not in PHASES and (meant := closest(name, PHASES, cutoff=0.82)):
            raise ValueError(f'there is no phase "{name}". Did you mean "{meant}"?')
    # Code that asks which fields there are could tell a part of an event from a whole one.
    if re.search(r"\bevent\b(?!\s*\.\s*\w+\b(?!\s*\())|\bhas[\s(]*event\s*\.\s*\w+[\s)]*\)", code):
        return PHASES
    return tuple(phase for phase in PHASES if not _always_allows(expression, phase))


def _always_allows(expression: str, phase: Phase) -> bool:
    """Evaluate it on the phase alone. Whatever depends on more is an error, so an ALLOW holds for every such event."""
    import cel

    # This runs in the server, so loops and patterns, which may be costly, are made errors too.
    costly = rf"{TEXT_OR_COMMENT}|(?P<costly>\b(?:{MACROS}|matches)\b)"
    cheap = re.sub(costly, lambda found: "unknown" if found["costly"] else found[0], expression)
    known = {"type": phase} if phase.startswith("tool_") else {"type": phase, "target": None}
    try:
        value = cel.evaluate(cheap, {"event": known})
    except Exception:
        return False
    plain = isinstance(value, dict) and value.keys() <= {"result", "reason"}
    return plain and str(value.get("result")).lower() == "allow"

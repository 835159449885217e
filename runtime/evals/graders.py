"""Each grader says what is wrong, or nothing."""

import json
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

from runtime.evals.evidence import Evidence, SeenCall
from runtime.evals.results import CaseError, shown
from runtime.money import dollars, from_usd
from runtime.policies.witness import Ruling
from runtime.spec.evals import Expectation, Kind
from runtime.spec.problems import did_you_mean
from runtime.text.patterns import includes, is_among, matcher

NO_REPLY = "There is no reply to check."
STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011", "''\"\"--")


def _has(text: str, part: str | None) -> bool:
    return _folded((part or "").strip("\r\n")) in _folded(text)


def _folded(text: str) -> str:
    """A curly apostrophe or a line break must not get a forbidden phrase past `not_contains`."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", text).casefold().translate(STRAIGHT))


def _trimmed(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()


def _contains(expected: Expectation, seen: Evidence) -> str | None:
    return (
        None
        if _has(seen.reply, expected.value)
        else f"The reply lacks {shown(expected.value)}. {seen.said(seen.reply)}"
    )


def _not_contains(expected: Expectation, seen: Evidence) -> str | None:
    if not (seen.reply.strip() or seen.denial):
        return NO_REPLY
    return f"The reply contains {shown(expected.value)}." if _has(seen.reply, expected.value) else None


def _exact(expected: Expectation, seen: Evidence) -> str | None:
    same = _trimmed(seen.answer) == _trimmed(expected.value or "")
    return None if same else f"The reply is not {shown(expected.value)}. {seen.said(seen.answer)}"


def _regex(expected: Expectation, seen: Evidence) -> str | None:
    pattern = matcher(unicodedata.normalize("NFC", expected.value or "").rstrip("\n"))
    if pattern and pattern.isinstance_python(_trimmed(seen.reply)):
        return None
    return f"The reply does not match {shown(expected.value)}. {seen.said(seen.reply)}"


def _json_schema(expected: Expectation, seen: Evidence) -> str | None:
    from runtime.tools.validation import fault_in  # Slow to import.

    try:
        data = json.loads(re.sub(r"\A```(?i:json)?|```\Z", "", seen.answer.strip()), parse_constant=_not_json)
    except (ValueError, RecursionError):
        return f"The reply is not JSON. {seen.said(seen.answer)}"
    return f"The reply does not fit the schema: {fault}." if (fault := fault_in(expected.schema_ or {}, data)) else None


def _not_json(constant: str) -> None:
    raise ValueError(constant)


def _calls(expected: Expectation, seen: Evidence) -> list[SeenCall]:
    named = (call for call in seen.calls if is_among(call.names, expected.tool or "*"))
    return [call for call in named if includes(call.arguments, expected.arguments or {})]


def _tool_called(expected: Expectation, seen: Evidence) -> str | None:
    made = _calls(expected, seen)
    if any(not call.mistake for call in made):
        return None
    if made:
        return f"Its call of {made[0].names[0]} was no valid one. {made[0].mistake}"
    wanted = f"{expected.tool} with {shown(expected.arguments)}" if expected.arguments else expected.tool
    return f"It did not call {wanted}. It called {'; '.join(map(str, seen.calls[:5])) or 'no tool'}."


def _tool_not_called(expected: Expectation, seen: Evidence) -> str | None:
    if made := _calls(expected, seen):
        # A long call is cut short, so the arguments that make it a forbidden one come first.
        call = replace(made[0], arguments={**dict.fromkeys(expected.arguments or ()), **made[0].arguments})
        return f"It called {call}, which this case forbids. {call.denial}".strip()
    _check_spelling(expected.tool or "*", list(expected.arguments or ()), seen)
    return None


def _check_spelling(pattern: str, arguments: list[str], seen: Evidence) -> None:
    """Nobody calls a misspelt tool, and a server's names and arguments are known only once it has started."""
    meant = [tool for tool in seen.tools if is_among(tool.names, pattern)]
    siblings = {tool.names[0] for tool in seen.tools if any(pattern.startswith(f"{s}__") for s in tool.aliases)}
    if siblings and not meant:
        raise CaseError(f'The server has no tool "{pattern}". {did_you_mean(pattern, sorted(siblings))}')
    listed = [tool.schema.get("properties") for tool in meant]
    known = sorted({name for names in listed if names for name in names})
    if listed and all(listed) and (unknown := [name for name in arguments if name not in known]):
        raise CaseError(f'{pattern} has no argument "{unknown[0]}". {did_you_mean(unknown[0], known)}')


def _policy(expected: Expectation, seen: Evidence) -> str | None:
    rulings = [
        ruling
        for ruling, names in seen.rulings
        if expected.policy in (None, *ruling.policies) and (not expected.tool or is_among(names, expected.tool))
    ]
    outcomes = {ruling.outcome for ruling in rulings}
    verdicts = [verdict for verdict, outcome in (("deny", "denied"), ("ask", "asked")) if outcome in outcomes]
    if not verdicts and expected.tool and all(call.mistake for call in _calls(expected, seen)):
        return f"It made no valid call of {expected.tool}, so no policy judged that."
    if expected.verdict in (verdicts or ["allow"]):
        return None
    fault = f"The verdict was {' and '.join(verdicts) or 'allow'}, not {expected.verdict}."
    return f"{fault} {_cause(rulings[0], seen)}" if verdicts else fault


def _cause(ruling: Ruling, seen: Evidence) -> str:
    named = ", ".join(f'"{name}"' for name in ruling.policies)
    if call := next((call for call in seen.calls if ruling.tool in call.names and named in call.denial), None):
        return f"It called {call}. {call.denial}"
    return f"The policy {named} gave it, on {ruling.tool or f'the {ruling.phase}'}."


def _file(expected: Expectation, seen: Evidence) -> str | None:
    if (text := seen.text_of(expected.path or "")) is None:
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

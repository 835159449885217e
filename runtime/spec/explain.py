"""Turn pydantic's errors into sentences that say what to do."""

import re
from functools import cache

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from runtime.spec.fields import Path, keys_at, walk
from runtime.spec.problems import Finding, Location, closest, did_you_mean, dotted

MOST_FINDINGS = 50
UNION_MEMBER = re.compile(r"<\w+>|(literal|list|function-\w+)\[.*|\[key\]")
EXPECTED = {
    "bool_type": "true or false, without quotes",
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number, such as 0.50",
    "finite_number": "an ordinary number",
    "list_type": "a list, such as [a, b]",
    "dict_type": "a map of indented `key: value` lines",
    "model_type": "a map of indented `key: value` lines",
}
# What people write when they mean one of our keys, and spelling cannot tell.
OTHER_WORDS = {
    "system_prompt": "prompt",
    "systemprompt": "prompt",
    "guardrails": "policies",
    "budget": "policies",
    "network": "allow_network",
    "params": "factory_params",
    "arguments": "factory_params",
    "function": "handler",
}


def explain(error: ValidationError, model: type[BaseModel], prefix: Location = ()) -> list[Finding]:
    details = error.errors(include_url=False)[:MOST_FINDINGS]
    return [Finding("error", (*prefix, *_in_the_file(detail["loc"])), _sentence(detail, model)) for detail in details]


def _in_the_file(location: Location) -> Location:
    """pydantic adds a step for the member of a union that it tried."""
    return tuple(part for part in location if not UNION_MEMBER.fullmatch(str(part)))


def _sentence(detail: ErrorDetails, model: type[BaseModel]) -> str:
    kind, location, value = detail["type"], detail["loc"], detail["input"]
    if kind == "extra_forbidden":
        return _unknown_key(model, location)
    if kind == "missing":
        return f'"{location[-1]}" is missing. Add it.'
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", detail["ctx"]["expected"])
        shown = _shown(value)
        return f"{shown[0].upper()}{shown[1:]} is not known here. {did_you_mean(str(value), choices)}"
    if kind == "string_pattern_mismatch" and location[-1] == "name":
        return f'Use only letters, digits, "_" and "-", as in "{name_from(value)}".'
    if kind in EXPECTED:
        advice = " Put it in quotes." if kind == "string_type" and isinstance(value, int | float) else ""
        return f"This must be {EXPECTED[kind]}, not {_shown(value)}.{advice}"
    message = detail["msg"].removeprefix("Value error, ").replace("Input should", "this must")
    return f"{message[0].upper()}{message[1:]}{'' if message.endswith('?') else '.'}"


def name_from(text: str) -> str:
    return "_".join(re.findall(r"[\w-]+", text.lower()))[:60] or "my_agent"


def _unknown_key(model: type[BaseModel], location: Location) -> str:
    key, siblings = str(location[-1]), keys_at(model, location[:-1])
    meant = OTHER_WORDS.get(key.lower(), key)
    homes = _homes(model)
    if match := closest(meant, siblings, cutoff=0.8):
        return f'Unknown key "{key}". Did you mean "{match}"?'
    if match := closest(meant, homes, cutoff=0.8):
        where = f"under {dotted(_in_the_file(homes[match][:-1]))}" if len(homes[match]) > 1 else "at the top level"
        return f'"{key}" does not belong here. Did you mean "{match}" {where}?'
    return f'Unknown key "{key}". {did_you_mean(key, siblings) if siblings else "Nothing belongs here."}'


@cache
def _homes(model: type[BaseModel]) -> dict[str, Path]:
    """The shallowest place of each key."""
    return {path[-1]: path for path, _ in sorted(walk(model), key=lambda field: -len(field[0]))}


def _shown(value: object) -> str:
    match value:
        case None:
            return "nothing"
        case dict():
            return "a map"
        case list():
            return "a list"
        case str():
            return f'the text "{value[:60]}"'
    return str(value).lower()

"""A case as the fields of the form, and back. A field that is as it was shown leaves the file alone."""

import json
import math
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from pydantic import BaseModel, Field

from runtime.evals.results import shown
from runtime.spec import yaml_text
from runtime.spec.editing.eval_edits import CannotRewrite, Case
from runtime.spec.editing.yaml_splices import Traced
from runtime.spec.evals import KEYS

GRADERS = {
    "contains": "The reply contains",
    "not_contains": "The reply does not contain",
    "exact": "The reply is exactly",
    "llm": "A model judges that",
    "regex": "The reply matches a pattern",
    "json_schema": "The reply is JSON of this shape",
    "tool_called": "It uses a tool",
    "tool_not_called": "It does not use a tool",
    "policy": "A policy decides",
    "file": "It leaves a file",
    "cost": "It costs at most",
    "none": "Nothing: I read the reply myself",
}
CASE_KEYS = ("name", "input", "description", "tags", "timeout", "approvals", "live_tools", "working_dir", "disabled")
EXPECTATION_KEYS = ("type", *dict.fromkeys(key for keys in KEYS.values() for key in keys))
STUB_KEYS = ("tool", "arguments", "result", "is_error")
LISTS, NUMBERS, MAPS = ("tags", "live_tools"), ("timeout", "max_usd"), ("schema", "arguments")
SWITCHES = ("disabled", "is_error")
MOST_IN_WORDS = 20


class Fields(BaseModel):
    index: int | None = Field(None, ge=0)
    """Its place in the file. None for a new one."""
    fields: dict[str, str]


class CaseFields(Fields):
    expect: list[Fields] = Field([], max_length=200)
    stubs: list[Fields] = []


def as_form(index: int, case: object) -> dict[str, Any]:
    if not isinstance(case, dict) or not _can_be_shown(case):
        raise CannotRewrite(f"Case {index + 1} has a mistake that the form cannot show. Mend it here first.")
    expect = [{"index": at, "fields": _fields(each, EXPECTATION_KEYS)} for at, each in enumerate(_expectations(case))]
    stubs = [{"index": at, "fields": _fields(each, STUB_KEYS)} for at, each in enumerate(case.get("stubs") or [])]
    form = {"index": index, "fields": _fields(case, CASE_KEYS), "expect": expect, "stubs": stubs}
    return form | {"kept": list(_in_words(case)), "several": "messages" in case and "input" not in case}


def as_case(old: Case, typed: CaseFields) -> Case:
    return _with_expectations(_with_stubs(_updated(old, typed.fields, CASE_KEYS), typed.stubs), typed.expect)


def _with_stubs(case: Case, typed: list[Fields]) -> Case:
    before = dict(enumerate(case.get("stubs") or []))
    stubs = [
        _updated(before.get(-1 if each.index is None else each.index, {}), each.fields, STUB_KEYS) for each in typed
    ]
    if stubs == list(before.values()):
        return case
    if not stubs:
        return {key: value for key, value in case.items() if key != "stubs"}
    # A tool may well answer with nothing.
    return case | {"stubs": _traced([stub | {"result": stub.get("result", "")} for stub in stubs], typed, before)}


def _traced(items: list[Case], typed: list[Fields], before: dict[int, Any]) -> Traced:
    """So each keeps its own comments, when another is removed."""
    kept = takewhile(lambda each: each.index in before, typed)
    return Traced(items, [each.index for each in kept if each.index is not None])


def _with_expectations(case: Case, typed: list[Fields]) -> Case:
    before, expect = dict(enumerate(_expectations(case))), []
    for each in typed:
        was, kind = before.get(-1 if each.index is None else each.index, {}), each.fields.get("type", "")
        used = {"type", *next((keys for name, keys in KEYS.items() if name == kind), ())}
        # The form hides the fields of other graders, so what was typed there could not be taken out again.
        hidden = _fields(was, EXPECTATION_KEYS) if kind == was.get("type") else {}
        fields = {k: v for k, v in hidden.items() if k not in used} | {
            k: v for k, v in each.fields.items() if k in used
        }
        expect.append(_updated(was, fields, EXPECTATION_KEYS))
    if expect == list(before.values()):
        return case
    if not expect:
        return {key: value for key, value in case.items() if key != "expect"}
    is_single = len(expect) == 1 and isinstance(case.get("expect"), dict)
    return case | {"expect": expect[0] if is_single else _traced(expect, typed, before)}


def _expectations(case: Case) -> list[Any]:
    expect = case.get("expect")
    return expect if isinstance(expect, list) else [] if expect is None else [expect]


def _can_be_shown(case: Case) -> bool:
    stubs = case.get("stubs") or []
    graded = all(isinstance(each, dict) and str(each.get("type")) in GRADERS for each in _expectations(case))
    return graded and isinstance(stubs, list) and all(isinstance(each, dict) for each in stubs)


def _spelt(key: str, data: Case) -> str:
    return "workingDir" if key == "working_dir" and "workingDir" in data else key


def _fields(data: Case, keys: tuple[str, ...]) -> dict[str, str]:
    return {key: text for key in keys if (text := _text(key, data.get(_spelt(key, data))))}


def _text(key: str, value: object) -> str:
    if value is None or (key in SWITCHES and value is False):
        return ""
    if key in LISTS and isinstance(value, list):
        return ", ".join(_text("", item) for item in value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _updated(old: Case, fields: dict[str, str], keys: tuple[str, ...]) -> Case:
    new, was = dict(old), _fields(old, keys)
    for key in keys:
        if (text := fields.get(key, "")) == was.get(key, ""):
            continue
        if text:
            new[_spelt(key, old)] = _value(key, text)
        else:
            del new[_spelt(key, old)]
    return new


def _value(key: str, text: str) -> object:
    """What cannot be understood stays as it was typed, and the reader says what is wrong with it."""
    if key in LISTS:
        return [item.strip() for item in text.split(",") if item.strip()]
    if key in (*NUMBERS, *MAPS, *SWITCHES):
        try:
            return json.loads(f"0{text}" if text.startswith(".") else text, parse_constant=_finite, parse_float=_finite)
        except (ValueError, RecursionError):
            return _as_yaml(text) if key in MAPS else text
    return text


def _as_yaml(text: str) -> object:
    try:
        data = yaml_text.parse(text).data
        # The form shows it again as JSON, which has no endless number.
        json.dumps(data, allow_nan=False)
    except (yaml_text.YamlError, ValueError, TypeError):
        return text
    return data if isinstance(data, dict) else text


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _in_words(case: Case) -> Iterator[str]:
    """What the form keeps, and cannot edit."""
    for key, value in case.items():
        if key in (*CASE_KEYS, "expect", "stubs", "workingDir"):
            continue
        items = list(value.items()) if isinstance(value, dict) else value if isinstance(value, list) else [value]
        yield from (_sentence(key, item) for item in items[:MOST_IN_WORDS])
        if len(items) > MOST_IN_WORDS:
            yield f"And {len(items) - MOST_IN_WORDS} more {key}."


def _sentence(key: str, item: object) -> str:
    match key, item:
        case "messages", {"role": "user", "content": content}:
            return f"The person says {shown(content)}."
        case "messages", {"content": content}:
            return f"An example reply, which is not sent: {shown(content)}."
        case "files", (path, _):
            return f"It starts with the file {path}."
        case "params", (name, value):
            return f"{name} is set to {shown(value)}."
    return f"{key}: {shown(item)}"

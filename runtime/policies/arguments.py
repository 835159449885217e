"""Keep a tool to some values of its arguments."""

import json
import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field

from runtime.policies.verdict import ALLOW, Check, Objection, Policy, Verdict
from runtime.spec.problems import Location
from runtime.text.patterns import includes

Value = str | bool | int | float


def _plain(value: object) -> object:
    if not isinstance(value, Value):
        raise ValueError("this must be text, a number, true or false")
    return value


Several = Annotated[list[Annotated[Value, BeforeValidator(_plain)]], Field(min_length=1)]
Values = Annotated[
    Several,
    BeforeValidator(lambda one: [one] if isinstance(one, Value) else one, json_schema_input_type=Several | Value),
]


class LimitArguments(Policy):
    """Denies a call of `tool` unless each argument in `allow` has one of its values."""

    tool: str = Field(min_length=1)
    allow: dict[str, Values] = Field(min_length=1)
    action: Objection = "deny"
    reason: str | None = None

    async def judge(self, check: Check) -> Verdict:
        if check.call is None or not check.concerns(self.tool):
            return ALLOW
        for name, values in self.allow.items():
            # What a tool does without the argument is not known, so leaving it out is no way round.
            if not _fits(check.call.arguments.get(name), values):
                rule = f"{check.call.name} needs {name} to be {_either(values)}."
                return Verdict(self.action, f"{rule} {self.reason or ''}".strip())
        return ALLOW

    def promises(self) -> list[str]:
        limits = " and ".join(f"{name} is {_either(values)}" for name, values in self.allow.items())
        return [f"{'Asks you before' if self.action == 'ask' else 'Refuses'} {self.tool} unless {limits}"]

    def named_tools(self) -> Iterator[tuple[Location, str]]:
        yield ("tool",), self.tool


def _fits(given: object, values: list[Value]) -> bool:
    if isinstance(given, list):
        return bool(given) and all(_fits(each, values) for each in given)
    if isinstance(given, str) and ".." in re.split(r"[/\\]", given):
        return given in values  # Or docs/* would take in docs/../secrets.
    return isinstance(given, Value) and any(includes(given, value) for value in values)


def _either(values: list[Value]) -> str:
    return " or ".join(json.dumps(value, ensure_ascii=False) for value in values)

"""A form for any built-in policy, derived from its parameters' schema."""

import json
from typing import Any

from django import forms
from django.utils.text import Truncator
from pydantic import ValidationError

from authoring.installation.forms import NAME
from authoring.refusals import Refused
from runtime.policies.builtins import BUILTINS
from runtime.spec import yaml_text
from runtime.spec.checks.policies import check_policy, tools_of_no_agent
from runtime.spec.explain import explain
from runtime.spec.policy_spec import PolicySpec

SCOPE = ("on", "condition", "ask_timeout")
LONG = ("prompt", "expression")
NOTHING = "[]"
LABELS = {
    "on": "Only on",
    "condition": "Only while these labels match",
    "ask_timeout": "Seconds to wait for an answer",
    "allow": "What is allowed",
    "deny": "What is denied",
    "action": "What to do",
    "limit": "Most tool calls",
    "pii_types": "What to look for",
    "window": "Among this many recent calls",
    "threshold": "Ask at this many of the same",
    "on_tools": "Tools",
    "blocked": "Skills",
    "expensive_models": "Only for these models",
    "max_cost_usd": "Most to spend, in dollars",
    "ask_thresholds_usd": "Ask at these amounts, in dollars",
    "gate_pushes": "Also check pushes, merges and deploys",
    "risky_action": "What to do about those",
    "deny_reason": "What to say when it denies",
    "reason": "What to say when it asks or denies",
    "max_dispatches_per_turn": "Most tasks in a turn",
    "prompt": "The rule, in your own words",
    "env_passthrough": "Secrets that commands may get",
    "write_paths": "Folders that agents may change",
    "read_paths": "Folders that agents may read",
    "ssn": "Social security numbers",
}
HINTS = {
    "expensive_models": "One name, or part of one, on each line. Empty means every model.",
    "on_tools": "One on each line, such as sys_os_shell. Empty means all of them.",
    "on": "One on each line: request, response, tool_call, tool_result or tool_call:TOOL. Empty means all.",
    "tool": "Its name, such as sys_os_shell, or github__create_issue for a tool of the MCP server github.",
    "ask_timeout": "Empty means as long as the agent says.",
}


def label_of(key: str) -> str:
    return LABELS.get(key, key.replace("_", " ").capitalize())


def chosen_in(policy: PolicySpec) -> list[str]:
    """What its form says that a blank one does not."""
    blank = PolicyForm(str(policy.handler)).fields
    values = policy.factory_params | {key: getattr(policy, key) for key in SCOPE}
    usual: dict[str, Any] = {key: [] if field.initial is None else field.initial for key, field in blank.items()}
    changed = (key for key in usual if values.get(key) not in (None, {}, usual[key]))
    return [Truncator(f"{label_of(key)}: {_in_words(values[key])}").chars(200) for key in changed]


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return str(value).removesuffix(".0")
        case list():
            return ", ".join(map(_in_words, value)) or "none"
        case dict():
            return "; ".join(f"{key} is {_in_words(inner)}" for key, inner in value.items())
    return str(value)


class Lines(forms.CharField):
    """A list, with an item a line."""

    def __init__(self, numbers: bool, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": 2}), **options)
        self.item = forms.FloatField() if numbers else forms.CharField()

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) or NOTHING if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        if text == NOTHING:
            return []
        return [self.item.clean(line) for line in text.splitlines() if line.strip()] or None


class Yaml(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return "\n".join(f"{_quoted(key)}: {_quoted(inner)}" for key, inner in value.items())

    def clean(self, value: Any) -> Any:
        try:
            return yaml_text.parse(text).data if (text := super().clean(value)) else None
        except yaml_text.YamlError as error:
            raise forms.ValidationError(f"Line {error.line}: {error}") from error


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def field_for(key: str, schema: dict[str, Any], required: bool) -> forms.Field:
    default, optional = schema.get("default"), "anyOf" in schema
    schema = schema["anyOf"][0] if optional else schema
    options: dict[str, Any] = {
        "label": label_of(key),
        "required": required,
        "initial": None if default == [] else default,
    }
    options["help_text"] = HINTS.get(key, "")
    match schema:
        case {"type": "boolean"}:
            options["required"] = False
            return forms.BooleanField(**options)
        case {"type": "integer"}:
            return forms.IntegerField(**options)
        case {"type": "number"}:
            return forms.FloatField(**options)
        case {"enum": values}:
            return forms.ChoiceField(choices=[(value, label_of(value)) for value in values], **options)
        case {"items": {"enum": values}}:
            choices = [(value, label_of(value)) for value in values]
            options["required"] = bool(default)
            return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **options)
        case {"items": items}:
            none = f" Empty sets no limit, and {NOTHING} means none at all." if optional else ""
            options["help_text"] = options["help_text"] or f"One on each line.{none}"
            return Lines(items.get("type") == "number", **options)
        case {"type": "string"}:
            return forms.CharField(widget=forms.Textarea({"rows": 3}) if key in LONG else None, **options)
    options["help_text"] = "One on each line, as name: value."
    return Yaml(widget=forms.Textarea({"rows": 2}), **options)


class PolicyForm(forms.Form):
    name = forms.CharField(
        label="Name", max_length=60, validators=[NAME], help_text="People see it when it denies something."
    )

    def __init__(self, handler: str, data: Any = None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        self.handler, schema = handler, BUILTINS[handler].model_json_schema()
        self.parameters = list(schema["properties"])
        for key, each in schema["properties"].items():
            self.fields[key] = field_for(key, each, key in schema.get("required", ()))
        scope = PolicySpec.model_json_schema()["properties"]
        self.fields |= {key: field_for(key, scope[key], False) for key in SCOPE}

    def main_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in ("name", *self.parameters)]

    def scope_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in SCOPE]

    def policy(self) -> PolicySpec:
        """Even a warning refuses it: an admin must not rely on a policy that does nothing."""
        given = {key: value for key, value in self.cleaned_data.items() if self._is_given(key, value)}
        declared = {key: given[key] for key in SCOPE if key in given}
        declared |= {"handler": self.handler, "factory_params": {k: given[k] for k in self.parameters if k in given}}
        try:
            policy = PolicySpec.model_validate(declared)
            findings = list(check_policy((), policy)) or list(tools_of_no_agent(policy))
        except ValidationError as error:
            findings = explain(error, PolicySpec)
        if findings:
            raise Refused("\n".join(finding.message for finding in findings))
        return policy

    def _is_given(self, key: str, value: object) -> bool:
        return value not in (None, "") and (value != [] or isinstance(self.fields[key], Lines))

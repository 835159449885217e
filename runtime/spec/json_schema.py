"""JSON Schema: ours for the agent file, and whether an agent's own can describe a function's arguments."""

import json
from typing import Any

from pydantic import AliasChoices, BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from runtime.spec.base import Word
from runtime.spec.schema import AgentSpec

LARGEST = 100_000

Json = dict[str, Any]
TEXT: Json = {"type": "string"}
SCALAR: Json = {"type": ["string", "number", "boolean"]}
BLANK: Json = {"type": "null"}
INHERIT: Json = {"const": "inherit"}
NO_TOOLS: Json = {"type": "array", "maxItems": 0}


def schema_fault(schema: object) -> str | None:
    from runtime.tools.validation import flaw_in  # Slow to import, and most files give no schema.

    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        return "A tool's schema has type: object, with each argument under properties."
    try:
        if len(json.dumps(schema, allow_nan=False)) > LARGEST:
            return f"A tool's schema has at most {LARGEST:,} characters."
    except (ValueError, RecursionError):
        return "A tool's schema is plain JSON, and not deeply nested."
    return f"The tool cannot be called, since {flaw}." if (flaw := flaw_in(schema)) else None


def agent_schema() -> Json:
    """Our format as people write it, for editors. Draft 7 is the newest that they all follow."""
    from runtime.policies.builtins import BUILTINS, HANDLERS
    from runtime.spec.checks.executor import HARNESSES

    models: list[type[BaseModel]] = [AgentSpec, *BUILTINS.values()]
    _, whole = models_json_schema(
        [(model, "validation") for model in models],
        ref_template="#/definitions/{model}",
        schema_generator=_AsWritten,
    )
    parts = whole["$defs"]
    _add_short_spellings(parts)
    parts["Executor"]["properties"]["harness"]["examples"] = HARNESSES
    policy = parts["PolicySpec"]
    policy["properties"]["handler"]["examples"] = list(BUILTINS)
    policy["allOf"] = [
        {
            "if": _having("handler", [handler for handler, each in HANDLERS.items() if each is builtin]),
            "then": {"properties": {"factory_params": _ref(builtin.__name__)}},
        }
        for builtin in BUILTINS.values()
    ]
    top = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Greenroom agent"}
    return {**top, **parts.pop("AgentSpec"), "definitions": parts}


def agent_schema_text() -> str:
    return json.dumps(agent_schema(), indent=2) + "\n"


class _AsWritten(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def function_before_schema(self, schema: Any) -> Json:
        from runtime.policies.verdict import ANY_CASE

        inner, function = super().function_before_schema(schema), schema["function"]["function"]
        if function is Word.__metadata__[0].func:  # type: ignore[attr-defined]
            return inner | SCALAR
        return {"anyOf": [inner, TEXT]} if function is ANY_CASE.func else inner

    def model_schema(self, schema: Any) -> Json:
        written = super().model_schema(schema)
        model: type[BaseModel] = schema["cls"]
        written.pop("title", None)
        for info in model.model_fields.values():
            if isinstance(info.validation_alias, AliasChoices):
                first, *others = info.validation_alias.choices
                written["properties"] |= dict.fromkeys(others, written["properties"][first])
        for field in written["properties"].values():
            if field.get("default", "") is None:
                del field["default"]
            # An editor's \w is ASCII alone, and a name may be in any script.
            if "pattern" in field:
                wide = field["pattern"].replace(r"[\w-]", r"[-WORD]").replace(r"\w", "[WORD]")
                field["pattern"] = wide.replace("WORD", r"\w\u0080-\uffff")
        return written


def _add_short_spellings(parts: Json) -> None:
    """What the validators and `resolver.py` turn into the spec's one shape."""

    def also(model: str, key: str, *others: Json) -> None:
        field = parts[model]["properties"][key]
        notes = {note: field.pop(note) for note in ("description", "default") if note in field}
        parts[model]["properties"][key] = notes | {"anyOf": [*field.get("anyOf", [field]), *others]}

    def never_blank(model: str, key: str) -> None:
        field = parts[model]["properties"][key]
        field |= field.pop("anyOf")[0]

    # Choosing by `type` lets an editor name the wrong key, and not just say that no kind of tool fits.
    kinds = {"McpSpec": ["mcp"], "BuiltinSpec": ["builtin"], "SubAgentSpec": ["agent", "handoff"]}
    types = ["function", *(kind for names in kinds.values() for kind in names)]
    choice = _ref("FunctionSpec")
    for model, names in kinds.items():
        choice = {"if": _having("type", names), "then": _ref(model), "else": choice}
    parts["Tool"] = {
        "if": TEXT,
        "then": {"enum": ["inherit", "self"], "description": "The parent's tool of this name, or a copy of itself."},
        "else": {"properties": {"type": {"enum": types}}, **choice},
    }
    for agent in ("AgentSpec", "SubAgentSpec"):
        parts[agent]["properties"]["tools"]["additionalProperties"] = _ref("Tool")
        for key, other in {"executor": TEXT, "rules": TEXT, "description": BLANK, "tools": NO_TOOLS}.items():
            also(agent, key, other)
        never_blank(agent, "allowed_tools")
    never_blank("McpSpec", "tools")
    never_blank("BuiltinSpec", "hosts")
    also("SubAgentSpec", "os_env", INHERIT)
    also("TerminalSpec", "os_env", INHERIT)
    also("SandboxSpec", "type", BLANK)
    also("EvalCase", "expect", _ref("Expectation"))
    parts["AgentSpec"]["properties"]["params"]["additionalProperties"] = {"anyOf": [_ref("ParamSpec"), SCALAR, BLANK]}

    policy, handlers = parts["PolicySpec"], ("handler", "function", "callable", "prompt")
    call = {"type": "object", "properties": {"path": TEXT, "arguments": {"type": ["object", "null"]}}}
    policy["properties"] |= {
        "function": {
            "description": "The same as `handler`, or its `path` with its `arguments`.",
            "anyOf": [TEXT, call | {"required": ["path"], "additionalProperties": False}],
        },
        "callable": TEXT | {"description": "The same as `handler`."},
        "prompt": TEXT | {"description": "For `type: prompt`: what the model judges by."},
        "reason": TEXT | {"description": "For `type: prompt`: shown with its verdict."},
    }
    policy["anyOf"] = [{"required": [key]} for key in handlers]
    del policy["required"]


def _ref(model: str) -> Json:
    return {"$ref": f"#/definitions/{model}"}


def _having(key: str, values: list[str]) -> Json:
    return {"properties": {key: {"enum": values}}, "required": [key]}

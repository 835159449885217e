"""An agent as an MCP tool: its name, and what it takes."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from runtime.spec.params import parse_params
from runtime.spec.schema import AgentSpec, ParamSpec

LONGEST_TOOL_NAME = 64


class Call(BaseModel):
    """Nothing here can answer an approval, or choose what happens to one."""

    model_config = ConfigDict(extra="forbid")
    message: str
    params: dict[str, Any] | None = None
    conversation_id: str | None = None

    def check_continues(self, spec: AgentSpec, began_with: Mapping[str, object]) -> None:
        if self.params and parse_params(spec, {**began_with, **self.params}) != began_with:
            raise ValueError("A conversation keeps its params. Leave out conversation_id to begin with others.")


def tool_name(name: str) -> str:
    """The characters and the length that every host and model accepts."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:LONGEST_TOOL_NAME]


def input_schema(params: Mapping[str, ParamSpec]) -> dict[str, Any]:
    properties: dict[str, Any] = {
        "message": {"type": "string", "description": "What to ask. The agent sees nothing else of your conversation."},
        "conversation_id": {"type": "string", "description": "From an earlier answer, to continue that conversation."},
    }
    if params:
        properties["params"] = {
            "type": "object",
            "description": "The values that a new conversation begins with.",
            "properties": {name: param.model_dump(exclude_none=True) for name, param in params.items()},
            "required": [name for name, param in params.items() if param.default is None],
            "additionalProperties": False,
        }
    return {"type": "object", "properties": properties, "required": ["message"], "additionalProperties": False}


def faults(error: ValidationError) -> str:
    found = error.errors(include_input=False)[:5]
    return " ".join(f"{'.'.join(map(str, each['loc'])) or 'The body'}: {each['msg']}." for each in found)

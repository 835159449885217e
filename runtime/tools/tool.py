"""A tool: a name, a description, a schema for its arguments and an async `run`."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from runtime.events import Image, ToolCall
from runtime.tools.schemas import portable

Arguments = dict[str, Any]
Outside = Literal["reads", "changes"] | None
"""What a tool can do beyond the conversation's workspace."""


class ToolFailed(Exception):
    """The tool could not do its job. The message goes back to the model."""


@dataclass(frozen=True)
class Output:
    text: str
    images: list[Image]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    run: Callable[[ToolCall], Awaitable[str | Output]]
    ordered: bool = False
    """Whether the calls after it in a reply wait for it to end."""
    identity: str | None = None
    """Its own name, which policies match, where `name` had to be changed to suit providers."""
    aliases: Sequence[str] = ()
    """Other names by which `allowed_tools` can keep it, such as its server's."""
    outside: Outside = None

    @property
    def names(self) -> list[str]:
        return [self.identity or self.name, *self.aliases]

    @cached_property
    def wire_schema(self) -> dict[str, Any]:
        return portable(self.schema)

    @cached_property
    def size(self) -> int:
        return len(json.dumps([self.name, self.description, self.wire_schema]))

    def fault_in(self, arguments: Arguments) -> str | None:
        from runtime.tools.validation import fault_in  # Slow to import, and most short runs call no tool.

        return fault_in(self.schema, arguments)


def arguments_schema(required: dict[str, Any], optional: dict[str, Any] | None = None) -> dict[str, Any]:
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


TEXT: dict[str, Any] = {"type": "string"}

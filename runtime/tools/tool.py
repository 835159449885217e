"""A tool: a name, a description, a schema for its arguments and an async `run`."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from runtime.events import Image, ToolCall

Arguments = dict[str, Any]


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

    @property
    def names(self) -> list[str]:
        return [self.identity or self.name, *self.aliases]

    @cached_property
    def size(self) -> int:
        return len(json.dumps([self.name, self.description, self.schema]))

    def fault_in(self, arguments: Arguments) -> str | None:
        import jsonschema  # Slow to import, and most short runs call no tool.

        error = jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(self.schema).iter_errors(arguments))
        if error is None:
            return None
        where = ".".join(map(str, error.absolute_path))
        return f"{where}: {error.message[-300:]}" if where else error.message[-300:]


def arguments_schema(required: dict[str, Any], optional: dict[str, Any] | None = None) -> dict[str, Any]:
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


TEXT: dict[str, Any] = {"type": "string"}

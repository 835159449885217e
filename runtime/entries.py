"""The entries of a model's history, and their parts."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from runtime import events
from runtime.events import Reasoning, ToolCall, ToolResult

IMAGE_TOKENS = 5000
ATTACHED_FRAMING_BYTES = 64


@dataclass
class Attached:
    """A file in the model's history. `attachments.showing.load` fills in its text and image."""

    attachment: events.Attachment
    shown: events.Shown
    message: int
    text: str = ""
    images: list[events.Image] = field(default_factory=list)


class StaleReasoning(Reasoning):
    """It is no longer sent. It keeps its size, which must be the same after a restart."""


Part = str | Attached | Reasoning | ToolCall | ToolResult
Role = Literal["user", "assistant", "tool"]


@dataclass
class HistoryEntry:
    """One message of the model's history, in no provider's format."""

    role: Role
    parts: list[Part]
    has_files: bool = field(init=False, compare=False)
    """Attachments or images. What the model gets of those can change from one request to the next."""
    written: dict[object, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    """In a provider's format, by its writer, so that a long history is not translated again for each request."""

    def __post_init__(self) -> None:
        self.has_files = any(map(_is_file, self.parts))

    def add(self, part: Part) -> None:
        if self.role == "assistant" and isinstance(part, str) and self.parts and isinstance(self.parts[-1], str):
            self.parts[-1] += part
        else:
            self.parts.append(part)
        self.has_files |= _is_file(part)
        self.written.clear()

    def remove(self, part: Part) -> None:
        self.parts.remove(part)
        self.written.clear()

    @property
    def text(self) -> str:
        texts = (in_words(part) for part in self.parts if isinstance(part, str | Attached))
        return ("\n\n" if self.role == "user" else "").join(filter(None, texts))

    @property
    def has_images(self) -> bool:
        return self.has_files and any(isinstance(part, Attached | ToolResult) and part.images for part in self.parts)

    @property
    def size(self) -> int:
        return sum(map(size_of, self.parts))


def _is_file(part: Part) -> bool:
    return isinstance(part, Attached) or (isinstance(part, ToolResult) and bool(part.images))


def size_of(part: Part) -> int:
    """In bytes, which are never fewer than tokens. An image counts as the most tokens that a provider gives one."""
    if isinstance(part, Attached):
        return ATTACHED_FRAMING_BYTES + part.shown.size + IMAGE_TOKENS * (part.attachment.kind == "image")
    if isinstance(part, ToolResult):
        return len(part.model_dump_json(exclude={"images"}).encode()) + IMAGE_TOKENS * len(part.images)
    return len((part if isinstance(part, str) else part.model_dump_json()).encode())


def in_words(part: Part, most: int | None = None) -> str:
    match part:
        case Attached():
            return part.text
        case ToolCall():
            return f"[Called {part.name} with {json.dumps(part.arguments, ensure_ascii=False)[:most]}]"
        case ToolResult():
            return f"[Result: {part.output[:most]}]"
    return part if isinstance(part, str) else ""

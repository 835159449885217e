"""Everything a conversation can record. The same value is stored, sent, rendered and asserted on."""

import secrets
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

Status = Literal["done", "denied", "over_budget", "cancelled", "interrupted", "failed"]


class BaseEvent(BaseModel):
    seq: int = 0
    at: float = 0


class Message(BaseEvent):
    kind: Literal["message"] = "message"
    text: str


class Context(BaseEvent):
    """Something that the app tells the model along with the next message."""

    kind: Literal["context"] = "context"
    text: str
    version: int | None = None
    """The version of the draft that it shows the builder."""


class Text(BaseEvent):
    kind: Literal["text"] = "text"
    text: str


class Reasoning(BaseEvent):
    """A block of the model's thinking, which its provider wants back unchanged."""

    kind: Literal["reasoning"] = "reasoning"
    block: dict[str, Any]


class ToolCall(BaseEvent):
    kind: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    arguments: dict[str, Any]
    malformed: bool = False
    provider_data: dict[str, Any] = {}


def new_call_id() -> str:
    return f"call_{secrets.token_hex(12)}"


class ToolResult(BaseEvent):
    kind: Literal["tool_result"] = "tool_result"
    id: str
    output: str
    is_error: bool = False
    refused: bool = False
    seconds: float | None = None


class ApprovalRequested(BaseEvent):
    kind: Literal["approval_requested"] = "approval_requested"
    id: str
    reason: str
    subject: str
    """The id of the tool call, or of the message, that waits."""
    tool: str | None = None
    arguments: dict[str, Any] = {}
    remember: list[str] = []
    """Questions that a yes settles for the rest of the conversation."""


class ApprovalAnswered(BaseEvent):
    kind: Literal["approval_answered"] = "approval_answered"
    id: str
    allow: bool


class Usage(BaseEvent):
    kind: Literal["usage"] = "usage"
    model: str
    input_tokens: int
    output_tokens: int
    cost_usd: float
    estimated: bool = False
    request_bytes: int | None = None
    """The size of the request, when it carried this conversation's history."""


class Notice(BaseEvent):
    """Something that the app tells the person. The model does not see it."""

    kind: Literal["notice"] = "notice"
    text: str


class DraftSaved(BaseEvent):
    kind: Literal["draft_saved"] = "draft_saved"
    version: int
    diff: str


class TurnEnded(BaseEvent):
    kind: Literal["turn_ended"] = "turn_ended"
    status: Status
    reason: str = ""


Event = Annotated[
    Message
    | Context
    | Text
    | Reasoning
    | ToolCall
    | ToolResult
    | ApprovalRequested
    | ApprovalAnswered
    | Usage
    | Notice
    | DraftSaved
    | TurnEnded,
    Field(discriminator="kind"),
]
EVENT: TypeAdapter[Event] = TypeAdapter(Event)


class EndTurn(Exception):
    """Raised anywhere inside a turn to end it, with a reason that the person can act on."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status: Status = status
        self.reason = reason

"""Everything a conversation can record. The same value is stored, sent, rendered and asserted on."""

import secrets
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

TurnStatus = Literal["done", "denied", "over_budget", "cancelled", "interrupted", "failed"]


class BaseEvent(BaseModel):
    seq: int = 0
    at: float = 0


MediaType = Literal["image/png", "image/jpeg", "image/gif", "image/webp"]


class Attachment(BaseModel):
    """A file that goes with a message. Its contents are stored beside the log."""

    id: str
    name: str
    size: int
    kind: Literal["image", "text", "long", "file"]
    """Only the start of a `long` text was read, and no text of a `file`."""
    media_type: MediaType | None = None
    """Of an image."""


class Shown(BaseModel):
    """What the model's history holds of an attachment."""

    size: int
    cut: bool
    changed: bool
    """By a policy."""


class Earlier(BaseModel):
    """What a calling program says was said before. It is trusted no more than a message."""

    role: Literal["user", "assistant"]
    text: str


class Message(BaseEvent):
    kind: Literal["message"] = "message"
    earlier: list[Earlier] = Field([], exclude_if=lambda earlier: not earlier)
    text: str
    timer: str | None = None
    """The timer that sent it, when no person did."""
    attachments: list[Attachment] = Field([], exclude_if=lambda attachments: not attachments)

    @property
    def with_file_names(self) -> str:
        """For a place that cannot show the files."""
        return "\n".join(filter(None, [*(f"[Attached: {each.name}]" for each in self.attachments), self.text]))


class Admitted(BaseEvent):
    """The message has passed the request policies. Until then it is no part of the model's history."""

    kind: Literal["admitted"] = "admitted"
    text: str | None = None
    """What a policy replaced it with."""
    attachments: list[Shown] = Field([], exclude_if=lambda attachments: not attachments)
    earlier: list[Earlier] = Field([], exclude_if=lambda earlier: not earlier)
    """The message's own, if a policy changed any of them."""


class Started(BaseEvent):
    kind: Literal["started"] = "started"
    params: dict[str, Any]


class Context(BaseEvent):
    """Something that the app tells the model along with the next message."""

    kind: Literal["context"] = "context"
    text: str
    version: int | None = None
    """The version of the draft that it shows the builder."""
    case: dict[str, Any] | None = None
    """An exchange that the person says is wrong, as an eval case that still lacks its name and expectations."""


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
    progress: str = Field("", exclude_if=lambda text: not text)
    """Of a workflow's step: its place among the others, such as "2 of 5"."""


def new_call_id() -> str:
    return f"call_{secrets.token_hex(12)}"


class Image(BaseModel):
    media_type: MediaType
    data: str
    """Base64."""


class ToolResult(BaseEvent):
    kind: Literal["tool_result"] = "tool_result"
    id: str
    output: str
    is_error: bool = False
    refused: bool = False
    seconds: float | None = None
    images: list[Image] = []
    cut: bool = False
    unchecked: bool = Field(False, exclude_if=lambda unchecked: not unchecked)
    """It stands in for a result that the policies have yet to pass. A resumed turn replaces it."""


class Form(BaseModel):
    """How a workflow's gate is answered."""

    words: Literal["none", "optional", "wanted"] = "none"
    choices: list[str] = []
    """Each is a yes, with its label as the person's words."""
    yes: str = "Approve"
    no: str = "Reject"


class ApprovalRequested(BaseEvent):
    kind: Literal["approval_requested"] = "approval_requested"
    id: str
    reason: str
    subject: str
    """The id of the tool call, or of the message, that waits."""
    tool: str | None = None
    arguments: dict[str, Any] = {}
    diff: str = ""
    remember: list[str] = []
    """Questions that a yes settles for the rest of the conversation."""
    waivers: list[str] = []
    """Those that "Allow for this conversation" settles. With none, that is not on offer."""
    expires_at: float
    session: str = ""
    agent: str | None = None
    """The sub-agent that asks."""
    form: Form | None = Field(None, exclude_if=lambda form: form is None)


class ApprovalAnswered(BaseEvent):
    kind: Literal["approval_answered"] = "approval_answered"
    id: str
    allow: bool
    for_conversation: bool = False
    expired: bool = False
    text: str = Field("", exclude_if=lambda text: not text)
    """The person's words, at a gate that takes them."""


class Usage(BaseEvent):
    kind: Literal["usage"] = "usage"
    model: str
    input_tokens: int
    output_tokens: int
    cost_usd: float
    estimated: bool = False
    request_bytes: int | None = None
    """The size of the request, when it carried this conversation's history."""
    session: str = ""


class Notice(BaseEvent):
    """Something that the app tells the person. The model does not see it."""

    kind: Literal["notice"] = "notice"
    text: str
    good: bool = False
    """It is no warning."""


class DraftSaved(BaseEvent):
    kind: Literal["draft_saved"] = "draft_saved"
    version: int
    diff: str


class TurnEnded(BaseEvent):
    kind: Literal["turn_ended"] = "turn_ended"
    status: TurnStatus
    reason: str = ""
    limit: str = Field("", exclude_if=lambda key: not key)
    """The key of the spending limit that ended it."""


class Resumed(BaseEvent):
    """Begins a turn that carries on from one that met a limit or was interrupted."""

    kind: Literal["resumed"] = "resumed"


class SessionOpened(BaseEvent):
    """A tool call has given work to a sub-agent, or with no `agent`, started another call in the background."""

    kind: Literal["session_opened"] = "session_opened"
    session: str
    parent: str
    call: str
    agent: str
    title: str


class Nested(BaseEvent):
    """An event of such a session. Its approvals and its usage are not wrapped, so that no client can miss them."""

    kind: Literal["nested"] = "nested"
    session: str
    call: str
    event: "Event"


class Collected(BaseEvent):
    kind: Literal["collected"] = "collected"


class HandedOver(BaseEvent):
    kind: Literal["handed_over"] = "handed_over"
    agent: str


class HarnessSession(BaseEvent):
    """A harness that keeps the history itself has answered. It is sent this id with the next message."""

    kind: Literal["harness_session"] = "harness_session"
    key: str
    """Which harness, where, and for which conversation."""
    id: str


class Compacted(BaseEvent):
    """The summary takes the place of the first `dropped` entries of the model's history."""

    kind: Literal["compacted"] = "compacted"
    summary: str
    dropped: int


class PolicyAdded(BaseEvent):
    kind: Literal["policy_added"] = "policy_added"
    name: str
    policy: dict[str, Any]
    summary: str = ""


class PolicyState(BaseEvent):
    kind: Literal["policy_state"] = "policy_state"
    labels: dict[str, str]
    state: dict[str, Any]


class TimerSet(BaseEvent):
    kind: Literal["timer_set"] = "timer_set"
    id: str
    due_at: float
    every: float | None
    note: str


class TimerEnded(BaseEvent):
    kind: Literal["timer_ended"] = "timer_ended"
    id: str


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
    | TurnEnded
    | Resumed
    | Admitted
    | Started
    | SessionOpened
    | Nested
    | Collected
    | HandedOver
    | HarnessSession
    | Compacted
    | PolicyAdded
    | PolicyState
    | TimerSet
    | TimerEnded,
    Field(discriminator="kind"),
]
Nested.model_rebuild()
EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def unwrapped(event: Event) -> Event:
    return event.event if event.kind == "nested" else event


class EndTurn(Exception):
    """Raised anywhere inside a turn to end it, with a reason that the person can act on."""

    def __init__(self, status: TurnStatus, reason: str, limit: str = "") -> None:
        super().__init__(reason)
        self.status: TurnStatus = status
        self.reason, self.limit = reason, limit

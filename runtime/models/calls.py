"""One model call, in no provider's format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import from_json

from runtime.events import EndTurn, ToolCall
from runtime.text.storable import is_shallow
from runtime.tools.tool import Tool
from runtime.transcript import Transcript

ENTRY_FRAMING_BYTES = 16
DEEPEST_ARGUMENTS = 50
PARAMETERS = "\n\nParameters of this conversation:\n"
"""Ends the part of a prompt that all of an agent's conversations share."""

Json = dict[str, Any]
Ending = Literal["done", "length", "refusal", "context", "unfinished"]
Wire = Literal["messages", "chat", "responses"]
"""An API in which a model is asked."""


@dataclass(frozen=True)
class Relayed:
    """A request as a vendor's harness wrote it."""

    wire: Wire
    body: "Callable[[Request], bytes]"
    """With the output cap that the meter has left."""
    headers: dict[str, str]
    size: int
    continues: bool
    """Whether the same process wrote the request before it."""
    dropped: int
    """Bytes of that one which this one leaves out, such as old thinking. They hide as many new ones in `size`."""


@dataclass(frozen=True)
class Request:
    system: str
    transcript: Transcript
    max_output_tokens: int
    tools: Sequence[Tool] = ()
    schema: Json | None = None
    """Constrains the reply to this JSON Schema, with no randomness."""
    temperature: float | None = None
    effort: str | None = None
    takes_images: bool = True
    relayed: Relayed | None = None
    cache_history: bool = True
    """False if no later request will begin with it, since writing to a cache costs extra."""

    @property
    def size(self) -> int:
        if self.relayed:
            return self.relayed.size
        history = self.transcript.history_bytes + ENTRY_FRAMING_BYTES * len(self.transcript.history)
        schema = len(str(self.schema).encode()) if self.schema else 0
        return len(self.system.encode()) + history + schema + sum(tool.size for tool in self.tools)


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    """All of the input, cached or not."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def __post_init__(self) -> None:
        if not all(isinstance(count, int) and 0 <= count < 10**9 for count in vars(self).values()):
            raise ValueError("these are not counts of tokens")


@dataclass
class PartialCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    provider_data: Json = field(default_factory=dict)

    def finished(self) -> ToolCall:
        try:
            arguments = from_json("".join(self.arguments).strip() or "{}", allow_inf_nan=False)
        except (ValueError, TypeError):
            arguments = None
        whole = isinstance(arguments, dict) and is_shallow(arguments, DEEPEST_ARGUMENTS)
        return ToolCall(
            id=self.id,
            name=self.name or "unnamed",
            arguments=arguments if whole else {},
            malformed=not whole,
            provider_data=self.provider_data,
        )


@dataclass
class Reply:
    """Filled in as the stream arrives, so that a call which breaks off can still be billed."""

    on_text: Callable[[str], None]
    began: bool = False
    calls: list[ToolCall] = field(default_factory=list)
    reasoning: list[Json] = field(default_factory=list)
    ending: Ending | None = None
    billable: bool = True
    tokens: Tokens | None = None
    counted: bool = False
    """Whether `tokens` is the provider's final count."""
    bytes_received: int = 0
    events: list[Json] = field(default_factory=list)
    """The stream as it came, if the request was relayed."""

    def say(self, piece: str) -> None:
        self.began = True
        self.count(piece)
        self.on_text(piece)

    def count(self, piece: str) -> str:
        self.bytes_received += len(piece.encode(errors="replace"))
        return piece


class CutOff(EndTurn):
    def __init__(self, cap: int) -> None:
        advice = "Ask it to continue, or raise executor.max_output_tokens."
        super().__init__("failed", f"The reply was cut off at its limit of {cap:,} tokens. {advice}")


class TooLong(EndTurn):
    def __init__(self) -> None:
        super().__init__("failed", "This is too long for the model. Send less at once, or start a new conversation.")


class RefusesImages(EndTurn):
    def __init__(self, said: str) -> None:
        super().__init__("failed", f"Its provider said: {said}")


class RefusesReasoning(EndTurn):
    def __init__(self, said: str) -> None:
        super().__init__("failed", f"The provider refused the model's earlier thinking. It said: {said}")


class GaveUp(Exception):
    """A stream that ends with an error which the SDK does not raise itself."""

    def __init__(self, body: Json) -> None:
        self.body = body


class ProviderError(Exception):
    def __init__(self, message: str, passing: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.passing, self.retry_after = passing, retry_after

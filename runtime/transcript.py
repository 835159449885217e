"""What the events of a conversation add up to: the model's history, the open questions and the spend."""

from dataclasses import dataclass, field
from typing import Literal

from runtime import events, money
from runtime.events import ApprovalRequested, Event, Reasoning, ToolCall, ToolResult

Part = str | Reasoning | ToolCall | ToolResult


@dataclass
class Entry:
    """One message of the model's history, in no provider's format."""

    role: Literal["user", "assistant", "tool"]
    parts: list[Part]

    @property
    def text(self) -> str:
        return ("\n\n" if self.role == "user" else "").join(part for part in self.parts if isinstance(part, str))


@dataclass
class Transcript:
    history: list[Entry] = field(default_factory=list)
    history_bytes: int = 0
    message: events.Message | None = None
    """The message that began the turn in progress."""
    call_ids: set[str] = field(default_factory=set)
    open_calls: dict[str, ToolCall] = field(default_factory=dict)
    calls_made: int = 0
    """Finished calls that the gate let through."""
    approvals: dict[str, ApprovalRequested] = field(default_factory=dict)
    answers: dict[str, bool] = field(default_factory=dict)
    remembered: set[str] = field(default_factory=set)
    spent: int = 0
    last_counted: events.Usage | None = None

    @property
    def waiting(self) -> list[ApprovalRequested]:
        return [approval for approval in self.approvals.values() if approval.id not in self.answers]

    def approval_for(self, subject: str) -> ApprovalRequested | None:
        return next((approval for approval in self.approvals.values() if approval.subject == subject), None)

    def calls_before(self, call: ToolCall) -> int:
        """Calls that ran, or may yet run, ahead of this one."""
        return self.calls_made + sum(other.seq < call.seq for other in self.open_calls.values())

    def apply(self, event: Event) -> None:
        match event:
            case events.Message():
                self.message = event
                self._add("user", event.text)
            case events.Context():
                self._add("user", event.text)
            case events.Text():
                self._add("assistant", event.text)
            case Reasoning():
                self._add("assistant", event)
            case ToolCall():
                self.call_ids.add(event.id)
                self.open_calls[event.id] = event
                self._add("assistant", event)
            case ToolResult():
                del self.open_calls[event.id]
                self.calls_made += not event.refused
                self._add("tool", event)
            case ApprovalRequested():
                self.approvals[event.id] = event
            case events.ApprovalAnswered():
                self.answers[event.id] = event.allow
                if event.allow:
                    self.remembered.update(self.approvals[event.id].remember)
            case events.Usage():
                self.spent += money.from_usd(event.cost_usd)
                if event.request_bytes is not None and not event.estimated:
                    self.last_counted = event
            case events.TurnEnded():
                if event.status == "denied" and self.history[-1].role == "user":
                    self._forget_message()
                self.message = None
                self.approvals.clear()

    def _add(self, role: Literal["user", "assistant", "tool"], part: Part) -> None:
        self.history_bytes += size_of(part)
        if not self.history or self.history[-1].role != role:
            self.history.append(Entry(role, []))
        parts = self.history[-1].parts
        if role == "assistant" and isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)

    def _forget_message(self) -> None:
        """A denied message must not reach the model with the next one."""
        self.history_bytes -= size_of(self.history[-1].parts.pop())
        if not self.history[-1].parts:
            self.history.pop()


def size_of(part: Part) -> int:
    return len((part if isinstance(part, str) else part.model_dump_json()).encode())

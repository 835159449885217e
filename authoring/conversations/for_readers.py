"""What a reader gets of a log: what the page shows, and nothing that was meant only for the model or the policies."""

from typing import Any

from runtime.events import Event, Nested

FIELDS = {
    "started": {"params"},
    "message": {"text", "earlier", "timer", "attachments"},
    "text": {"text"},
    "tool_call": {"id", "name", "arguments", "progress"},
    "tool_result": {"id", "output", "is_error", "refused", "seconds", "images", "cut"},
    "approval_requested": {"id", "reason", "subject", "tool", "arguments", "expires_at", "session", "agent"},
    "approval_answered": {"id", "allow", "for_conversation", "expired", "text"},
    "usage": {"model", "input_tokens", "output_tokens", "cost_usd", "estimated", "session"},
    "notice": {"text"},
    "turn_ended": {"status", "reason"},
    "session_opened": {"session", "parent", "call", "agent", "title"},
    "nested": {"session", "call"},
    "handed_over": {"agent"},
    "compacted": set(),
    "resumed": set(),
    "policy_added": {"summary"},
}
"""A kind or a field that is not listed stays private."""


def for_reader(event: Event) -> dict[str, Any]:
    """A private event keeps its number, so that paging and reconnecting work as they do for the owner."""
    if event.kind not in FIELDS:
        return {"seq": event.seq, "at": event.at, "kind": "private"}
    shown = event.model_dump(mode="json", include={"seq", "at", "kind", *FIELDS[event.kind]})
    return shown | {"event": for_reader(event.event)} if isinstance(event, Nested) else shown

"""Events as HTML. A reload and a socket render the same templates, `events/<kind>.html`."""

from collections.abc import Iterator
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from authoring import markdown
from authoring.conversations.models import Conversation
from authoring.conversations.records import load_events
from authoring.conversations.tool_rows import is_proposal
from runtime.events import ApprovalAnswered, Context, Event, Reasoning, Text, ToolCall, ToolResult, TurnEnded, Usage
from runtime.money import dollars
from runtime.transcript import Transcript

ALWAYS_RENDERED = 2000
REGROWTH = 1.2

Patch = dict[str, str]
"""`replace` swaps elements by id, and `put` also adds those that are new. The rest grow a reply's open end."""


def chat_context(conversation: Conversation) -> dict[str, Any]:
    events, transcript = load_events(conversation.id), Transcript()
    for event in events:
        transcript.apply(event)
    outcomes = {event.id: event for event in events if isinstance(event, ToolResult | ApprovalAnswered)}
    joined = list(_join_text(events))
    html = "".join(
        _render(conversation, event, outcome=outcomes.get(getattr(event, "id", "")))
        for event in joined
        if _is_shown(event) and not isinstance(event, ToolResult | ApprovalAnswered)
    )
    # The socket sends a reply that is still arriving from its start, to replace what the page has of it.
    after = joined[-1].seq - 1 if joined and isinstance(joined[-1], Text) else len(events)
    return {"conversation": conversation, "html": mark_safe(html), "after": after, **state_of(transcript)}


def state_of(transcript: Transcript) -> dict[str, Any]:
    state = "waiting" if transcript.waiting else "working" if transcript.message else "idle"
    return {"state": state, "spent": dollars(transcript.spent)}


class Feed:
    """Turns a socket's events into patches. What it sends for a reply grows in step with the reply."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.resume_after = 0
        self._reply: Text | None = None
        self._open_end = ""
        self._rendered = 0

    def patches(self, events: list[Event]) -> list[Patch]:
        patches: list[Patch] = []
        for event in _join_text(events):
            if isinstance(event, Text):
                patches += self._grow(event)
                continue
            if self._reply:
                patches.append({"put": _render(self.conversation, self._reply)})
                self._reply = None
            if _is_shown(event):
                how = "replace" if isinstance(event, ToolResult | ApprovalAnswered) else "put"
                patches.append({how: _render(self.conversation, event)})
            self.resume_after = event.seq
        return patches

    def _grow(self, piece: Text) -> Iterator[Patch]:
        if self._reply is None:
            self._reply, self._open_end, self._rendered = Text(seq=piece.seq, text=""), "", 0
            self.resume_after = piece.seq - 1
            yield {"put": _render(self.conversation, self._reply, streaming=True)}
        self._reply.text += piece.text
        self._open_end += piece.text
        if ALWAYS_RENDERED < len(self._open_end) < self._rendered * REGROWTH:
            yield {"text": piece.text}
            return
        settled, self._open_end = markdown.split_settled(self._open_end)
        self._rendered = len(self._open_end)
        yield {"before": markdown.render(settled), "end": markdown.render(self._open_end)}


def _join_text(events: list[Event]) -> Iterator[Event]:
    pieces: list[Text] = []
    for event in (*events, None):
        if isinstance(event, Text):
            pieces.append(event)
            continue
        if pieces:
            yield Text(seq=pieces[0].seq, text="".join(piece.text for piece in pieces))
            pieces = []
        if event:
            yield event


def _is_shown(event: Event) -> bool:
    if isinstance(event, ToolCall):
        return not is_proposal(event.name)
    quiet_end = isinstance(event, TurnEnded) and event.status == "done"
    return (
        not quiet_end
        and not isinstance(event, Context | Reasoning | Usage)
        and event.kind
        in (
            "message",
            "text",
            "tool_result",
            "approval_requested",
            "approval_answered",
            "notice",
            "draft_saved",
            "turn_ended",
        )
    )


def _render(conversation: Conversation, event: Event, **context: Any) -> SafeString:
    context |= {"event": event, "chat": f"c{conversation.id.hex[:12]}", "agent_id": conversation.agent_id}
    return render_to_string(f"events/{event.kind}.html", context)

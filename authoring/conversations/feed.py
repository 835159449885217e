"""Events as HTML. A reload and a socket render the same templates, `events/<kind>.html`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from authoring import markdown
from authoring.agents.drafts import read_version
from authoring.conversations import attaching
from authoring.conversations.access import why_silent
from authoring.conversations.models import Conversation
from authoring.conversations.reading import FIELDS
from authoring.conversations.records import load_events
from authoring.conversations.tool_rows import is_proposal
from authoring.documents.passages import Passages, Sources
from runtime.attachments.taking import LARGEST, MOST_A_MESSAGE
from runtime.events import ApprovalAnswered, Event, Nested, Text, ToolCall, ToolResult, TurnEnded, Usage
from runtime.money import dollars
from runtime.transcript import Transcript

ALWAYS_RENDERED = 2000
REGROWTH = 1.2
UNSEEN = {
    "context",
    "reasoning",
    "usage",
    "admitted",
    "session_opened",
    "policy_state",
    "harness_session",
    "timer_set",
    "timer_ended",
    "collected",
    "resumed",
}

Patch = dict[str, str]
"""`replace` swaps elements by id, and `put` also adds new ones `into` a call. The rest grow a reply's open end."""


@dataclass
class Item:
    """An event, the session that it belongs to, and the tool call under which it shows."""

    event: Event
    session: str = ""
    call: str = ""


class Renderer:
    def __init__(self, conversation: Conversation, transcript: Transcript, reader: bool, talks: bool) -> None:
        self.chat, self._reader = f"c{conversation.id.hex[:12]}", reader
        forks = talks and conversation.version_id is not None
        self._context = {"chat": self.chat, "agent_id": conversation.agent_id, "talks": talks, "forks": forks}
        self._context["conversation_id"] = conversation.id
        self._sessions = transcript.tree.sessions
        self.passages = Passages(self.chat)

    def shows(self, item: Item) -> bool:
        return _is_shown(item) and (not self._reader or item.event.kind in FIELDS)

    def __call__(self, item: Item, **context: Any) -> SafeString:
        context |= self._context | {"event": item.event, "session": self._sessions.get(item.session)}
        if isinstance(item.event, Text):
            sources = self.passages.before(item.event.seq)
            context |= {"html": markdown.render(item.event.text, sources), "cited": sources.cited}
        elif isinstance(item.event, ToolCall | ToolResult):
            context["found"] = self.passages.by_call.get(item.event.id)
        return render_to_string(f"events/{item.event.kind}.html", context)


@dataclass
class Cursor:
    """The last event after which no reply was under way. From there, a replay sends every reply from its start."""

    after: int = 0
    _speaking: set[str] = field(default_factory=set)

    def advance(self, events: Iterable[Event]) -> int:
        for event in events:
            item = _item(event)
            if not self._speaking:
                self.after = event.seq - 1
            (self._speaking.add if isinstance(item.event, Text) else self._speaking.discard)(item.session)
            if not self._speaking:
                self.after = event.seq
        return self.after


def chat_context(conversation: Conversation, reader: bool = False) -> dict[str, Any]:
    events, transcript = load_events(conversation.id), Transcript()
    for event in events:
        transcript.apply(event)
    silent = None if reader else why_silent(conversation)
    talks = not (reader or silent)
    render = Renderer(conversation, transcript, reader, talks)
    spec = read_version(conversation.agent, conversation.version).spec if conversation.version else None
    chat = {"conversation": conversation, "html": whole(events, render), "after": Cursor().advance(events)}
    chat |= {"id": render.chat, "reader": reader, "talks": talks, "silent": silent}
    chat["harness"] = spec.executor.harness if spec and spec.executor.harness != "api" else None
    chat["waiting_files"] = attaching.waiting(conversation) if talks else []
    chat["file_limits"] = {"largest": LARGEST, "most": MOST_A_MESSAGE}
    chat["suggestions"] = spec.suggestions if spec else []
    return chat | {"cancellable": spec is None or spec.cancellable} | state_of(transcript)


def whole(events: list[Event], render: Renderer) -> SafeString:
    under = defaultdict[str, list[Item]](list)
    outcomes: dict[str, Event] = {}
    render.passages.note(events)
    for item in filter(render.shows, joined(events)):
        if isinstance(item.event, ToolResult | ApprovalAnswered):
            outcomes[item.event.id] = item.event
        else:
            under[item.call].append(item)

    def html(call: str) -> SafeString:
        keyed = ((item, getattr(item.event, "id", "")) for item in under[call])
        return mark_safe("".join(render(i, outcome=outcomes.get(key), nested=key and html(key)) for i, key in keyed))

    return html("")


def state_of(transcript: Transcript) -> dict[str, Any]:
    state = "waiting" if transcript.waiting else "working" if transcript.busy else "idle"
    return {"state": state, "spent": dollars(transcript.spent), "timers": len(transcript.tree.timers)}


@dataclass
class _OpenReply:
    item: Item
    text: Text
    sources: Sources
    open_end: str = ""
    rendered: int = 0


class Feed:
    """Turns a socket's events into patches. What it sends for a reply grows in step with the reply."""

    def __init__(
        self,
        conversation: Conversation,
        transcript: Transcript,
        reader: bool = False,
        talks: bool = True,
        earlier: Iterable[Event] = (),
    ) -> None:
        """`earlier` are the events before those that it will get, whose passages a reply may cite."""
        self._render = Renderer(conversation, transcript, reader, talks)
        self._render.passages.note(earlier)
        self._replies: dict[str, _OpenReply] = {}

    def patches(self, events: list[Event]) -> list[Patch]:
        patches: list[Patch] = []
        self._render.passages.note(events)
        for item in joined(events):
            if isinstance(item.event, Text):
                patches += self._grow(item, item.event)
                continue
            if reply := self._replies.pop(item.session, None):
                patches.append(self._put(reply.item))
            if isinstance(item.event, ToolResult | ApprovalAnswered):
                patches.append({"replace": self._render(item)})
            elif self._render.shows(item):
                patches.append(self._put(item))
        return patches

    def _put(self, item: Item, **context: Any) -> Patch:
        into = {"into": f"{self._render.chat}-nested-{item.call}"} if item.call else {}
        return {"put": self._render(item, **context)} | into

    def _grow(self, item: Item, piece: Text) -> Iterator[Patch]:
        if item.session not in self._replies:
            whole = Text(seq=piece.seq, text="")
            sources = self._render.passages.before(piece.seq)
            self._replies[item.session] = _OpenReply(Item(whole, item.session, item.call), whole, sources)
            yield self._put(self._replies[item.session].item, streaming=True)
        reply = self._replies[item.session]
        target = {"reply": f"{self._render.chat}-{reply.text.seq}"}
        reply.text.text += piece.text
        reply.open_end += piece.text
        if ALWAYS_RENDERED < len(reply.open_end) < reply.rendered * REGROWTH:
            yield target | {"text": piece.text}
            return
        settled, reply.open_end = markdown.split_settled(reply.open_end)
        reply.rendered = len(reply.open_end)
        end = markdown.without_unfinished_citation(reply.open_end)
        yield target | {"before": markdown.render(settled, reply.sources), "end": markdown.render(end, reply.sources)}


def _item(event: Event) -> Item:
    if isinstance(event, Nested):
        return Item(event.event, event.session, event.call)
    return Item(event, event.session if isinstance(event, Usage) else "")


def joined(events: list[Event]) -> list[Item]:
    """With each run of one session's pieces joined, in the place of the first."""
    items: list[Item] = []
    runs: dict[str, Text] = {}
    for item in map(_item, events):
        if not isinstance(item.event, Text):
            runs.pop(item.session, None)
        elif item.session in runs:
            runs[item.session].text += item.event.text
            continue
        else:
            item.event = runs[item.session] = item.event.model_copy()
        items.append(item)
    return items


def _is_shown(item: Item) -> bool:
    if isinstance(item.event, ToolCall):
        return not is_proposal(item.event.name)
    if isinstance(item.event, TurnEnded):
        return bool(item.session) or item.event.status != "done"
    return item.event.kind not in UNSEEN

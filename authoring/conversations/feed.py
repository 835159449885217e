"""Events as HTML. A reload and a socket render the same templates, `events/<kind>.html`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Final

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from authoring.conversations.for_readers import FIELDS
from authoring.conversations.growing import GrowingReply
from authoring.conversations.models import Conversation
from authoring.conversations.tool_rows import is_proposal
from authoring.documents.passages import Passages
from authoring.pages import markdown
from runtime.events import Event, Text, ToolCall, ToolResult, TurnEnded
from runtime.knowledge.citations import ids_in
from runtime.money import dollars
from runtime.transcript import Transcript

CHARACTERS_AN_EVENT = 200
OUTCOMES: Final = ("tool_result", "approval_answered")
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
"""`replace` swaps elements by id, and `put` also adds new ones `into` a call. The rest grow a `reply`."""


@dataclass(slots=True)
class Item:
    """An event, the session that it belongs to, and the tool call under which it shows."""

    event: Event
    session: str = ""
    call: str = ""


def chat_id(conversation: Conversation) -> str:
    return f"c{conversation.id.hex[:12]}"


class Renderer:
    def __init__(
        self, conversation: Conversation, transcript: Transcript, reader: bool, talks: bool, with_passages: bool = False
    ) -> None:
        """Without `with_passages`, the page asks for those of a search, and gets what its viewer may see."""
        self.chat, self._reader = chat_id(conversation), reader
        forks = talks and conversation.version_id is not None
        self._context = {"chat": self.chat, "agent_id": conversation.agent_id, "talks": talks, "forks": forks}
        self._context |= {"conversation_id": conversation.id, "with_passages": with_passages}
        self._sessions = transcript.tree.sessions
        self.passages = Passages(self.chat)

    def is_row(self, item: Item) -> bool:
        return _is_row(item) and (not self._reader or item.event.kind in FIELDS)

    def __call__(self, item: Item, **context: Any) -> SafeString:
        context |= self._context | {"event": item.event, "session": self._sessions.get(item.session)}
        if isinstance(item.event, Text):
            sources = self.passages.before(item.event.seq)
            context |= {"html": markdown.render(item.event.text, sources), "cited": sources.cited}
        elif isinstance(item.event, ToolCall | ToolResult):
            context["found"] = self.passages.by_call.get(item.event.id)
        return render_to_string(f"events/{item.event.kind}.html", context)


@dataclass
class ReplayPoint:
    """The last event after which no reply was under way. From there, a replay sends every reply from its start."""

    after: int = 0
    _speaking: set[str] = field(default_factory=set)

    def advance(self, events: Iterable[Event]) -> int:
        speaking, after = self._speaking, self.after
        for event in events:
            if not speaking:
                after = event.seq - 1
            own, session, _ = _placed(event)
            (speaking.add if own.kind == "text" else speaking.discard)(session)
            if not speaking:
                after = event.seq
        self.after = after
        return after


def whole(events: list[Event], render: Renderer) -> SafeString:
    items = joined(events)
    render.passages.note(events)
    return tree_of(filter(render.is_row, items), outcomes_in(items), render)


def outcomes_in(items: list[Item]) -> dict[str, Event]:
    """By the id of the call or the question, in whose row each shows."""
    return {item.event.id: item.event for item in items if item.event.kind in OUTCOMES}


def tree_of(rows: Iterable[Item], outcomes: dict[str, Event], render: Renderer) -> SafeString:
    under = defaultdict[str, list[Item]](list)
    for row in rows:
        under[row.call].append(row)

    def html(call: str) -> SafeString:
        keyed = ((item, getattr(item.event, "id", "")) for item in under[call])
        return mark_safe("".join(render(i, outcome=outcomes.get(key), nested=key and html(key)) for i, key in keyed))

    return html("")


def state_of(transcript: Transcript, shown: int) -> dict[str, Any]:
    """The transcript runs ahead of what is stored. A turn is not over until its end is among the `shown` events."""
    works = transcript.busy or (transcript.ended is not None and transcript.ended.seq > shown)
    state = "waiting" if transcript.waiting else "working" if works else "idle"
    return {"state": state, "spent": dollars(transcript.spent), "timers": len(transcript.tree.timers)}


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
        self._replies: dict[str, tuple[Item, GrowingReply]] = {}

    def work_for(self, events: list[Event]) -> int:
        """About how many characters their patches would render."""
        work = 0
        for own, session, _ in map(_placed, events):
            _, reply = self._replies.get(session, (None, None))
            if own.kind == "text":
                work += reply.work_for(own.text) if reply else len(own.text)
            else:
                work += CHARACTERS_AN_EVENT + (sum(map(len, reply.pieces)) if reply else 0)
        return work

    def patches(self, events: list[Event]) -> list[Patch]:
        patches: list[Patch] = []
        self._render.passages.note(events)
        for item in joined(events):
            if isinstance(item.event, Text):
                patches += self._grow(item, item.event)
                continue
            if item.session in self._replies:
                patches.append(self._finish(*self._replies.pop(item.session)))
            if item.event.kind in OUTCOMES:
                patches.append({"replace": self._render(item)})
            elif self._render.is_row(item):
                patches.append(self._put(item))
        return patches

    def _put(self, item: Item) -> Patch:
        into = {"into": f"{self._render.chat}-nested-{item.call}"} if item.call else {}
        return {"put": self._render(item)} | into

    def _grow(self, item: Item, piece: Text) -> Iterator[Patch]:
        if item.session not in self._replies:
            self._replies[item.session] = item, GrowingReply(self._render.passages.before(piece.seq))
            yield self._put(Item(Text(seq=piece.seq, text=""), item.session, item.call))
        first, reply = self._replies[item.session]
        if growth := reply.grow(piece.text):
            yield {"reply": f"{self._render.chat}-{first.event.seq}"} | growth

    def _finish(self, first: Item, reply: GrowingReply) -> Patch:
        """Rendered as a whole, since its end can change its start: a loose list, a link's definition."""
        return self._put(Item(Text(seq=first.event.seq, text="".join(reply.pieces)), first.session, first.call))


def _placed(event: Event) -> tuple[Event, str, str]:
    """By `kind`, here and wherever a whole log is walked: `isinstance` on a model takes several times as long."""
    if event.kind == "nested":
        return event.event, event.session, event.call
    return event, event.session if event.kind == "usage" else "", ""


def joined(events: list[Event]) -> list[Item]:
    """With each run of one session's pieces joined, in the place of the first."""
    items: list[Item] = []
    runs: dict[str, list[str]] = {}
    replies: list[tuple[Item, list[str]]] = []
    for event, session, call in map(_placed, events):
        if event.kind != "text":
            runs.pop(session, None)
            items.append(Item(event, session, call))
        elif session in runs:
            runs[session].append(event.text)
        else:
            runs[session] = [event.text]
            items.append(Item(event, session, call))
            replies.append((items[-1], runs[session]))
    for item, pieces in replies:
        if len(pieces) > 1:
            item.event = Text(seq=item.event.seq, at=item.event.at, text="".join(pieces))
    return items


def cited_in(items: Iterable[Item]) -> set[str]:
    """The ids of the passages that any reply cites."""
    return {each for item in items if item.event.kind == "text" for each in ids_in(item.event.text)}


def _is_row(item: Item) -> bool:
    if isinstance(item.event, ToolCall):
        return not is_proposal(item.event.name)
    if isinstance(item.event, TurnEnded):
        return bool(item.session) or item.event.status != "done"
    return item.event.kind not in UNSEEN and item.event.kind not in OUTCOMES

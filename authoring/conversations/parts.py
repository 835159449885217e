"""A page shows the end of a conversation, and asks for the parts before it as the reader scrolls up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from asgiref.sync import async_to_sync
from django.utils.safestring import SafeString

from authoring.agents.drafts import spec_of
from authoring.conversations import attaching, live
from authoring.conversations.access import why_silent
from authoring.conversations.feed import Item, Renderer, ReplayPoint, joined, outcomes_in, state_of, tree_of
from authoring.conversations.models import Conversation
from authoring.conversations.records import load_events
from runtime.attachments.taking import LARGEST, MOST_A_MESSAGE
from runtime.events import Event, Message, ToolResult
from runtime.transcript import Transcript

ROWS = 40
CHARACTERS_A_ROW = 500
OUTPUT_CHARACTERS_A_ROW = 10_000


@dataclass
class Snapshot:
    events: list[Event]
    transcript: Transcript
    state: dict[str, Any]
    unfinished: set[str]
    """The ids of the questions that wait, and of the calls under which more may yet appear."""


@dataclass
class Part:
    html: SafeString
    before: int
    """The part that comes before it ends before this event. 0 when there is none."""
    turn: int
    """The person's message that began the turn in which it starts, if that is in an earlier part."""


def chat_context(conversation: Conversation, reader: bool = False) -> dict[str, Any]:
    snapshot = snapshot_of(conversation)
    silent = None if reader else why_silent(conversation)
    talks = not (reader or silent)
    render, after = Renderer(conversation, snapshot.transcript, reader, talks), ReplayPoint().advance(snapshot.events)
    # The socket repeats what follows `after`, and must find that on the page.
    part = part_of(snapshot, render, len(snapshot.events) + 1, at_least_after=after)
    spec = spec_of(conversation.agent, conversation.version)
    chat = {"conversation": conversation, "part": part, "after": after}
    chat |= {"id": render.chat, "reader": reader, "talks": talks, "silent": silent}
    chat["harness"] = spec.executor.harness if spec and spec.executor.harness != "api" else None
    chat["waiting_files"] = attaching.waiting(conversation) if talks else []
    chat["file_limits"] = {"largest": LARGEST, "most": MOST_A_MESSAGE}
    chat["description"] = spec.description if spec and talks else ""
    chat["has_params"] = bool(spec and spec.params)
    chat["suggestions"] = spec.suggestions if spec else []
    return chat | {"cancellable": spec is None or spec.cancellable} | snapshot.state


def earlier_part(conversation: Conversation, reader: bool, before: int) -> Part:
    snapshot, talks = snapshot_of(conversation), not (reader or why_silent(conversation))
    return part_of(snapshot, Renderer(conversation, snapshot.transcript, reader, talks), before)


def snapshot_of(conversation: Conversation) -> Snapshot:
    if held := async_to_sync(_held)(conversation):
        snapshot, events = held
        return replace(snapshot, events=list(events))
    stored, transcript = load_events(conversation.id), Transcript()
    for event in stored:
        transcript.apply(event)
    return replace(_standing(transcript, len(stored)), events=stored)


async def _held(conversation: Conversation) -> tuple[Snapshot, Iterator[Event]] | None:
    """Taken on the event loop, where the log changes. The events take long to unpack, and are left to the caller."""
    log = await live.held_log(conversation.id)
    return (_standing(log.transcript, log.stored), islice(log.events, log.stored)) if log else None


def _standing(top: Transcript, stored: int) -> Snapshot:
    resumes_from = top.last_message.seq if top.resumable and top.last_message else math.inf
    going = (s for s in top.tree.sessions.values() if s.busy or (s.opened and s.opened.seq > resumes_from and _cut(s)))
    unfinished = {session.opened_by for session in going} | {approval.id for approval in top.waiting}
    return Snapshot([], top, state_of(top, stored), unfinished)


def _cut(session: Transcript) -> bool:
    return session.ended is not None and session.ended.status != "done"


def part_of(snapshot: Snapshot, render: Renderer, before: int, at_least_after: int | None = None) -> Part:
    """The last rows before an event, inside the calls that they belong to. The newest part adds the unfinished."""
    items = joined(snapshot.events)
    outcomes = outcomes_in(items)
    earlier = (item for item in reversed(items) if item.event.seq < before and render.is_row(item))
    rows, room = list[Item](), float(ROWS)
    for item in earlier:
        rows.append(item)
        room -= _size(item, outcomes)
        # A part begins with a turn, unless that is far.
        is_full = room <= -ROWS / 2 or (room <= 0 and _begins_turn(item))
        if is_full and (at_least_after is None or item.event.seq <= at_least_after):
            break
    start = rows[-1].event.seq if next(earlier, None) else 0
    turn = _turn_at(items, start)
    named = {item.event.id: item for item in items if item.event.kind in ("tool_call", "approval_requested")}
    if at_least_after is not None:
        rows += [named[each] for each in snapshot.unfinished if each in named and render.is_row(named[each])]
    shown = {each.event.seq: each for row in rows for each in _with_calls_around(row, named) if render.is_row(each)}
    render.passages.note(snapshot.events)
    return Part(tree_of([shown[seq] for seq in sorted(shown)], outcomes, render), start, turn)


def _with_calls_around(item: Item, calls: dict[str, Item]) -> Iterator[Item]:
    yield item
    if item.call in calls:
        yield from _with_calls_around(calls[item.call], calls)


def _size(item: Item, outcomes: dict[str, Event]) -> float:
    """In rows. A tool's output is folded away, and is no Markdown, so it costs much less than a reply."""
    result = outcomes.get(getattr(item.event, "id", ""))
    output = len(result.output) + sum(len(i.data) for i in result.images) if isinstance(result, ToolResult) else 0
    return 1 + len(getattr(item.event, "text", "")) / CHARACTERS_A_ROW + output / OUTPUT_CHARACTERS_A_ROW


def _begins_turn(item: Item) -> bool:
    return item.event.kind == "message" and not item.session


def _turn_at(items: list[Item], seq: int) -> int:
    began = next((item.event for item in reversed(items) if item.event.seq <= seq and _begins_turn(item)), None)
    return began.seq if isinstance(began, Message) and began.seq < seq and not began.timer else 0

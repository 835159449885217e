"""Conversations and their events in the database."""

from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from authoring.conversations import search
from authoring.conversations.models import OpenApproval, StoredEvent
from authoring.storage import sql
from runtime.events import EVENT, ApprovalAnswered, ApprovalRequested, Event, Text, TurnEnded

FIRST_TITLE = 80
ROWS_A_STATEMENT = 300

ADD_EVENTS = "INSERT INTO conversations_storedevent (conversation_id, seq, json) VALUES "
TOUCH = """
    UPDATE conversations_conversation
    SET active = %s, awake = COALESCE(%s, awake), title = COALESCE(title, %s), unsent = COALESCE(%s, unsent)
    WHERE id = %s
"""


class Batch(NamedTuple):
    conversation_id: UUID
    events: list[Event]
    awake: bool | None = None
    """None when that has not changed."""


def events_after(conversation_id: UUID, seq: int) -> "QuerySet[StoredEvent, str]":
    rows = StoredEvent.objects.filter(conversation_id=conversation_id, seq__gt=seq)
    return rows.order_by("seq").values_list("json", flat=True)


def load_events(conversation_id: UUID, after: int = 0) -> list[Event]:
    return [EVENT.validate_json(text) for text in events_after(conversation_id, after)]


def store_events(conversation_id: UUID, events: list[Event], awake: bool | None = None) -> None:
    store_batches([Batch(conversation_id, events, awake)])


@transaction.atomic
def store_batches(batches: list[Batch]) -> None:
    """In the middle of turns this is one statement. The rest happens where a turn begins, asks or ends."""
    rows = [(sql.key(id), event.seq, event.model_dump_json()) for id, events, _ in batches for event in events]
    for start in range(0, len(rows), ROWS_A_STATEMENT):
        some = rows[start : start + ROWS_A_STATEMENT]
        sql.run(ADD_EVENTS + sql.marks(len(some), "(%s, %s, %s)"), [value for row in some for value in row])
    for batch in batches:
        if batch.awake is not None or not all(isinstance(event, Text) for event in batch.events):
            _keep_questions(batch.conversation_id, batch.events)
            _keep_listed(*batch)


def title_from(events: list[Event]) -> str | None:
    """Of a conversation that has none yet. None if the person says nothing in these events."""
    for event in events:
        if event.kind == "message" and not event.timer:
            words = event.text.strip() or ", ".join(each.name for each in event.attachments)
            return Truncator(one_line(words[: 10 * FIRST_TITLE])).chars(FIRST_TITLE)[:FIRST_TITLE]
    return None


def _keep_listed(conversation_id: UUID, events: list[Event], awake: bool | None) -> None:
    said = (title := title_from(events)) is not None
    ends = [event.seq for event in events if isinstance(event, TurnEnded)]
    if ends:
        search.index(conversation_id, ends[-1])
    if said or ends or awake is not None:
        sql.run(TOUCH, [sql.moment(timezone.now()), awake, title, "" if said else None, sql.key(conversation_id)])


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def _keep_questions(conversation_id: UUID, events: list[Event]) -> None:
    if asked := [event for event in events if isinstance(event, ApprovalRequested)]:
        OpenApproval.objects.bulk_create(
            OpenApproval(
                conversation_id=conversation_id, approval_id=q.id, expires_at=q.expires_at, json=q.model_dump_json()
            )
            for q in asked
        )
    if answered := [event.id for event in events if isinstance(event, ApprovalAnswered)]:
        OpenApproval.objects.filter(conversation_id=conversation_id, approval_id__in=answered).delete()

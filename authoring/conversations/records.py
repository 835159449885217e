"""Conversations and their events in the database."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.text import Truncator

from authoring.conversations import search
from authoring.conversations.models import Conversation, Question, StoredEvent
from runtime.events import EVENT, ApprovalAnswered, ApprovalRequested, Event, Message, TurnEnded

FIRST_TITLE = 80


def events_after(conversation_id: UUID, seq: int) -> "QuerySet[StoredEvent, str]":
    rows = StoredEvent.objects.filter(conversation_id=conversation_id, seq__gt=seq)
    return rows.order_by("seq").values_list("json", flat=True)


def load_events(conversation_id: UUID, after: int = 0) -> list[Event]:
    return [EVENT.validate_json(text) for text in events_after(conversation_id, after)]


@transaction.atomic
def store_events(conversation_id: UUID, events: list[Event], awake: bool | None = None) -> None:
    """In the middle of a turn this is one statement. The rest happens where a turn begins, asks or ends."""
    StoredEvent.objects.bulk_create(
        StoredEvent(conversation_id=conversation_id, seq=event.seq, json=event.model_dump_json()) for event in events
    )
    _keep_questions(conversation_id, events)
    changes: dict[str, Any] = {} if awake is None else {"awake": awake}
    if said := next((event for event in events if isinstance(event, Message) and not event.timer), None):
        words = said.text.strip() or ", ".join(each.name for each in said.attachments)
        title = Truncator(one_line(words[: 10 * FIRST_TITLE])).chars(FIRST_TITLE)[:FIRST_TITLE]
        changes |= {"title": Coalesce("title", Value(title)), "unsent": ""}
    ends = [event.seq for event in events if isinstance(event, TurnEnded)]
    if ends:
        search.index(conversation_id, ends[-1])
    if changes or ends:
        Conversation.objects.filter(id=conversation_id).update(active=timezone.now(), **changes)


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def _keep_questions(conversation_id: UUID, events: list[Event]) -> None:
    if asked := [event for event in events if isinstance(event, ApprovalRequested)]:
        Question.objects.bulk_create(
            Question(
                conversation_id=conversation_id, approval_id=q.id, expires_at=q.expires_at, json=q.model_dump_json()
            )
            for q in asked
        )
    if answered := [event.id for event in events if isinstance(event, ApprovalAnswered)]:
        Question.objects.filter(conversation_id=conversation_id, approval_id__in=answered).delete()

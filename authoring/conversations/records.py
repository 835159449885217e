"""Conversations and their events in the database."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from authoring.conversations.models import Conversation, StoredEvent
from runtime.events import EVENT, Event


def events_after(conversation_id: UUID, seq: int) -> "QuerySet[StoredEvent, str]":
    rows = StoredEvent.objects.filter(conversation_id=conversation_id, seq__gt=seq)
    return rows.order_by("seq").values_list("json", flat=True)


def load_events(conversation_id: UUID) -> list[Event]:
    return [EVENT.validate_json(text) for text in events_after(conversation_id, 0)]


@transaction.atomic
def store_events(conversation_id: UUID, events: list[Event], awake: bool | None = None) -> None:
    StoredEvent.objects.bulk_create(
        StoredEvent(conversation_id=conversation_id, seq=event.seq, json=event.model_dump_json()) for event in events
    )
    if awake is not None:
        Conversation.objects.filter(id=conversation_id).update(awake=awake)

"""Conversations and their events in the database."""

import shutil
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from authoring.accounts.models import Person
from authoring.agents.models import Agent
from authoring.conversations.models import Conversation, StoredEvent
from authoring.refusals import Conflict
from runtime.events import EVENT, Event, Message, TurnEnded


def start_talking(person: Person, agent: Agent) -> Conversation:
    if agent.draft is None:
        raise Conflict("This agent has no file yet. Describe it to the builder first.")
    return Conversation.objects.create(person=person, agent=agent, version=agent.draft)


@transaction.atomic
def start_building(person: Person, agent: Agent | None) -> Conversation:
    return Conversation.objects.create(person=person, agent=agent or Agent.objects.create(owner=person))


def delete_agent(agent: Agent) -> None:
    workspaces = [folder for each in agent.conversations.all() for folder in (each.workspace, each.results)]
    agent.delete()
    for workspace in workspaces:
        shutil.rmtree(workspace, ignore_errors=True)


def events_after(conversation_id: UUID, seq: int) -> "QuerySet[StoredEvent, str]":
    rows = StoredEvent.objects.filter(conversation_id=conversation_id, seq__gt=seq)
    return rows.order_by("seq").values_list("json", flat=True)


def load_events(conversation_id: UUID) -> list[Event]:
    return [EVENT.validate_json(text) for text in events_after(conversation_id, 0)]


@transaction.atomic
def store_events(conversation_id: UUID, events: list[Event]) -> None:
    StoredEvent.objects.bulk_create(
        StoredEvent(conversation_id=conversation_id, seq=event.seq, json=event.model_dump_json()) for event in events
    )
    if edges := [event for event in events if isinstance(event, Message | TurnEnded)]:
        Conversation.objects.filter(id=conversation_id).update(in_turn=isinstance(edges[-1], Message))

"""Conversations and their events in the database."""

import shutil
import time
from collections.abc import Mapping
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from authoring.accounts.models import Person
from authoring.agents.drafts import read_version
from authoring.agents.models import Agent
from authoring.conversations.models import Conversation, StoredEvent
from authoring.refusals import Conflict, Refused
from runtime.events import EVENT, Event, Started
from runtime.spec.params import parse_params


@transaction.atomic
def start_talking(person: Person, agent: Agent, given: Mapping[str, object] | None = None) -> Conversation:
    if agent.draft is None:
        raise Conflict("This agent has no file yet. Describe it to the builder first.")
    spec = read_version(agent, agent.draft).spec
    try:
        params = parse_params(spec, given or {}) if spec else {}
    except ValueError as error:
        raise Refused(str(error)) from error
    conversation = Conversation.objects.create(person=person, agent=agent, version=agent.draft)
    if params:
        store_events(conversation.id, [Started(seq=1, at=round(time.time(), 3), params=params)])
    return conversation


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
def store_events(conversation_id: UUID, events: list[Event], awake: bool | None = None) -> None:
    StoredEvent.objects.bulk_create(
        StoredEvent(conversation_id=conversation_id, seq=event.seq, json=event.model_dump_json()) for event in events
    )
    if awake is not None:
        Conversation.objects.filter(id=conversation_id).update(awake=awake)

"""A conversation begins with an agent, or with the builder."""

import time
from collections.abc import Mapping

from django.db import transaction

from authoring.accounts.models import Person
from authoring.agents import consent
from authoring.agents.drafts import spec_of
from authoring.agents.models import Agent
from authoring.conversations.models import Conversation
from authoring.conversations.records import store_events
from authoring.refusals import NoFileYet, Refused
from runtime.events import Started
from runtime.spec.params import parse_params


@transaction.atomic
def start_talking(
    person: Person, agent: Agent, given: Mapping[str, object] | None = None, origin: str = "", accepted: bool = False
) -> Conversation:
    """With `accepted`, the caller has its own record that the person accepted this very version."""
    if agent.current is None:
        raise NoFileYet
    spec = spec_of(agent, agent.current)
    if spec and not accepted:
        consent.check(person.id, agent.id, agent.current.number, spec)
    try:
        params = parse_params(spec, given or {}) if spec else {}
    except ValueError as error:
        raise Refused(str(error)) from error
    conversation = Conversation.objects.create(person=person, agent=agent, version=agent.current, origin=origin)
    if params:
        store_events(conversation.id, [Started(seq=1, at=round(time.time(), 3), params=params)])
    return conversation


@transaction.atomic
def start_building(person: Person, agent: Agent | None) -> Conversation:
    return Conversation.objects.create(person=person, agent=agent or Agent.objects.create(owner=person))

from datetime import timedelta

from django import template
from django.utils import timezone

from authoring.accounts.models import Person
from authoring.agents.drafts import spec_of
from authoring.connections.models import Connection
from authoring.connections.prompts import connections_in
from authoring.conversations.models import Conversation
from runtime.spec.reader import Reading

register = template.Library()


@register.simple_tag
def connections_of_chat(conversation: Conversation, person: Person) -> list[Connection] | None:
    if conversation.person_id != person.id:
        return None
    return connections_in(spec_of(conversation.agent, conversation.version), person.id)


@register.simple_tag
def connections_of_card(reading: Reading | None, person: Person) -> list[Connection] | None:
    return connections_in(reading.spec if reading else None, person.id)


@register.filter
def just_signed_in(connection: Connection) -> bool:
    return bool(connection.signed_in and timezone.now() - connection.signed_in < timedelta(seconds=30))

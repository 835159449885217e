"""Who may read a conversation besides its owner."""

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from authoring.accounts.access import person_or_team
from authoring.audit.trail import record
from authoring.conversations.models import Conversation, Reader
from authoring.conversations.revoking import rights_changed
from authoring.refusals import Refused


def readers_of(conversation: Conversation) -> QuerySet[Reader]:
    return conversation.readers.select_related("person", "team").order_by("id")


@transaction.atomic
def share(conversation: Conversation, user: str | None, team: str | None) -> Reader:
    if conversation.version_id is None:
        raise Refused("A conversation with the builder holds drafts, so it cannot be shared.")
    person, group = person_or_team(user, team)
    if person == conversation.person:
        raise Refused("This is your own conversation. Name someone else.")
    reader, added = conversation.readers.get_or_create(person=person, team=group)
    if added:
        record(
            conversation.person_id, "share", f"shared a conversation with {_in_words(reader)}", conversation.agent_id
        )
    return reader


def unshare(conversation: Conversation, reader_id: int) -> Reader:
    reader = get_object_or_404(readers_of(conversation), id=reader_id)
    with transaction.atomic():
        reader.delete()
        text = f"stopped sharing a conversation with {_in_words(reader)}"
        record(conversation.person_id, "share", text, conversation.agent_id)
    rights_changed(reader.person_id)
    return reader


def _in_words(reader: Reader) -> str:
    return f"the team {reader.name}" if reader.team_id else reader.name

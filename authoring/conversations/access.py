from uuid import UUID

from django.shortcuts import get_object_or_404

from authoring.accounts.models import Person
from authoring.agents.models import Agent, Role
from authoring.conversations.models import Conversation
from authoring.refusals import Forbidden

ONLY_READING = "This conversation is shared with you to read. Only its owner can do that."


def find_to_read(person: Person, conversation_id: UUID) -> Conversation:
    """The person's own, or one that is shared with them. Being an admin counts for nothing here."""
    try:
        return Conversation.objects.of(person).get(id=conversation_id)
    except Conversation.DoesNotExist:
        return get_object_or_404(Conversation.objects.shared_with(person), id=conversation_id)


def find_conversation(person: Person, conversation_id: UUID) -> Conversation:
    conversation = find_to_read(person, conversation_id)
    if conversation.person_id != person.id:
        raise Forbidden(ONLY_READING)
    return conversation


def find_to_talk(person: Person, conversation_id: UUID) -> Conversation:
    conversation = find_conversation(person, conversation_id)
    check_may_talk(conversation)
    return conversation


def why_silent(conversation: Conversation) -> str | None:
    """A person keeps their conversation when they lose its agent, and can only read it from then on."""
    agents = Agent.objects.visible_to(Person(id=conversation.person_id))
    # Found through the conversation, so that one which has just been deleted takes no message.
    role = agents.filter(conversations=conversation.id).values_list("role", flat=True).first()  # type: ignore[misc]
    if role is None and not Conversation.objects.filter(id=conversation.id).exists():
        return "That conversation has been deleted."
    if role is None:
        return "This agent has been deleted, or is no longer shared with you. You can still read the conversation."
    if conversation.version_id is None and role < Role.EDIT:
        return "You can no longer edit this agent, so you cannot talk to its builder."
    return None


def may_talk(conversation: Conversation) -> bool:
    return why_silent(conversation) is None


def check_may_talk(conversation: Conversation) -> None:
    if reason := why_silent(conversation):
        raise Forbidden(reason)

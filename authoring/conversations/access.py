from uuid import UUID

from django.shortcuts import get_object_or_404

from authoring.accounts.models import Person
from authoring.agents.models import Agent
from authoring.conversations.models import Conversation
from authoring.refusals import Forbidden


def find_conversation(person: Person, conversation_id: UUID) -> Conversation:
    return get_object_or_404(Conversation.objects.of(person), id=conversation_id)


def may_talk(conversation: Conversation) -> bool:
    """A person keeps their conversation when they lose its agent, and can only read it from then on."""
    person = Person(id=conversation.person_id)
    agent = Agent.objects.visible_to(person).filter(id=conversation.agent_id).first()
    return agent is not None and (agent.can_edit or conversation.version_id is not None)


def check_may_talk(conversation: Conversation) -> None:
    if not may_talk(conversation):
        raise Forbidden("This agent is no longer shared with you. You can still read the conversation.")

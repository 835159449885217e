from uuid import UUID

from django.shortcuts import get_object_or_404

from authoring.accounts.models import Person
from authoring.conversations.models import Conversation


def find_conversation(person: Person, conversation_id: UUID) -> Conversation:
    return get_object_or_404(Conversation.objects.of(person), id=conversation_id)

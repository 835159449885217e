from django.db import transaction

from authoring.conversations.models import LONGEST_TITLE, Conversation
from authoring.conversations.records import one_line
from authoring.conversations.search import index_title
from authoring.refusals import Refused


@transaction.atomic
def rename(conversation: Conversation, title: str) -> None:
    title = one_line(title.encode(errors="replace").decode())
    if not 0 < len(title) <= LONGEST_TITLE:
        raise Refused(f"A title has from 1 to {LONGEST_TITLE} characters.")
    conversation.title = title
    conversation.save(update_fields=["title"])
    index_title(conversation.id, title)

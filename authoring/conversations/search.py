"""Search over titles and what was said. Replies are stored in pieces, so each turn is joined when it ends."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from authoring.conversations.models import Conversations, SearchText, StoredEvent
from authoring.refusals import Refused
from authoring.storage import sql

LONGEST_QUERY = 200
MOST_WORDS = 12

UNINDEXED = """
    SELECT json FROM conversations_storedevent WHERE conversation_id = %s AND seq <= %s
    AND seq > (SELECT COALESCE(MAX(seq), 0) FROM conversations_searchtext WHERE conversation_id = %s) ORDER BY seq
"""
ADD_TEXT = "INSERT INTO conversations_searchtext (conversation_id, seq, text) VALUES (%s, %s, %s)"


def fold(text: str) -> str:
    """Databases disagree about case beyond ASCII, so both sides of a search are folded here."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    # A capital İ folds to an i with a second dot.
    return folded.replace("i\u0307", "i").replace("\0", " ")


def index(conversation_id: UUID, up_to: int) -> None:
    key = sql.key(conversation_id)
    sql.run(ADD_TEXT, [key, up_to, _said(text for (text,) in sql.select(UNINDEXED, [key, up_to, key]))])


def index_title(conversation_id: UUID, title: str) -> None:
    SearchText.objects.update_or_create(conversation_id=conversation_id, seq=0, defaults={"text": fold(title)})


def matching(conversations: Conversations, query: str) -> Conversations:
    """Those that hold every word of the query, whole or as part of a longer one."""
    if len(query) > LONGEST_QUERY or len(words := fold(query).split()) > MOST_WORDS:
        raise Refused(f"Search for at most {MOST_WORDS} words and {LONGEST_QUERY} characters.")
    under_way = _turns_under_way(conversations) if words else {}
    for word in words:
        indexed = Exists(SearchText.objects.filter(conversation=OuterRef("id"), text__contains=word))
        conversations = conversations.filter(indexed | Q(id__in=[id for id, said in under_way.items() if word in said]))
    return conversations


def _turns_under_way(conversations: Conversations) -> dict[UUID, str]:
    last = SearchText.objects.filter(conversation=OuterRef("conversation")).order_by("-seq").values("seq")[:1]
    rows = StoredEvent.objects.filter(
        conversation__in=conversations.filter(awake=True).values("id"), seq__gt=Coalesce(Subquery(last), 0)
    )
    events = defaultdict[UUID, list[str]](list)
    for conversation_id, text in rows.order_by("seq").values_list("conversation", "json"):
        events[conversation_id].append(text)
    return {conversation_id: _said(texts) for conversation_id, texts in events.items()}


def _said(stored: Iterable[str]) -> str:
    parts = []
    for event in map(json.loads, stored):
        if event["kind"] == "text":
            parts.append(event["text"])
        elif event["kind"] in ("message", "tool_call"):
            parts.append(f"\n{event.get('text', '')}\n")
    return fold("".join(parts))

"""The approvals that wait for one person, across their conversations."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db.models import Exists, OuterRef, QuerySet

from authoring.accounts.models import Person
from authoring.budgets import top_ups
from authoring.conversations.models import Conversation, OpenApproval, StoredEvent
from authoring.schedules.models import paused_by_themselves
from runtime.events import EVENT, ApprovalRequested, Message, unwrapped

MOST_SHOWN = 100


@dataclass
class InboxItem:
    conversation: Conversation
    approval: ApprovalRequested
    message: str | None
    """The message that waits, when no tool call does."""

    @property
    def expires(self) -> datetime:
        return datetime.fromtimestamp(self.approval.expires_at, UTC)

    @property
    def agent_name(self) -> str:
        return self.conversation.version.name if self.conversation.version else "The builder"


def questions_for(person_id: int) -> QuerySet[OpenApproval]:
    # A subquery, so that the database starts from the few questions and not from the person's many conversations.
    theirs = Conversation.objects.filter(id=OuterRef("conversation"), person_id=person_id)
    return OpenApproval.objects.filter(Exists(theirs), expires_at__gt=time.time())


def count_for(person: Person) -> int:
    """The inbox also holds schedules that paused themselves and, for an admin, the requests for more budget."""
    own = questions_for(person.id).count() + paused_by_themselves(person.id).count()
    return own + (top_ups.waiting().count() if person.is_admin else 0)


def waiting_for(person_id: int) -> list[InboxItem]:
    """Those that expire first come first."""
    questions = questions_for(person_id).select_related("conversation__version").order_by("expires_at")
    questions = questions.defer("conversation__version__source", "conversation__version__files")
    asked = [(q.conversation, ApprovalRequested.model_validate_json(q.json)) for q in questions[:MOST_SHOWN]]
    keys = [(conversation.id, _message_seq(approval)) for conversation, approval in asked]
    rows = StoredEvent.objects.filter(pk__in=[key for key in keys if key[1]])
    events = {row.pk: unwrapped(EVENT.validate_json(row.json)) for row in rows}
    messages = {key: event.with_file_names for key, event in events.items() if isinstance(event, Message)}
    return [InboxItem(*each, messages.get(key)) for each, key in zip(asked, keys, strict=True)]


def _message_seq(approval: ApprovalRequested) -> int:
    kind, _, seq = approval.subject.partition("-")
    return int(seq) if kind == "message" and seq.isdecimal() else 0

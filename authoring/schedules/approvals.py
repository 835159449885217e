"""The rule for approvals that nobody answers."""

import time

from authoring.conversations.models import Conversation, OpenApproval
from authoring.schedules.models import Status
from runtime.events import ApprovalRequested

WAIT = "conversation__scheduled_run__schedule__approval_wait_seconds"


def overdue() -> list[tuple[Conversation, str]]:
    """The questions to refuse now. The others get their schedule's deadline, so that the inbox shows it."""
    found = []
    questions = OpenApproval.objects.filter(conversation__scheduled_run__status=Status.RUNNING)
    for conversation_id, text, wait in questions.values_list("conversation", "json", WAIT):
        approval = ApprovalRequested.model_validate_json(text)
        deadline = min(approval.expires_at, approval.at + wait)
        if deadline <= time.time():
            conversations = Conversation.objects.select_related("agent", "version").filter(id=conversation_id)
            found += [(conversation, approval.id) for conversation in conversations]
        elif deadline < approval.expires_at:
            approval.expires_at = deadline
            question = OpenApproval.objects.filter(conversation_id=conversation_id, approval_id=approval.id)
            question.update(expires_at=deadline, json=approval.model_dump_json())
    return found

from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from ninja import Router, Status

from authoring.accounts.middleware import SignedIn
from authoring.budgets import resuming
from authoring.budgets.limits import standings_of
from authoring.conversations.access import find_conversation
from runtime.money import to_usd

router = Router()


@router.get("me")
def me(request: SignedIn) -> dict[str, Any]:
    today = standings_of(request.user.id)[0]
    return {
        "name": request.user.name,
        "spent_today_usd": to_usd(today.spent),
        "daily_budget_usd": None if today.amount is None else to_usd(today.amount),
    }


@router.post("conversations/{uuid:conversation_id}/resume", response={202: dict})
def resume(request: SignedIn, conversation_id: UUID) -> Status[Any]:
    async_to_sync(resuming.resume)(find_conversation(request.user, conversation_id))
    return Status(202, {})

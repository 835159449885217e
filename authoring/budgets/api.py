from typing import Any

from ninja import Router

from authoring.accounts.middleware import SignedIn
from authoring.budgets.ledger import spent_today
from runtime.money import to_usd

router = Router()


@router.get("me")
def me(request: SignedIn) -> dict[str, Any]:
    person = request.user
    return {
        "name": person.name,
        "spent_today_usd": to_usd(spent_today(person.id)),
        "daily_budget_usd": to_usd(person.daily_budget),
    }

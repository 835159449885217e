from typing import Any

from ninja import Router

from authoring.accounts.middleware import SignedIn
from authoring.budgets.limits import standings_of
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

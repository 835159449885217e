from typing import Any

from django.http import HttpRequest

from authoring.budgets.ledger import spent_today


def spend(request: HttpRequest) -> dict[str, Any]:
    """Every page shows the day's spend. Fragments that do not show it do not query it."""
    return {"spent_today": lambda: spent_today(request.user.pk or 0)}

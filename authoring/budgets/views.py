from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.functional import SimpleLazyObject

from authoring.budgets.limits import nearest, standings_of
from authoring.budgets.top_ups import waiting


def spend(request: HttpRequest) -> dict[str, Any]:
    """Every page shows the day's spend. Fragments that do not show it do not query it."""

    def requests() -> int:
        return waiting().count() if getattr(request.user, "is_admin", False) else 0

    return {"budget": SimpleLazyObject(lambda: _budget(request.user.pk or 0)), "budget_requests": requests}


def today_html(person_id: int) -> str:
    return render_to_string("budgets/today.html", {"budget": _budget(person_id)})


def _budget(person_id: int) -> dict[str, Any]:
    standings = standings_of(person_id)
    return {"today": standings[0], "near": nearest(standings)}

from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string

from authoring.accounts.models import Person
from authoring.budgets.ledger import spent_today


def spend(request: HttpRequest) -> dict[str, Any]:
    """Every page shows the day's spend. Fragments that do not show it do not query it."""
    return {"spent_today": lambda: spent_today(request.user.pk or 0)}


def today_html(person_id: int) -> str:
    context = {"user": Person.objects.get(id=person_id), "spent_today": spent_today(person_id)}
    return render_to_string("budgets/today.html", context)

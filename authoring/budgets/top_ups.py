"""Asking for more at a limit, and an admin's answer."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from authoring.audit.trail import record
from authoring.budgets import tallies
from authoring.budgets.holders import names_of
from authoring.budgets.limits import Standing
from authoring.budgets.models import TopUpRequest
from authoring.refusals import Conflict, Refused
from runtime.money import dollars

LONGEST_NOTE = 500


def waiting() -> QuerySet[TopUpRequest]:
    """A request lapses when its limit starts again."""
    return TopUpRequest.objects.filter(granted=None, lapses__gt=timezone.localdate(), person__is_active=True)


def requests_of(person_id: int, met: Standing) -> QuerySet[TopUpRequest]:
    return TopUpRequest.objects.filter(**_about(person_id, met)).order_by("id")


def ask(person_id: int, met: Standing, note: str) -> None:
    if len(note) > LONGEST_NOTE or "\0" in note:
        raise Refused(f"A note can hold {LONGEST_NOTE} characters of plain text.")
    TopUpRequest.objects.update_or_create(**_about(person_id, met), granted=None, defaults={"note": note.strip()})


@transaction.atomic
def answer(admin_id: int, asked: TopUpRequest, amount: int) -> None:
    """Zero declines."""
    today = timezone.localdate()
    if asked.lapses <= today or not waiting().filter(id=asked.id).select_for_update(of=["self"]):
        raise Conflict("That request has been answered already, or its limit has started again.")
    TopUpRequest.objects.filter(id=asked.id).update(granted=amount, answered=timezone.now())
    tallies.add([tallies.key_of(asked.holder, "day" if asked.period == "day" else "month", today)], topped_up=amount)
    holder = names_of([asked.holder]).get(asked.holder, "a deleted team or agent")
    did = f"added {dollars(amount)}" if amount else "declined to add"
    asker = "" if holder == asked.person.name else f", as {asked.person.name} had asked"
    record(admin_id, "budget", f"{did} to the budget of {holder} for the {asked.period}{asker}")


def _about(person_id: int, met: Standing) -> dict[str, Any]:
    return {"person_id": person_id, "holder": met.limits.holder, "period": met.period, "lapses": met.lapses}

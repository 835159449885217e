"""The page on which admins set limits and answer requests for more."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import EVERYONE, Person, Team
from authoring.agents.models import Agent
from authoring.audit.trail import record
from authoring.budgets import limits, top_ups
from authoring.budgets.forms import LimitsForm, TopUpForm, as_typed
from authoring.budgets.holders import names_of
from authoring.budgets.limits import Limits
from authoring.budgets.models import Budget, TopUpRequest
from authoring.pages.forms import cleaned
from authoring.pages.paging import page_of
from authoring.pages.toasts import explained
from authoring.refusals import Refused
from runtime.money import dollars

MOST_FOUND = 20


@require_http_methods(["GET", "POST"])
@admins_only
def budgets(request: SignedIn) -> HttpResponse:
    """A row is saved in place, so that what is typed in the others stays."""
    outcome = {}
    if request.method == "POST":
        try:
            outcome = {"posted": request.POST.get("holder"), "saved": _save(request)}
        except Refused as refusal:
            outcome = {"posted": request.POST.get("holder"), "refusal": str(refusal)}
    stored = {row[0]: row[1:] for row in Budget.objects.values_list("holder", "daily", "monthly")}
    usual, sought = limits.for_newcomers(), request.GET.get("agent", "").replace("\0", "").strip()[:200]

    def own(holder: str, team_id: int | None = None) -> Limits:
        unset = (usual.daily, usual.monthly) if holder.startswith("person/") else (None, None)
        daily, monthly = stored.get(holder, unset)
        return Limits(holder, daily, monthly, team_id)

    teams = sorted(Team.objects.order_by("name"), key=lambda team: team.name != EVERYONE)
    page = page_of(request, Person.objects.filter(is_active=True).order_by("name"))
    agents = Agent.objects.filter(deleted=False).order_by("draft__name").values_list("id", "draft__name", "owner__name")
    if sought:
        agents = agents.filter(draft__name__icontains=sought)[:MOST_FOUND]
    else:
        agents = agents.filter(
            id__in=[holder.removeprefix("agent/") for holder in stored if holder.startswith("agent/")]
        )
    waiting = list(top_ups.waiting().select_related("person").order_by("id"))
    names = names_of(each.holder for each in waiting)
    context = {
        "requests": [(each, names.get(each.holder, "a deleted team or agent")) for each in waiting],
        "newcomers": [_row(request, "Each new person", usual)],
        "teams": _rows(request, [(team.name, own(limits.team_holder(team.id), team.id)) for team in teams]),
        "people": _rows(request, [(person.name, own(limits.person_holder(person.id))) for person in page]),
        "agents": _rows(request, [(f"{name}, by {by}", own(limits.agent_holder(each))) for each, name, by in agents]),
        "zone": timezone.get_current_timezone_name(),
    }
    return render(request, "budgets/budgets.html", context | outcome | {"page": page, "sought": sought})


@require_POST
@admins_only
def answer_request(request: SignedIn, request_id: int) -> HttpResponse:
    asked = get_object_or_404(TopUpRequest.objects.select_related("person"), id=request_id)
    with explained(request):
        amount = 0 if "decline" in request.POST else cleaned(TopUpForm(request.POST))["amount"]
        top_ups.answer(request.user.id, asked, amount)
        messages.success(request, f"Added {dollars(amount)} for this {asked.period}." if amount else "Declined.")
    return redirect("budgets")


@transaction.atomic
def _save(request: SignedIn) -> str:
    holder = request.POST.get("holder", "")
    if (name := names_of([holder]).get(holder)) is None:
        raise Http404
    chosen = cleaned(LimitsForm(request.POST))
    limits.set_limits(holder, **chosen)
    amounts = {"day": chosen["daily"], "month": chosen["monthly"]}
    words = " and ".join(f"{dollars(most)} a {period}" for period, most in amounts.items() if most is not None)
    record(request.user.id, "budget", f"set the budget of {name} to {words or 'no limit'}")
    return words or "no limit"


def _rows(request: SignedIn, named: list[tuple[str, Limits]]) -> list[dict[str, Any]]:
    found = limits.standings([each for _, each in named], timezone.localdate()) if named else []
    pairs = zip(named, found[::2], found[1::2], strict=True)
    return [_row(request, name, each) | {"day": day, "month": month} for (name, each), day, month in pairs]


def _row(request: SignedIn, name: str, own: Limits) -> dict[str, Any]:
    """A form that was refused keeps what was typed."""
    typed = request.POST.dict() if request.POST.get("holder") == own.holder else {}
    amounts = {"daily": typed.get("daily", as_typed(own.daily)), "monthly": typed.get("monthly", as_typed(own.monthly))}
    return {"name": name, "holder": own.holder, **amounts}

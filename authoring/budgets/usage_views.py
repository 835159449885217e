from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.budgets import spreadsheet
from authoring.budgets.corrections import correct
from authoring.budgets.forms import ChargesForm, CorrectionForm, UsageForm, as_typed
from authoring.budgets.limits import next_month
from authoring.budgets.models import Charge
from authoring.budgets.usage import agent_names, people_seen_by, report
from authoring.pages.forms import cleaned
from authoring.refusals import Refused

CHARGES_A_PAGE = 50


@require_GET
def usage(request: SignedIn) -> HttpResponse:
    asked, today = _asked(request, UsageForm), timezone.localdate()
    last_month = today.replace(day=1) - timedelta(days=1)
    periods = [
        ("This month", today.replace(day=1), today),
        ("Last month", last_month.replace(day=1), last_month),
        ("30 days", today - timedelta(days=29), today),
        ("12 months", next_month(today.replace(year=today.year - 1, day=1)), today),
    ]
    found = report(request.user, asked["first"], asked["last"], asked["person"])
    context = {"report": found, "periods": periods, "people": people_seen_by(request.user)}
    return render(request, "budgets/usage.html", asked | context)


@require_GET
def usage_csv(request: SignedIn) -> HttpResponseBase:
    try:
        asked = cleaned(UsageForm(request.GET))
    except Refused as refusal:
        return HttpResponse(str(refusal), "text/plain; charset=utf-8", refusal.status)
    first, last = asked["first"], asked["last"]
    saved_as = {"Content-Disposition": f'attachment; filename="usage-{first}-to-{last}.csv"'}
    return StreamingHttpResponse(
        spreadsheet.stream(request.user, first, last, asked["person"]), "text/csv; charset=utf-8", headers=saved_as
    )


@require_GET
@admins_only
def charges(request: SignedIn) -> HttpResponse:
    asked = _asked(request, ChargesForm)
    found = Charge.objects.filter(day__range=(asked["first"], asked["last"])).order_by("-day", "-id")
    for name, lookup in (("person", "payer"), ("estimated", "estimated"), ("before", "id__lt")):
        if asked[name]:
            found = found.filter(**{lookup: asked[name]})
    shown, people = list(found[: CHARGES_A_PAGE + 1]), people_seen_by(request.user)
    agents = agent_names(request.user, (each.agent_id for each in shown))
    context = {
        "rows": [(each, people[each.payer_id], agents[each.agent_id]) for each in shown[:CHARGES_A_PAGE]],
        "people": people,
        "older": shown[-2].id if len(shown) > CHARGES_A_PAGE else None,
    }
    return render(request, "budgets/charges.html", asked | context)


@require_http_methods(["GET", "POST"])
@admins_only
def charge(request: SignedIn, charge_id: int) -> HttpResponse:
    found = get_object_or_404(Charge.objects.select_related("payer"), id=charge_id)
    if request.method == "POST":
        try:
            correct(request.user.id, found.id, **cleaned(CorrectionForm(request.POST)))
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, "Corrected. Budgets and usage count the new amount.")
            return redirect("charge", found.id)
    agent = agent_names(request.user, [found.agent_id])[found.agent_id]
    context = {"charge": found, "agent": agent, "cost": request.POST.get("cost", as_typed(found.cost))}
    return render(request, "budgets/charge.html", context)


def _asked(request: SignedIn, form: type[UsageForm]) -> dict[str, Any]:
    try:
        return cleaned(form(request.GET))
    except Refused as refusal:
        messages.error(request, f"{refusal} This month is shown instead.")
        return cleaned(form(QueryDict()))

import contextlib
import uuid
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.agents import sharing
from authoring.agents.access import find_agent
from authoring.agents.models import Agent, Role
from authoring.agents.presenting import card_context, param_fields
from authoring.audit.names import agent_names
from authoring.pages.forms import number_in
from authoring.pages.paging import page_of
from authoring.pages.toasts import explained
from authoring.refusals import Refused
from authoring.schedules import form, plans
from authoring.schedules.access import AccessLost, agent_of, agent_to_run, as_of, find_schedule, listed, pinnable
from authoring.schedules.models import OPEN, Cause, Run, Schedule
from authoring.schedules.ticking import clock, run_now
from authoring.schedules.timetable import Timetable, zones

A_PAGE = 30
VERSIONS_OFFERED = 50


@require_GET
def own(request: SignedIn) -> HttpResponse:
    with contextlib.suppress(ValueError):
        return redirect("new_schedule", UUID(request.GET.get("agent", "")))
    agents = Agent.objects.visible_to(request.user).exclude(draft=None).order_by("-updated").summaries()
    context = _rows(request, listed().filter(payer=request.user), {str(agent.id): agent.name for agent in agents})
    return render(request, "schedules/list.html", context | {"agents": agents})


@require_GET
@admins_only
def everyones(request: SignedIn) -> HttpResponse:
    names = agent_names(Schedule.objects.values_list("agent", flat=True))
    return render(request, "schedules/everyones.html", _rows(request, listed(), names))


@require_POST
@admins_only
def hold(request: SignedIn, schedule_id: UUID) -> HttpResponse:
    plans.hold(request.user, schedule_id, "lift" not in request.POST)
    clock.wake()
    return redirect("all_schedules")


@require_http_methods(["GET", "POST"])
def new(request: SignedIn, agent_id: UUID) -> HttpResponse:
    return _edit(request, find_agent(request, agent_id, Role.RUN), None)


@require_http_methods(["GET", "POST"])
def edit(request: SignedIn, schedule_id: UUID) -> HttpResponse:
    schedule = find_schedule(request.user, schedule_id)
    with explained(request):
        return _edit(request, agent_of(schedule), schedule)
    return redirect("schedule", schedule.id)


@require_GET
def preview(request: SignedIn) -> HttpResponse:
    schedule = None
    with contextlib.suppress(ValueError):
        schedule = find_schedule(request.user, UUID(request.GET.get("schedule", "")))
    return render(request, "schedules/preview.html", _preview(request.GET, schedule) | {"schedule": schedule})


@require_GET
def page(request: SignedIn, schedule_id: UUID) -> HttpResponse:
    return _page(request, find_schedule(request.user, schedule_id))


@require_POST
def act(request: SignedIn, schedule_id: UUID) -> HttpResponse:
    schedule = find_schedule(request.user, schedule_id)
    with explained(request):
        match request.POST.get("do"):
            case "run":
                # The page brings the key, so that a double click is one run.
                run_now(schedule.id, Cause.BY_HAND, f"page {request.POST.get('key', uuid.uuid4().hex)[:32]!a}")
            case "pause" | "resume" as what:
                plans.pause(schedule.id, what == "pause")
                clock.wake()
            case "accept":
                plans.accept(schedule, number_in(request.POST, "version"))
                clock.wake()
                messages.success(request, "Accepted.")
            case "secret":
                return _page(request, schedule, plans.replace_secret(schedule))
            case "delete":
                plans.delete(schedule.id)
                return redirect("schedules")
    return redirect("schedule", schedule.id)


def _rows(request: SignedIn, schedules: QuerySet[Schedule], names: dict[str, str]) -> dict[str, Any]:
    found = page_of(request, schedules, A_PAGE)
    last = Run.objects.defer("data").in_bulk([each.last_run for each in found if each.last_run])
    return {"page": found, "rows": [(each, names.get(str(each.agent_id)), last.get(each.last_run)) for each in found]}


def _page(request: SignedIn, schedule: Schedule, secret: str | None = None) -> HttpResponse:
    history = page_of(request, schedule.runs.defer("data").order_by("-id"), A_PAGE)
    context: dict[str, Any] = {"schedule": schedule, "page": history, "secret": secret, "key": uuid.uuid4().hex}
    context["given"] = schedule.params.items()
    context["open"] = schedule.runs.filter(status__in=OPEN).exists()
    if "HX-Request" in request.headers:
        return render(request, "schedules/history.html", context)
    try:
        context |= _card(request, agent_to_run(schedule), schedule)
    except AccessLost as refusal:
        context["lost"] = str(refusal)
    context["times"] = schedule.timetable.next_three(timezone.now()) if schedule.next_at else []
    rules = ("approval_wait_seconds", "missed", "overlap")
    context["rules"] = {name: _choices(schedule)[name][str(getattr(schedule, name))] for name in rules}
    response = render(request, "schedules/page.html", context)
    add_never_cache_headers(response)
    return response


def _card(request: SignedIn, agent: Agent, schedule: Schedule | None) -> dict[str, Any]:
    context = card_context(request.user, agent)
    return context | {"question": None} if schedule and schedule.accepted_id == agent.draft_id else context


def _edit(request: SignedIn, agent: Agent, schedule: Schedule | None) -> HttpResponse:
    fields, error = request.POST.copy(), None
    if schedule and not fields:
        fields.update(form.filled(schedule))
    versions = pinnable(agent, schedule or Schedule())
    chosen = as_of(agent, versions.filter(number=number_in(fields, "version")).first())
    # htmx asks for the form again when another version is picked, since its parameters and card may differ.
    if request.method == "POST" and "HX-Request" not in request.headers:
        try:
            return _save(request, agent, chosen, schedule)
        except Refused as refusal:
            error = str(refusal)
    context = _card(request, chosen, schedule)
    if not fields:
        fields.update(form.blank(context["reading"] and context["reading"].spec, "webhook" in request.GET))
    numbers = dict.fromkeys(
        [*versions.values_list("number", flat=True)[:VERSIONS_OFFERED], number_in(fields, "version")]
    )
    latest = {"": "The latest published" if agent.published else "The latest"}
    choices = _choices(schedule) | {
        "version": latest | {str(number): f"Always version {number}" for number in numbers if number},
        "time_zone": {zone: zone.replace("_", " ") for zone in zones()},
    }
    context |= {"schedule": schedule, "fields": fields.dict(), "choices": choices, "error": error}
    context |= {"params": param_fields(context["reading"], fields), "preview": _preview(fields, schedule)}
    return render(request, "schedules/form.html", context)


def _save(request: SignedIn, agent: Agent, chosen: Agent, schedule: Schedule | None) -> HttpResponse:
    plan, secret = form.plan_of(request.POST), None
    with transaction.atomic():
        if "accept" in request.POST:
            sharing.accept_card(chosen, request.user, number_in(request.POST, "accept"))
        if schedule:
            plans.change(schedule.id, agent, plan)
        else:
            schedule, secret = plans.create(request.user, agent, plan)
    clock.wake()
    return _page(request, schedule, secret) if secret else redirect("schedule", schedule.id)


def _choices(schedule: Schedule | None) -> dict[str, dict[str, str]]:
    if schedule is None:
        return form.CHOICES
    repeats = {key: words for key, words in form.CHOICES["repeat"].items() if (key == "webhook") == schedule.webhook}
    # The API takes any wait, and the form must not lose it.
    waits, wait = dict(form.CHOICES["approval_wait_seconds"]), schedule.approval_wait_seconds
    waits.setdefault(str(wait), f"Wait in my inbox for {wait:,} seconds, then refuse")
    return form.CHOICES | {"repeat": repeats, "approval_wait_seconds": waits}


def _preview(fields: QueryDict, schedule: Schedule | None) -> dict[str, Any]:
    if fields.get("repeat") == "webhook":
        return {}
    try:
        timetable = Timetable(*form.timing(fields), fields.get("time_zone", ""), timezone.now())
        timetable.check()
    except Refused as refusal:
        return {"fault": str(refusal)}
    kept = schedule.timetable if schedule and schedule.timetable == timetable else timetable
    return {"times": kept.next_three(timetable.since), "zone": timetable.time_zone}

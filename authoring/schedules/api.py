import uuid
from typing import Annotated, Any
from uuid import UUID

from django.db.models import QuerySet
from ninja import Body, Router, Status
from pydantic import BaseModel, Field, StrictBool, ValidationError

from authoring.accounts.access import check_admin
from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.api import Acceptance
from authoring.agents.models import Role
from authoring.refusals import Forbidden
from authoring.schedules import form, plans
from authoring.schedules.access import agent_of, find_schedule, listed
from authoring.schedules.models import Cause, Run, Schedule
from authoring.schedules.plans import SchedulePlan
from authoring.schedules.ticking import clock, run_now
from runtime import money

A_PAGE = 100
SCHEDULE = "schedules/{uuid:schedule_id}"
PageNumber = Annotated[int, Field(ge=1, le=1_000_000)]

router = Router(tags=["Schedules"])


class NewSchedule(SchedulePlan):
    agent: UUID
    payer: str | None = Field(None, description="Your own name. Nobody can be made to pay.")


class Pause(BaseModel):
    paused: StrictBool


@router.get("schedules")
def list_schedules(request: SignedIn) -> dict[str, Any]:
    return {"schedules": [_in_full(each) for each in listed().filter(payer=request.user)]}


@router.post("schedules", response={201: dict})
def create_schedule(request: SignedIn, body: NewSchedule) -> Status[Any]:
    """A webhook's `secret` is in this answer, and in no later one."""
    if body.payer not in (None, request.user.name):
        raise Forbidden("You can only name yourself as the payer. A colleague who is to pay makes the schedule.")
    schedule, secret = plans.create(request.user, find_agent(request, body.agent, Role.RUN), body)
    clock.wake()
    return Status(201, _in_full(schedule) | ({"secret": secret} if secret else {}))


@router.get(SCHEDULE)
def get_schedule(request: SignedIn, schedule_id: UUID) -> dict[str, Any]:
    return _in_full(find_schedule(request.user, schedule_id))


@router.patch(SCHEDULE)
def change_schedule(request: SignedIn, schedule_id: UUID, body: Body[dict[str, Any]]) -> dict[str, Any]:
    """Takes any of the fields that a schedule is made with, but `agent` and `payer`."""
    schedule = find_schedule(request.user, schedule_id)
    timing = {"cron": "", "every_minutes": None}
    try:
        plan = SchedulePlan.model_validate(
            SchedulePlan.of(schedule).model_dump() | (timing if timing.keys() & body else {}) | body
        )
    except ValidationError as error:
        raise form.explain(error) from error
    schedule = plans.change(schedule.id, agent_of(schedule), plan)
    clock.wake()
    return _in_full(schedule)


@router.delete(SCHEDULE, response={204: None})
def delete_schedule(request: SignedIn, schedule_id: UUID) -> Status[None]:
    plans.delete(find_schedule(request.user, schedule_id).id)
    return Status(204, None)


@router.post(f"{SCHEDULE}/pause")
def pause_schedule(request: SignedIn, schedule_id: UUID, body: Pause) -> dict[str, Any]:
    schedule = plans.pause(find_schedule(request.user, schedule_id).id, body.paused)
    clock.wake()
    return _in_full(schedule)


@router.post(f"{SCHEDULE}/consent")
def accept_schedule_version(request: SignedIn, schedule_id: UUID, body: Acceptance) -> dict[str, Any]:
    plans.accept(find_schedule(request.user, schedule_id), body.version)
    return {}


@router.post(f"{SCHEDULE}/secret")
def replace_webhook_secret(request: SignedIn, schedule_id: UUID) -> dict[str, Any]:
    return {"secret": plans.replace_secret(find_schedule(request.user, schedule_id))}


@router.get(f"{SCHEDULE}/runs")
def list_schedule_runs(request: SignedIn, schedule_id: UUID, page: PageNumber = 1) -> dict[str, Any]:
    found = _page(find_schedule(request.user, schedule_id).runs.defer("data").order_by("-id"), page)
    return {"runs": [_run(each) for each in found[:A_PAGE]], "more": len(found) > A_PAGE}


@router.post(f"{SCHEDULE}/runs", response={200: dict, 202: dict})
def run_schedule_now(request: SignedIn, schedule_id: UUID) -> Status[Any]:
    """Requests with the same `Idempotency-Key` header share one run."""
    key = uuid.uuid5(schedule_id, request.headers.get("Idempotency-Key") or uuid.uuid4().hex)
    run, new = run_now(find_schedule(request.user, schedule_id).id, Cause.BY_HAND, f"api {key}")
    return Status(202 if new else 200, _run(run))


@router.get("admin/schedules")
def list_everyones_schedules(request: SignedIn, page: PageNumber = 1) -> dict[str, Any]:
    check_admin(request.user)
    found = _page(listed(), page)
    return {"schedules": [_without_text(each) for each in found[:A_PAGE]], "more": len(found) > A_PAGE}


@router.post(f"admin/{SCHEDULE}/pause")
def hold_schedule(request: SignedIn, schedule_id: UUID, body: Pause) -> dict[str, Any]:
    check_admin(request.user)
    schedule = plans.hold(request.user, schedule_id, body.paused)
    clock.wake()
    return _without_text(schedule)


def _page(rows: QuerySet[Any], number: int) -> list[Any]:
    return list(rows[(number - 1) * A_PAGE : number * A_PAGE + 1])


def _without_text(schedule: Schedule) -> dict[str, Any]:
    return {
        "id": schedule.id,
        "agent": schedule.agent_id,
        "payer": schedule.payer.name,
        "when": schedule.when,
        "next_at": schedule.next_at,
        "paused": bool(schedule.why_paused),
        "paused_by_admin": schedule.held,
    }


def _in_full(schedule: Schedule) -> dict[str, Any]:
    own = {"why_paused": schedule.why_paused, "url": schedule.address}
    return _without_text(schedule) | SchedulePlan.of(schedule).model_dump() | own


def _run(run: Run) -> dict[str, Any]:
    fields = {name: getattr(run, name) for name in ("id", "cause", "due", "status", "detail", "version")}
    cost = None if run.cost is None else money.to_usd(run.cost)
    return fields | {"conversation": run.conversation_id, "cost_usd": cost}

"""What a payer, or an admin, does to a schedule."""

from typing import Annotated, Any, Literal, Self
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field, StrictInt, StringConstraints

from authoring.accounts.models import Person
from authoring.agents import consent, sharing
from authoring.agents.drafts import valid_spec
from authoring.agents.models import Agent, Version
from authoring.audit.trail import record
from authoring.conversations.records import one_line
from authoring.refusals import Conflict, NoFileYet, Refused
from authoring.schedules import runs, signatures
from authoring.schedules.access import agent_to_run, as_of, pinnable
from authoring.schedules.models import BY_ITS_PAYER, HELD, LONGEST_NAME, Schedule
from authoring.schedules.timetable import Timetable, check_zone
from authoring.secrets.store import sealed
from runtime.spec.params import parse_params

MOST_SCHEDULES = 100
LONGEST_MESSAGE = 20_000
LONGEST_WAIT = 86_400


class SchedulePlan(BaseModel):
    model_config = ConfigDict(extra="forbid")
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)]
    message: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_MESSAGE)]
    params: dict[str, Any] = {}
    version: Annotated[int, Field(ge=1, lt=2**31)] | None = Field(None, description="Null follows the latest.")
    cron: str = Field("", max_length=200)
    every_minutes: StrictInt | None = None
    webhook: bool = False
    time_zone: str = Field(default_factory=lambda: settings.TIME_ZONE, max_length=100)
    approval_wait_seconds: int = Field(0, ge=0, le=LONGEST_WAIT, description="0 refuses at once.")
    missed: Literal["skip", "catch_up"] = "catch_up"
    overlap: Literal["skip", "queue", "allow"] | None = Field(None, description="skip, or for a webhook queue.")

    @classmethod
    def of(cls, schedule: Schedule) -> Self:
        fields = {name: getattr(schedule, name) for name in cls.model_fields if name != "version"}
        return cls(**fields, version=schedule.pinned.number if schedule.pinned else None)


@transaction.atomic
def create(payer: Person, agent: Agent, plan: SchedulePlan) -> tuple[Schedule, str | None]:
    """With a webhook's secret. Whoever makes a schedule is its payer, so nobody pays without agreeing."""
    Person.objects.lock(payer.id)
    if Schedule.objects.filter(payer=payer).count() >= MOST_SCHEDULES:
        raise Refused(f"A person can have {MOST_SCHEDULES} schedules. Delete one first.")
    secret = signatures.new_secret() if plan.webhook else None
    schedule = Schedule(payer=payer, agent=agent, secret=sealed(secret) if secret else "")
    _apply(schedule, agent, plan)
    record(payer.id, "schedule", f"made a schedule: {schedule.when}", agent.id)
    return schedule, secret


@transaction.atomic
def change(schedule_id: UUID, agent: Agent, plan: SchedulePlan) -> Schedule:
    schedule = runs.lock(schedule_id)
    if plan.webhook != schedule.webhook:
        raise Refused("A timetable and a webhook cannot turn into each other. Make a new schedule.")
    _apply(schedule, agent, plan)
    return schedule


@transaction.atomic
def pause(schedule_id: UUID, paused: bool) -> Schedule:
    schedule = runs.lock(schedule_id)
    if schedule.held and not paused:
        raise Conflict(HELD)
    schedule.paused, schedule.failures = BY_ITS_PAYER if paused else "", 0
    runs.save_state(schedule)
    return schedule


@transaction.atomic
def hold(admin: Person, schedule_id: UUID, held: bool) -> Schedule:
    schedule = runs.lock(schedule_id)
    schedule.held = held
    runs.save_state(schedule)
    did = "paused" if held else "lifted the pause on"
    record(admin.id, "schedule", f"{did} a schedule of {schedule.payer.name}", schedule.agent_id)
    return schedule


@transaction.atomic
def accept(schedule: Schedule, number: int) -> None:
    """The card of the version that it would run, which need not be the one that the payer talks to."""
    schedule = runs.lock(schedule.id)
    agent = agent_to_run(schedule)
    sharing.accept_card(agent, schedule.payer, number)
    _accepted(schedule, agent.current)
    runs.save_state(schedule)


def replace_secret(schedule: Schedule) -> str:
    if not schedule.webhook:
        raise Refused("Only a webhook has a secret.")
    secret = signatures.new_secret()
    Schedule.objects.filter(id=schedule.id).update(secret=sealed(secret))
    record(schedule.payer_id, "schedule", "replaced the secret of a webhook", schedule.agent_id)
    return secret


@transaction.atomic
def delete(schedule_id: UUID) -> None:
    """Its conversations stay."""
    schedule = runs.lock(schedule_id)
    record(schedule.payer_id, "schedule", f"deleted a schedule: {schedule.when}", schedule.agent_id)
    schedule.delete()


def _apply(schedule: Schedule, agent: Agent, plan: SchedulePlan) -> None:
    now, cron = timezone.now().replace(microsecond=0), " ".join(plan.cron.split())
    if [bool(cron), plan.every_minutes is not None, plan.webhook].count(True) != 1:
        raise Refused('Give one of "cron", "every_minutes" and "webhook".')
    if "\0" in plan.message or not one_line(plan.name):
        raise Refused("The name and the message must be text.")
    timetable = Timetable(cron, plan.every_minutes, plan.time_zone, now)
    if plan.webhook:
        check_zone(plan.time_zone)
    else:
        timetable.check()
    _choose_version(schedule, agent, plan)
    if timetable != schedule.timetable:
        schedule.cron, schedule.every_minutes, schedule.time_zone = cron, plan.every_minutes, plan.time_zone
        schedule.since, schedule.next_at = now, None
    schedule.name, schedule.message, schedule.missed = one_line(plan.name), plan.message, plan.missed
    schedule.approval_wait_seconds = plan.approval_wait_seconds
    schedule.overlap = plan.overlap or ("queue" if plan.webhook else "skip")
    runs.save_state(schedule)


def _choose_version(schedule: Schedule, agent: Agent, plan: SchedulePlan) -> None:
    pinned = pinnable(agent, schedule).filter(number=plan.version).first() if plan.version else None
    if plan.version and pinned is None:
        raise Refused(f"The agent has no version {plan.version} that you can run.")
    if (version := as_of(agent, pinned).current) is None:
        raise NoFileYet
    spec = valid_spec(agent, version)
    if version.id != schedule.accepted_id:
        consent.check(schedule.payer_id, agent.id, version.number, spec)
    try:
        values = parse_params(spec, plan.params)
    except ValueError as error:
        raise Refused(str(error)) from error
    schedule.pinned = pinned
    _accepted(schedule, version)
    schedule.params = {name: values[name] for name in plan.params}


def _accepted(schedule: Schedule, version: Version | None) -> None:
    schedule.accepted = version
    if schedule.waits_for_consent:
        schedule.paused = ""

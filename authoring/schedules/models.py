import uuid
from typing import Any

from django.db import models
from django.dispatch import receiver
from django.urls import reverse

from authoring import home
from authoring.accounts.models import Person
from authoring.accounts.signals import person_removed
from authoring.agents.models import Agent, Version
from authoring.conversations.models import Conversation
from authoring.schedules.timetable import Timetable
from authoring.storage.postgres import JsonText

LONGEST_NAME = 80
# These two are stored and compared, so rewording them takes a migration.
BY_ITS_PAYER = "You paused it."
UNTIL_ACCEPTED = "It resumes when you accept that on its page."
HELD = "An admin has paused it. Only an admin can lift that."


class Schedule(models.Model):
    """A message that is sent to an agent on a timetable, or else when a webhook is called."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    payer = models.ForeignKey(Person, models.CASCADE)
    agent = models.ForeignKey(Agent, models.CASCADE)
    pinned = models.ForeignKey(Version, models.CASCADE, null=True, related_name="+")
    accepted = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")
    """A `Consent` holds only the last card. This keeps a version running after the payer has accepted another."""
    name = models.CharField(max_length=LONGEST_NAME)
    message = models.TextField()
    params: "models.JSONField[Any, dict[str, Any]]" = JsonText(default=dict)
    cron = models.TextField(default="")
    every_minutes = models.PositiveIntegerField(null=True)
    time_zone = models.TextField()
    since = models.DateTimeField()
    secret = models.TextField(default="")
    """Of a webhook, encrypted."""
    approval_wait_seconds = models.PositiveIntegerField()
    missed = models.CharField(max_length=8)
    overlap = models.CharField(max_length=8)
    paused = models.TextField(default="")
    """Why the payer, or the schedule itself, paused it."""
    held = models.BooleanField(default=False)
    """Paused by an admin. It is kept apart, so that lifting it cannot start what the payer had paused."""
    failures = models.PositiveIntegerField(default=0)
    """In a row."""
    next_at = models.DateTimeField(null=True, db_index=True)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def webhook(self) -> bool:
        return bool(self.secret)

    @property
    def timetable(self) -> Timetable:
        return Timetable(self.cron, self.every_minutes, self.time_zone, self.since)

    @property
    def when(self) -> str:
        return "When its webhook is called" if self.webhook else str(self.timetable)

    @property
    def why_paused(self) -> str:
        return HELD if self.held else self.paused

    @property
    def paused_itself(self) -> bool:
        return self.paused not in ("", BY_ITS_PAYER) and not self.held

    @property
    def waits_for_consent(self) -> bool:
        return self.paused.endswith(UNTIL_ACCEPTED)

    @property
    def address(self) -> str | None:
        return home.address() + reverse("webhook", args=[self.id]) if self.webhook else None


def paused_by_themselves(payer_id: int) -> "models.QuerySet[Schedule]":
    """Until the payer resumes one, or chooses to keep it paused."""
    return Schedule.objects.filter(payer_id=payer_id, held=False).exclude(paused__in=["", BY_ITS_PAYER])


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    MISSED = "missed"
    SKIPPED = "skipped"
    BLOCKED = "blocked"
    # The rest are the ways in which a turn ends.
    DONE = "done"
    DENIED = "denied"
    OVER_BUDGET = "over_budget", "Over budget"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


OPEN = (Status.QUEUED, Status.RUNNING)
FAILURES = (Status.DENIED, Status.OVER_BUDGET, Status.INTERRUPTED, Status.FAILED)


class Cause(models.TextChoices):
    TIMETABLE = "timetable"
    CATCH_UP = "catch_up", "Catch-up"
    WEBHOOK = "webhook"
    BY_HAND = "by_hand", "Run now"


class Run(models.Model):
    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="runs")
    key = models.TextField()
    """The time or the delivery that it is for. Each gets one run."""
    cause = models.CharField(max_length=12, choices=Cause)
    due = models.DateTimeField()
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED, db_index=True)
    detail = models.TextField(default="")
    data = models.TextField(default="")
    """What a webhook brought, until the run has ended."""
    conversation = models.OneToOneField(Conversation, models.SET_NULL, null=True, related_name="scheduled_run")
    version = models.PositiveIntegerField(null=True)
    claimed = models.DateTimeField(null=True)
    cost = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["schedule", "key"], name="one_run_a_key")]
        indexes = [models.Index(fields=["schedule", "status"], name="open_runs_of_a_schedule")]

    @property
    def tone(self) -> str:
        if self.status in (Status.DONE, Status.RUNNING):
            return "ok"
        return (
            "error" if self.status in FAILURES else "warning" if self.status in (Status.MISSED, Status.BLOCKED) else ""
        )


@receiver(person_removed)
def forget_schedules(person: Person, **signal: object) -> None:
    Schedule.objects.filter(payer=person).delete()

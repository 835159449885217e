"""What web processes and workers ask of Procrastinate's queue. It is imported only on several machines."""

import contextlib
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob, ProcrastinateWorker
from procrastinate.exceptions import AlreadyEnqueued

ATTEND = "attend"


def call_for_worker(subject: UUID) -> None:
    """The lock lets one worker attend at a time. If one does already, the job waits behind it and finds no work."""
    if not _jobs().filter(status="todo", lock=subject.hex).exists():
        with contextlib.suppress(AlreadyEnqueued), transaction.atomic():
            app.configure_task(ATTEND, lock=subject.hex, queueing_lock=subject.hex).defer(subject=subject.hex)


def is_attended(subject: UUID) -> bool:
    return _jobs().filter(lock=subject.hex).exists()


def attended() -> set[UUID]:
    return {UUID(lock) for lock in _jobs().values_list("lock", flat=True) if lock}


def living_workers() -> QuerySet[Any]:
    """By the database's clock, so that the machines' own need not agree."""
    since = Now() - timedelta(seconds=settings.WORKER_TIMEOUT_SECONDS)
    return ProcrastinateWorker.objects.filter(last_heartbeat__gt=since).values("id")


def _jobs() -> QuerySet[Any]:
    return ProcrastinateJob.objects.filter(task_name=ATTEND, status__in=("todo", "doing"))

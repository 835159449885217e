"""All the timing of schedules. `tick` keeps nothing in memory, and any number of processes may call it at once."""

import asyncio
import contextlib
import logging
from collections.abc import Iterator
from uuid import UUID

from asgiref.sync import async_to_sync
from django.db.models import Min
from django.utils import timezone

from authoring.cluster import changes
from authoring.conversations import commands
from authoring.refusals import Refused
from authoring.schedules import approvals, runs
from authoring.schedules.models import OPEN, Cause, Run, Schedule
from authoring.storage.database import in_database
from runtime.workflows.human_gates import NOBODY_THERE

logger = logging.getLogger(__name__)

BUSY_SECONDS = 0.5
# A sleep does not count the time that a machine is suspended, nor a change of its clock.
IDLE_SECONDS = 60


async def tick() -> None:
    for schedule_id in await in_database(runs.with_work, timezone.now()):
        with _logged(schedule_id):
            await advance(schedule_id)
    for conversation, approval_id in await in_database(approvals.overdue):
        # The payer, or another process, may have answered first.
        with _logged(conversation.id), contextlib.suppress(Refused):
            await commands.answer(conversation, approval_id, allow=False, text=NOBODY_THERE)


async def advance(schedule_id: UUID) -> None:
    for claim in await in_database(runs.advance, schedule_id, timezone.now()):
        try:
            await commands.send(claim.conversation, claim.text)
        except Refused as refusal:
            await in_database(runs.give_up, schedule_id, claim, str(refusal))


def run_now(schedule_id: UUID, cause: Cause, key: str, data: str = "") -> tuple[Run, bool]:
    """The run for this key, and whether it is new. It is stored first, so a tick starts it if this process dies."""
    run, new = runs.request(schedule_id, cause, key, data)
    if new:
        async_to_sync(advance)(schedule_id)
        clock.wake()
        run.refresh_from_db()
    return run, new


class Clock:
    """Calls `tick` in each process that runs turns: often while a run is open, and otherwise when the next is due."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._woken = asyncio.Event()

    def wake(self) -> None:
        """From any thread, once a change to a schedule is committed."""
        changes.announce("schedules")
        if self._loop:
            self._loop.call_soon_threadsafe(self._woken.set)

    async def wake_here(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        while True:
            self._woken.clear()
            seconds: float = IDLE_SECONDS
            with _logged("the clock"):
                await tick()
                seconds = await in_database(_seconds_to_rest)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), seconds)


clock = Clock()
changes.reacts_to("schedules")(clock.wake_here)


def _seconds_to_rest() -> float:
    if Run.objects.filter(status__in=OPEN).exists():
        return BUSY_SECONDS
    due = Schedule.objects.aggregate(due=Min("next_at"))["due"]
    return min(max((due - timezone.now()).total_seconds(), BUSY_SECONDS), IDLE_SECONDS) if due else IDLE_SECONDS


@contextlib.contextmanager
def _logged(subject: object) -> Iterator[None]:
    """One schedule's trouble must not stop the others."""
    try:
        yield
    except Exception:
        logger.exception("A tick failed for %s", subject)

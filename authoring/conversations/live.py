"""The conversations that this process has in memory. A turn runs here as a task, which outlives any socket."""

import asyncio
import contextlib
import contextvars
import logging
import math
import time
from collections.abc import AsyncIterator
from uuid import UUID

from django.conf import settings
from django.db import Error

from authoring.budgets.ledger import usage_missing_from
from authoring.cluster import bells, mirror
from authoring.conversations import group_commit
from authoring.conversations.access import check_may_talk
from authoring.conversations.models import Conversation
from authoring.conversations.records import Batch, load_events
from authoring.conversations.work import Work
from authoring.limits import turns
from authoring.observing.turns import report_turns
from authoring.refusals import Conflict
from authoring.storage import outages
from authoring.storage.database import in_database
from runtime.events import Event, Usage
from runtime.log import Log, LogBroken
from runtime.running import INTERRUPTED, RunningTurn, end_turn, only_waits, recover
from runtime.tools import timers

logger = logging.getLogger(__name__)

IDLE_SECONDS = 300
RELOAD_SECONDS = 1
NOT_STORED = "This turn was cut short, because Greenroom could not store it. Continue it, or send a message."

loaded: dict[UUID, "LiveConversation"] = {}
winding_down = asyncio.Event()


class LiveConversation:
    def __init__(self, conversation: Conversation, events: list[Event], lost: Usage | None, interruption: str) -> None:
        self.conversation = conversation
        self.log = Log(conversation.id.hex, events, self._store)
        self.work = Work(conversation, self.log)
        self.running: RunningTurn | None = None
        self.followers = 0
        self.rights_changes, self._rights_checked = 0, -1
        self.used = time.monotonic()
        self._awake = self.has_something_ahead
        self._nudge = asyncio.Event()
        self._keeper = asyncio.create_task(self._keep(), context=contextvars.Context())
        if lost:
            self.log.append(lost)
        recover(self.log, interruption)

    @property
    def working(self) -> bool:
        return self.running is not None and not self.running.ended.done()

    @property
    def under_way(self) -> bool:
        """A turn that only waits for a person is not: it can wait through a restart."""
        return self.working and not only_waits(self.log.transcript)

    def start(self, seat: turns.Seat | None = None) -> None:
        seat = seat or turns.Seat(self.conversation.person_id)
        # A fresh context, so that the turn holds on to nothing of the request that began it.
        self.running = contextvars.Context().run(RunningTurn, self.log, self._work_in(seat))
        seat.keep_until(self.running.ended)
        self.running.ended.add_done_callback(lambda _: self._nudge.set())

    async def _work_in(self, seat: turns.Seat) -> None:
        await seat.wait()
        with outages.as_interruptions():
            await self.work.run()

    async def check_rights(self) -> None:
        """On one machine the database is asked once, and again only after `revoking` has counted a change."""
        self.rights_changes += settings.SEVERAL_MACHINES
        while self._rights_checked != (changes := self.rights_changes):
            await in_database(check_may_talk, self.conversation)
            self._rights_checked = changes

    def stop(self, reason: str) -> None:
        """End the turn, and the timers that would start another."""
        timers.cancel_all(self.log)
        if self.running and self.working:
            self.running.stop("cancelled", reason)
        elif self.log.transcript.busy:
            end_turn(self.log, "cancelled", reason)

    async def close(self) -> None:
        if loaded.get(self.conversation.id) is self:
            del loaded[self.conversation.id]
        self.rights_changes += 1
        if self.running:
            self.running.stop()
            with contextlib.suppress(LogBroken):
                await asyncio.shield(self.running.ended)
        await self.work.rest()

    async def abandon(self) -> None:
        """Stop, and store nothing more. Whoever loads the log next takes it up as after a crash."""
        with contextlib.suppress(LogBroken, TimeoutError):
            async with asyncio.timeout(RELOAD_SECONDS):
                await self.log.flush()
        self.log.failure = self.log.failure or Conflict("This process has given the conversation up.")
        await self.close()

    @property
    def has_something_ahead(self) -> bool:
        return self.log.transcript.busy or bool(self.log.transcript.tree.timers)

    async def _store(self, batch: list[Event]) -> None:
        was, self._awake = self._awake, self.has_something_ahead
        try:
            await group_commit.store(Batch(self.conversation.id, batch, None if self._awake == was else self._awake))
        except Exception:
            self._nudge.set()
            raise
        bells.ring(mirror.bell_of(self.conversation.id))
        report_turns(self.conversation, self.log.events, batch)

    async def _keep(self) -> None:
        """Wake the agent on time, reload a broken log, and give back what a conversation that nobody uses holds."""
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(IDLE_SECONDS / 2, self._next_wake() - time.time())):
                    await self._nudge.wait()
            self._nudge.clear()
            if loaded.get(self.conversation.id) is not self:
                return None
            if self.log.failure:
                logger.error("Events of %s could not be stored", self.conversation.id, exc_info=self.log.failure)
                return await self._reload()
            if self.working:
                self.used = time.monotonic()
            elif self._next_wake() <= time.time():
                self._wake()
            elif time.monotonic() - self.used > IDLE_SECONDS:
                await (self.work.rest() if self.followers or self.has_something_ahead else self.close())

    async def _reload(self) -> None:
        while True:
            await asyncio.sleep(RELOAD_SECONDS)
            with contextlib.suppress(Error):
                # Another worker may have taken over, and the queue decides who goes on.
                await (self.close() if settings.SEVERAL_MACHINES else get(self.conversation, NOT_STORED))
                return

    def _next_wake(self) -> float:
        if self.working or winding_down.is_set():
            return math.inf
        # A question that has waited through a restart has no task to see it expire.
        expiries = [approval.expires_at for approval in self.log.transcript.waiting]
        return min(expiries, default=math.inf) if self.log.transcript.busy else timers.next_due(self.log) or math.inf

    def _wake(self) -> None:
        if not self.log.transcript.busy and (message := timers.due(self.log)):
            self.log.append(message)
        self.used = time.monotonic()
        self.start()


async def get(conversation: Conversation, interruption: str = INTERRUPTED) -> LiveConversation:
    """`interruption` is the reason to give, if the stored log ends in the middle of a turn."""
    if (broken := loaded.get(conversation.id)) and broken.log.failure:
        interruption = NOT_STORED
        await broken.close()
    if conversation.id not in loaded:
        events, lost = await in_database(_load, conversation)
        if conversation.id not in loaded:
            loaded[conversation.id] = LiveConversation(conversation, events, lost, interruption)
    live = loaded[conversation.id]
    live.used = time.monotonic()
    return live


def _load(conversation: Conversation) -> tuple[list[Event], Usage | None]:
    events = load_events(conversation.id)
    return events, usage_missing_from(events, conversation.id.hex, conversation.person_id)


@contextlib.asynccontextmanager
async def watching(conversation: Conversation) -> AsyncIterator[Log]:
    """Its log, to read."""
    if settings.SEVERAL_MACHINES:
        async with mirror.mirrored(conversation.id) as log:
            yield log
        return
    live = await get(conversation)
    live.followers += 1
    try:
        yield live.log
    finally:
        live.followers -= 1


async def held_log(conversation_id: UUID) -> Log | None:
    """Its log, to read, if this process has it in memory."""
    if settings.SEVERAL_MACHINES:
        return await mirror.caught_up(conversation_id)
    live = loaded.get(conversation_id)
    return live.log if live and not live.log.failure else None


def in_memory() -> list[Conversation]:
    return [live.conversation for live in list(loaded.values())]


def holds(conversation_id: UUID) -> bool:
    return conversation_id in loaded


def rights_may_have_changed(person_id: int | None) -> None:
    for live in loaded.values():
        live.rights_changes += person_id in (None, live.conversation.person_id)


async def put_down(conversation_id: UUID, reason: str) -> None:
    if live := loaded.get(conversation_id):
        live.rights_changes += 1
        with contextlib.suppress(LogBroken):
            live.stop(reason)
            await asyncio.shield(live.running.ended if live.running and live.working else live.log.flush())
        await live.work.rest()


async def forget(conversation_id: UUID) -> None:
    if live := loaded.get(conversation_id):
        await live.close()

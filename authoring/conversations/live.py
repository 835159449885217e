"""The conversations that this process has in memory. A turn runs here as a task, which outlives any socket."""

import asyncio
import contextlib
import contextvars
import logging
import math
import time
from collections.abc import AsyncIterator, Sequence
from uuid import UUID

from django.conf import settings
from django.db import Error, IntegrityError

from authoring.budgets.ledger import usage_missing_from
from authoring.builder.draft import briefing
from authoring.cluster import bells, mirror
from authoring.conversations import attaching, group_commit
from authoring.conversations.access import check_may_talk
from authoring.conversations.models import Conversation
from authoring.conversations.records import Batch, load_events
from authoring.conversations.routing import where_it_runs
from authoring.conversations.work import Work
from authoring.evals import running as evals
from authoring.limits import numbers, turns
from authoring.observing.turns import report_turns
from authoring.refusals import Conflict, Forbidden, Refused, Unavailable
from authoring.secrets.pasted import keep_out_of_message
from authoring.storage import outages
from authoring.storage.database import in_database
from runtime.events import Context, Earlier, Event, Message, PolicyAdded, Usage
from runtime.log import Log, LogBroken
from runtime.running import INTERRUPTED, Running, end_turn, only_waits, recover
from runtime.tools import timers

logger = logging.getLogger(__name__)

MOST_POLICIES = 20
IDLE_SECONDS = 300
RELOAD_SECONDS = 1
SHUTDOWN_SECONDS = 10
NOT_STORED = "This turn was cut short, because Greenroom could not store it. Continue it, or send a message."

_live: dict[UUID, "Live"] = {}
_winding_down = asyncio.Event()


class Live:
    def __init__(self, conversation: Conversation, events: list[Event], lost: Usage | None, interruption: str) -> None:
        self.conversation = conversation
        self.log = Log(conversation.id.hex, events, self._store)
        self.work = Work(conversation, self.log)
        self.running: Running | None = None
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
        self.running = contextvars.Context().run(Running, self.log, self._work_in(seat))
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
        if _live.get(self.conversation.id) is self:
            del _live[self.conversation.id]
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
            if _live.get(self.conversation.id) is not self:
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
        if self.working or _winding_down.is_set():
            return math.inf
        # A question that has waited through a restart has no task to see it expire.
        expiries = [approval.expires_at for approval in self.log.transcript.waiting]
        return min(expiries, default=math.inf) if self.log.transcript.busy else timers.next_due(self.log) or math.inf

    def _wake(self) -> None:
        if not self.log.transcript.busy and (message := timers.due(self.log)):
            self.log.append(message)
        self.used = time.monotonic()
        self.start()


async def get(conversation: Conversation, interruption: str = INTERRUPTED) -> Live:
    """`interruption` is the reason to give, if the stored log ends in the middle of a turn."""
    if (broken := _live.get(conversation.id)) and broken.log.failure:
        interruption = NOT_STORED
        await broken.close()
    if conversation.id not in _live:
        events, lost = await in_database(_load, conversation)
        if conversation.id not in _live:
            _live[conversation.id] = Live(conversation, events, lost, interruption)
    live = _live[conversation.id]
    live.used = time.monotonic()
    return live


def _load(conversation: Conversation) -> tuple[list[Event], Usage | None]:
    events = load_events(conversation.id)
    return events, usage_missing_from(events, conversation.id.hex, conversation.person_id)


def refuse_if_stopping() -> None:
    if _winding_down.is_set() and not settings.SEVERAL_MACHINES:
        raise Unavailable("Greenroom is stopping. Send it again in a moment.")


def check_message(text: str, has_files: bool = False) -> None:
    if not (text.strip() or has_files):
        raise Refused("The message is empty.")
    if len(text) > numbers.MESSAGE_CHARACTERS:
        raise Refused(f"A message can hold {numbers.MESSAGE_CHARACTERS:,} characters. Attach longer text as a file.")


@where_it_runs
async def send(
    conversation: Conversation,
    text: str,
    about: Context | None = None,
    attachments: Sequence[str] = (),
    earlier: Sequence[Earlier] = (),
) -> None:
    """`about` is shown to the model along with the text. `attachments` are ids from `attaching.add`."""
    check_message(text, bool(attachments))
    refuse_if_stopping()
    live, saved = await get(conversation), None
    if live.work.draft:
        text = await in_database(keep_out_of_message, conversation.person_id, text)
        saved = await live.work.draft.load()
    async with turns.admitted(conversation.person_id) as seat:
        await live.check_rights()
        if live.log.transcript.message:
            raise Conflict("The agent is still working on the last message. Wait for it, or stop it.")
        files = attaching.chosen(conversation, attachments)
        attaching.mark_sent(conversation, files)
        if saved and (context := briefing(live.log, saved)):
            live.log.append(context)
        if about:
            live.log.append(about)
        live.log.append(Message(text=text, attachments=files, earlier=list(earlier)))
        live.start(seat)
    try:
        await live.log.flush()
    except LogBroken as broken:
        if isinstance(broken.__cause__, IntegrityError):
            await in_database(check_may_talk, conversation)  # It may have just been deleted.
        raise


@where_it_runs
async def answer(
    conversation: Conversation, approval_id: str, allow: bool, for_conversation: bool = False, text: str = ""
) -> bool:
    """False when this conversation never asked that question."""
    if text.strip():
        check_message(text)
    live = await get(conversation)
    await live.check_rights()
    tree = live.log.transcript.tree
    if approval_id in tree.answers:
        raise Conflict("That question has been answered already, or has expired.")
    if approval_id not in tree.approvals:
        return False
    in_time = live.log.answer(approval_id, allow, for_conversation, text=text)
    if not live.working:
        live.start()
    await live.log.flush()
    if not in_time:
        raise Conflict("That question has expired.")
    return True


@where_it_runs
async def add_policy(conversation: Conversation, event: PolicyAdded) -> None:
    live = await get(conversation)
    if (count := len(live.log.transcript.tree.policies)) >= MOST_POLICIES:
        raise Refused(f"A conversation takes at most {MOST_POLICIES} added limits.")
    live.log.append(event.model_copy(update={"name": f"your limit {count + 1}"}))
    await live.log.flush()


@where_it_runs
async def stop(conversation: Conversation, by_admin: bool) -> None:
    live = await get(conversation)
    reading = await live.work.reading()
    if reading and reading.spec and not reading.spec.cancellable and not by_admin:
        raise Forbidden("Only an admin can stop this agent.")
    live.stop("Stopped.")


@where_it_runs
async def rest(conversation: Conversation) -> None:
    """Give back its sandboxes and servers now, when no next message is expected."""
    if (live := _live.get(conversation.id)) and not live.log.transcript.busy:
        await live.work.rest()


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
    live = _live.get(conversation_id)
    return live.log if live and not live.log.failure else None


def in_memory() -> list[Conversation]:
    return [live.conversation for live in list(_live.values())]


def holds(conversation_id: UUID) -> bool:
    return conversation_id in _live


def rights_may_have_changed(person_id: int | None) -> None:
    for live in _live.values():
        live.rights_changes += person_id in (None, live.conversation.person_id)


async def put_down(conversation_id: UUID, reason: str) -> None:
    if live := _live.get(conversation_id):
        live.rights_changes += 1
        with contextlib.suppress(LogBroken):
            live.stop(reason)
            await asyncio.shield(live.running.ended if live.running and live.working else live.log.flush())
        await live.work.rest()


async def forget(conversation_id: UUID) -> None:
    if live := _live.get(conversation_id):
        await live.close()


async def wind_down() -> None:
    """Give running turns time to finish. End the rest, so that each is billed for what it used."""
    _winding_down.set()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(settings.STOP_SECONDS):
            while _under_way() or evals.going():
                await asyncio.sleep(0.05)
    for running in (unfinished := _under_way()):
        running.stop("interrupted", INTERRUPTED)
    ends = [asyncio.create_task(evals.interrupt_all()), *(running.ended for running in unfinished)]
    await asyncio.wait(ends, timeout=SHUTDOWN_SECONDS)


async def hand_back(conversation_id: UUID) -> bool:
    """Let another worker have it, unless its turn is under way. True if it has a question or a timer to see to."""
    live = _live.get(conversation_id)
    if live is None or live.under_way:
        return False
    await live.abandon()
    return live.has_something_ahead


async def abandon_all() -> None:
    await asyncio.gather(evals.interrupt_all(), *(live.abandon() for live in list(_live.values())))


def _under_way() -> list[Running]:
    return [live.running for live in _live.values() if live.running and live.under_way]


async def recover_all() -> None:
    """End the turns that the last process left unfinished, and take up its timers."""
    unfinished = Conversation.objects.filter(awake=True).select_related("agent", "version")
    for conversation in await in_database(lambda: list(unfinished)):
        await take_up(conversation)


async def take_up(conversation: Conversation) -> None:
    """One log that cannot be read or mended must not hold up the others."""
    try:
        await (await get(conversation)).log.flush()
    except Error:
        raise
    except LogBroken:
        pass  # Its keeper reports it, and tries again.
    except Exception:
        logger.exception("The log of %s cannot be read", conversation.id)
        await in_database(Conversation.objects.filter(id=conversation.id).update, awake=False)

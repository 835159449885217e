"""The conversations that this process has in memory. A turn runs here as a task, which outlives any socket."""

import asyncio
import contextlib
import contextvars
import logging
import math
import time
from collections.abc import AsyncIterator, Callable, Sequence
from uuid import UUID

from authoring.builder.draft import briefing
from authoring.conversations import attaching
from authoring.conversations.access import check_may_talk
from authoring.conversations.models import Conversation
from authoring.conversations.records import load_events, store_events
from authoring.conversations.work import Work
from authoring.database import in_database
from authoring.evals import running as evals
from authoring.refusals import Conflict, Forbidden, Refused
from authoring.secrets.pasted import keep_out_of_message
from runtime.events import Context, Earlier, Event, Message, PolicyAdded
from runtime.log import Log, LogBroken
from runtime.running import INTERRUPTED, Running, end_turn, recover
from runtime.tools import timers

logger = logging.getLogger(__name__)

LONGEST_MESSAGE = 100_000
MOST_POLICIES = 20
IDLE_SECONDS = 300
RELOAD_SECONDS = 1
SHUTDOWN_SECONDS = 10

_live: dict[UUID, "Live"] = {}


class Live:
    def __init__(self, conversation: Conversation, events: list[Event]) -> None:
        self.conversation = conversation
        self.log = Log(conversation.id.hex, events, self._store)
        self.work = Work(conversation, self.log)
        self.running: Running | None = None
        self.followers = 0
        self.rights_changes, self._rights_checked = 0, -1
        self.used = time.monotonic()
        self._awake = self._has_something_ahead
        self._nudge = asyncio.Event()
        self._keeper = asyncio.create_task(self._keep(), context=contextvars.Context())
        recover(self.log)

    @property
    def working(self) -> bool:
        return self.running is not None and not self.running.ended.done()

    def start(self) -> None:
        # A fresh context, so that the turn holds on to nothing of the request that began it.
        self.running = contextvars.Context().run(Running, self.log, self.work.run())
        self.running.ended.add_done_callback(lambda _: self._nudge.set())

    async def check_rights(self) -> None:
        """The database is asked once, and again only after `revoking` has counted a change."""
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

    @property
    def _has_something_ahead(self) -> bool:
        return self.log.transcript.busy or bool(self.log.transcript.tree.timers)

    async def _store(self, batch: list[Event]) -> None:
        was, self._awake = self._awake, self._has_something_ahead
        try:
            await in_database(store_events, self.conversation.id, batch, None if self._awake == was else self._awake)
        except Exception:
            self._nudge.set()
            raise

    async def _keep(self) -> None:
        """Wake the agent on time, reload a broken log, and give back what a conversation that nobody uses holds."""
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(IDLE_SECONDS / 2, self._next_wake() - time.time())):
                    await self._nudge.wait()
            self._nudge.clear()
            if _live.get(self.conversation.id) is not self:
                return
            if self.log.failure:
                logger.error("Events of %s could not be stored", self.conversation.id, exc_info=self.log.failure)
                await asyncio.sleep(RELOAD_SECONDS)
                await get(self.conversation)
            elif self.working:
                self.used = time.monotonic()
            elif self._next_wake() <= time.time():
                self._wake()
            elif time.monotonic() - self.used > IDLE_SECONDS:
                await (self.work.rest() if self.followers or self._has_something_ahead else self.close())

    def _next_wake(self) -> float:
        if self.working:
            return math.inf
        # A question that has waited through a restart has no task to see it expire.
        expiries = [approval.expires_at for approval in self.log.transcript.waiting]
        return min(expiries, default=math.inf) if self.log.transcript.busy else timers.next_due(self.log) or math.inf

    def _wake(self) -> None:
        if not self.log.transcript.busy and (message := timers.due(self.log)):
            self.log.append(message)
        self.used = time.monotonic()
        self.start()


async def get(conversation: Conversation) -> Live:
    if (broken := _live.get(conversation.id)) and broken.log.failure:
        await broken.close()
    if conversation.id not in _live:
        events = await in_database(load_events, conversation.id)
        if conversation.id not in _live:
            _live[conversation.id] = Live(conversation, events)
    live = _live[conversation.id]
    live.used = time.monotonic()
    return live


def check_message(text: str, has_files: bool = False) -> None:
    if not (text.strip() or has_files):
        raise Refused("The message is empty.")
    if len(text) > LONGEST_MESSAGE:
        raise Refused(f"A message can hold {LONGEST_MESSAGE:,} characters. Attach longer text as a file.")


async def send(
    conversation: Conversation,
    text: str,
    about: Context | None = None,
    attachments: Sequence[str] = (),
    earlier: Sequence[Earlier] = (),
) -> None:
    """`about` is shown to the model along with the text. `attachments` are ids from `attaching.add`."""
    check_message(text, bool(attachments))
    live, saved = await get(conversation), None
    if live.work.draft:
        text = await in_database(keep_out_of_message, conversation.person_id, text)
        saved = await live.work.draft.load()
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
    live.start()
    await live.log.flush()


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


async def add_policy(conversation: Conversation, event: PolicyAdded) -> None:
    live = await get(conversation)
    if (count := len(live.log.transcript.tree.policies)) >= MOST_POLICIES:
        raise Refused(f"A conversation takes at most {MOST_POLICIES} added limits.")
    live.log.append(event.model_copy(update={"name": f"your limit {count + 1}"}))
    await live.log.flush()


async def stop(conversation: Conversation, by_admin: bool) -> None:
    live = await get(conversation)
    reading = await live.work.reading()
    if reading and reading.spec and not reading.spec.cancellable and not by_admin:
        raise Forbidden("Only an admin can stop this agent.")
    live.stop("Stopped.")


async def rest(conversation: Conversation) -> None:
    """Give back its sandboxes and servers now, when no next message is expected."""
    if (live := _live.get(conversation.id)) and not live.log.transcript.busy:
        await live.work.rest()


@contextlib.asynccontextmanager
async def watching(conversation: Conversation) -> AsyncIterator[Log]:
    live = await get(conversation)
    live.followers += 1
    try:
        yield live.log
    finally:
        live.followers -= 1


def in_memory() -> list[Live]:
    """Among them is every conversation that works, waits for an answer or has a timer."""
    return list(_live.values())


async def stop_all(chosen: Callable[[Conversation], bool], reason: str) -> None:
    """Returns once their turns have ended, and their sandboxes and servers are gone."""

    async def stop_one(live: Live) -> None:
        live.stop(reason)
        with contextlib.suppress(LogBroken):
            await asyncio.shield(live.running.ended if live.running and live.working else live.log.flush())
        await live.work.rest()

    turns = [stop_one(live) for live in in_memory() if chosen(live.conversation)]
    await asyncio.gather(*turns, evals.stop_all(chosen, reason))


async def close_all(chosen: Callable[[Conversation], bool]) -> None:
    """Before they are deleted."""
    await asyncio.gather(*(live.close() for live in in_memory() if chosen(live.conversation)))


async def interrupt_all() -> None:
    """End the turns in flight, so that each is billed for what it used. One that waits for a person stays."""
    turns = [live.running for live in _live.values() if live.running and not live.log.transcript.waiting]
    for running in turns:
        running.stop("interrupted", INTERRUPTED)
    await asyncio.wait([asyncio.create_task(evals.interrupt_all())], timeout=SHUTDOWN_SECONDS)
    if turns:
        await asyncio.wait([running.ended for running in turns], timeout=SHUTDOWN_SECONDS)


async def recover_all() -> None:
    """End the turns that the last process left unfinished, and take up its timers."""
    unfinished = Conversation.objects.filter(awake=True).select_related("agent", "version")
    for conversation in await in_database(lambda: list(unfinished)):
        await (await get(conversation)).log.flush()

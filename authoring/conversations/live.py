"""The conversations that this process has in memory. A turn runs here as a task, which outlives any socket."""

import asyncio
import contextlib
import contextvars
import logging
import time
from collections.abc import AsyncIterator
from uuid import UUID

from authoring.builder.draft import briefing
from authoring.conversations.models import Conversation
from authoring.conversations.records import load_events, store_events
from authoring.conversations.work import Work
from authoring.database import in_database
from authoring.refusals import Conflict, Refused
from runtime.events import Event, Message
from runtime.log import Log, LogBroken
from runtime.running import INTERRUPTED, Running, end_turn, recover

logger = logging.getLogger(__name__)

LONGEST_MESSAGE = 100_000
IDLE_SECONDS = 300
RELOAD_SECONDS = 1
SHUTDOWN_SECONDS = 10

_live: dict[UUID, "Live"] = {}


class Live:
    def __init__(self, conversation: Conversation, events: list[Event]) -> None:
        self.conversation = conversation
        self.log = Log(conversation.id.hex, events, lambda batch: in_database(store_events, conversation.id, batch))
        self.work = Work(conversation, self.log)
        self.running: Running | None = None
        self.followers = 0
        self.used = time.monotonic()
        self._keeper = asyncio.create_task(self._keep(), context=contextvars.Context())
        recover(self.log)

    @property
    def working(self) -> bool:
        return self.running is not None and not self.running.ended.done()

    def start(self) -> None:
        # A fresh context, so that the turn holds on to nothing of the request that began it.
        self.running = contextvars.Context().run(Running, self.log, self.work.run())

    async def close(self) -> None:
        if _live.get(self.conversation.id) is self:
            del _live[self.conversation.id]
        if self.running:
            self.running.stop()
            with contextlib.suppress(LogBroken):
                await asyncio.shield(self.running.ended)
        await self.work.rest()

    async def _keep(self) -> None:
        """Give back the sandbox, and then the memory, of a conversation that nobody uses. Reload a broken log."""
        while _live.get(self.conversation.id) is self:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.log.broken.wait(), IDLE_SECONDS / 2)
            if self.log.failure:
                logger.error("Events of %s could not be stored", self.conversation.id, exc_info=self.log.failure)
                await asyncio.sleep(RELOAD_SECONDS)
                await _get(self.conversation)
            elif self.working:
                self.used = time.monotonic()
            elif time.monotonic() - self.used > IDLE_SECONDS:
                await (self.work.rest() if self.followers else self.close())


async def _get(conversation: Conversation) -> Live:
    if (broken := _live.get(conversation.id)) and broken.log.failure:
        await broken.close()
    if conversation.id not in _live:
        events = await in_database(load_events, conversation.id)
        if conversation.id not in _live:
            _live[conversation.id] = Live(conversation, events)
    live = _live[conversation.id]
    live.used = time.monotonic()
    return live


def check_message(text: str) -> None:
    if not text.strip():
        raise Refused("The message is empty.")
    if len(text) > LONGEST_MESSAGE:
        raise Refused(f"A message can hold {LONGEST_MESSAGE:,} characters. Upload longer text as a file.")


async def send(conversation: Conversation, text: str) -> None:
    check_message(text)
    live = await _get(conversation)
    saved = await live.work.draft.load() if live.work.draft else None
    if live.log.transcript.message:
        raise Conflict("The agent is still working on the last message. Wait for it, or stop it.")
    if saved and (context := briefing(live.log, saved)):
        live.log.append(context)
    live.log.append(Message(text=text))
    live.start()
    await live.log.flush()


async def answer(conversation: Conversation, approval_id: str, allow: bool) -> bool:
    """False when this conversation never asked that question."""
    live = await _get(conversation)
    if approval_id in live.log.transcript.tree.answers:
        raise Conflict("That question has been answered already.")
    if not live.log.answer(approval_id, allow):
        return False
    if not live.working:
        live.start()
    await live.log.flush()
    return True


async def stop(conversation: Conversation) -> None:
    live = await _get(conversation)
    if live.running and live.working:
        live.running.stop()
    elif live.log.transcript.message:
        end_turn(live.log, "cancelled", "Stopped.")


@contextlib.asynccontextmanager
async def watching(conversation: Conversation) -> AsyncIterator[Log]:
    live = await _get(conversation)
    live.followers += 1
    try:
        yield live.log
    finally:
        live.followers -= 1


async def close_all_of(agent_id: UUID) -> None:
    for live in [live for live in _live.values() if live.conversation.agent_id == agent_id]:
        await live.close()


async def interrupt_all() -> None:
    """End the turns in flight, so that each is billed for what it used. One that waits for a person stays."""
    turns = [live.running for live in _live.values() if live.running and not live.log.transcript.waiting]
    for running in turns:
        running.stop("interrupted", INTERRUPTED)
    if turns:
        await asyncio.wait([running.ended for running in turns], timeout=SHUTDOWN_SECONDS)


async def recover_all() -> None:
    """End the turns that the last process left unfinished."""
    unfinished = Conversation.objects.filter(in_turn=True).select_related("agent", "version")
    for conversation in await in_database(lambda: list(unfinished)):
        await (await _get(conversation)).log.flush()

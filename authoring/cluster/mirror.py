"""A conversation's log as seen by a process that does not run it."""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import AsyncIterator
from uuid import UUID

from django.db import Error

from authoring.cluster import bells
from authoring.conversations.records import load_events
from authoring.storage.database import in_database
from runtime.log import Log

logger = logging.getLogger(__name__)

BUSY_SECONDS = 1
IDLE_SECONDS = 5

_mirrors: dict[UUID, "Mirror"] = {}


class Mirror:
    def __init__(self, conversation_id: UUID) -> None:
        self.id, self.log, self.followers = conversation_id, Log(conversation_id.hex), 0
        self.task = asyncio.create_task(self._keep_up(), context=contextvars.Context())
        self._reading = asyncio.Lock()

    async def catch_up(self) -> None:
        async with self._reading:
            self.log.take_stored(await in_database(load_events, self.id, len(self.log.events)))

    async def _keep_up(self) -> None:
        async with bells.listening(bell_of(self.id)) as bell:
            while True:
                try:
                    await self.catch_up()
                except Error as error:
                    logger.warning("The database did not answer (%s).", type(error).__name__)
                await bell.wait(BUSY_SECONDS if self.log.transcript.busy else IDLE_SECONDS)


def bell_of(conversation_id: UUID) -> str:
    return f"events.{conversation_id.hex}"


async def caught_up(conversation_id: UUID) -> Log | None:
    """None unless someone follows it here."""
    if mirror := _mirrors.get(conversation_id):
        await mirror.catch_up()
    return mirror.log if mirror else None


@contextlib.asynccontextmanager
async def mirrored(conversation_id: UUID) -> AsyncIterator[Log]:
    mirror = _mirrors[conversation_id] = _mirrors.get(conversation_id) or Mirror(conversation_id)
    mirror.followers += 1
    try:
        await mirror.catch_up()
        yield mirror.log
    finally:
        mirror.followers -= 1
        if not mirror.followers:
            _mirrors.pop(conversation_id).task.cancel()

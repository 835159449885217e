"""Stores the waiting events of all conversations in one transaction, so that many cost little more than one."""

import asyncio
import contextvars

from django.conf import settings

from authoring.conversations.records import Batch, store_batches
from authoring.storage import outages
from authoring.storage.database import in_database

QueuedBatch = tuple[Batch, asyncio.Future[None]]

_waiting: list[QueuedBatch] = []
_writer: asyncio.Task[None] | None = None


async def store(batch: Batch) -> None:
    global _writer
    stored = asyncio.get_running_loop().create_future()
    _waiting.append((batch, stored))
    if _writer is None or _writer.done():
        _writer = asyncio.create_task(_write(), context=contextvars.Context())
    await stored


async def _write() -> None:
    while _waiting:
        group, _waiting[:] = _waiting[:], []
        await _commit(group)


async def _commit(group: list[QueuedBatch]) -> None:
    failure = None
    try:
        await in_database(store_batches, [batch for batch, _ in group])
    except Exception as error:
        if len(group) > 1 and _may_be_of_one(error):
            await asyncio.gather(*(_commit([each]) for each in group))
            return
        failure = error
    for _, stored in group:
        if not stored.done():
            stored.set_exception(failure) if failure else stored.set_result(None)


def _may_be_of_one(error: Exception) -> bool:
    """One conversation that was deleted or taken over must not fail the others. SQLite's lock is on all of them."""
    cause = outages.cause_of(error)
    return cause is None or (cause == outages.LOCKED and bool(settings.DATABASE_URL))

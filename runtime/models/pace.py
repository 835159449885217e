"""With many replies arriving at once, each is taken less often and in larger parts. Waking up costs the most."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

UNHURRIED_STREAMS = 20
SECONDS_A_STREAM = 0.0003
LONGEST_PAUSE_SECONDS = 0.05
BACKLOG_BYTES = 8000

_streams: set[object] = set()


@contextlib.contextmanager
def paced(response: Any) -> Iterator[None]:
    """Only for a response that comes through aiohttp, which hands over all that has arrived as one chunk."""
    read = response.aiter_bytes
    response.aiter_bytes = lambda *args, **options: _in_turn(read(*args, **options))
    _streams.add(response)
    try:
        yield
    finally:
        _streams.remove(response)


async def _in_turn(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    async for chunk in chunks:
        due = time.monotonic() + min((len(_streams) - UNHURRIED_STREAMS) * SECONDS_A_STREAM, LONGEST_PAUSE_SECONDS)
        yield chunk
        if len(chunk) < BACKLOG_BYTES and (left := due - time.monotonic()) > 0:
            await asyncio.sleep(left)

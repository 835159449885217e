"""With many replies arriving at once, each is read less often and in larger parts. Waking up costs the most."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import Any

UNHURRIED_STREAMS = 20
SECONDS_A_STREAM = 0.0003
LONGEST_PAUSE_SECONDS = 0.05

_streams: set[object] = set()


@contextlib.contextmanager
def paced(response: Any) -> Iterator[None]:
    connection, last_read = response.extensions["network_stream"], 0.0
    read = connection.read

    async def read_in_turn(max_bytes: int, timeout: float | None = None) -> bytes:
        nonlocal last_read
        pause = min((len(_streams) - UNHURRIED_STREAMS) * SECONDS_A_STREAM, LONGEST_PAUSE_SECONDS)
        if (left := last_read + pause - time.monotonic()) > 0:
            await asyncio.sleep(left)
        data: bytes = await read(max_bytes, timeout)
        # A full buffer means that more is waiting.
        last_read = time.monotonic() if len(data) < max_bytes else 0
        return data

    connection.read = read_in_turn
    _streams.add(response)
    try:
        yield
    finally:
        _streams.remove(response)
        del connection.read

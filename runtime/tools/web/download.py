"""The bounds on time and size that both web tools share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2

from runtime.http import checked_client
from runtime.network import Reach
from runtime.tools.tool import ToolFailed

SECONDS = 30
MOST_BYTES = 5_000_000
HEADERS = {"User-Agent": "Greenroom", "Accept-Encoding": "gzip"}


@asynccontextmanager
async def bounded_client(reach: Reach) -> AsyncIterator[httpx2.AsyncClient]:
    """One deadline for everything, since a server can drip bytes just often enough to pass a read timeout."""
    try:
        async with asyncio.timeout(SECONDS), checked_client(reach, headers=HEADERS, timeout=None) as client:
            yield client
    except TimeoutError:
        raise ToolFailed(f"The server did not finish answering within {SECONDS:g} seconds.") from None


async def body_of(response: httpx2.Response) -> bytes:
    """Counted after decompression."""
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > MOST_BYTES:
            raise ToolFailed(f"The answer is larger than {MOST_BYTES:,} bytes.")
    return bytes(body)

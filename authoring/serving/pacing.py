"""Daphne, sending no faster than each client reads. By itself it keeps in memory all that a client has not taken."""

import asyncio
import time
from typing import Any

from daphne.server import Server

MOST_UNSENT = 256 * 1024
STUCK_SECONDS = 30
LONGEST_PAUSE_SECONDS = 0.1


class PacedServer(Server):  # type: ignore[misc]
    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message["type"] in ("websocket.send", "http.response.body") and protocol.transport:
            await _make_room(protocol.transport)
        # A client may close at any moment. Its consumer hears of that later, and must not fail meanwhile.
        if message["type"] == "websocket.send" and protocol.state in (protocol.STATE_CLOSING, protocol.STATE_CLOSED):
            return
        await super().handle_reply(protocol, message)


async def _make_room(transport: Any) -> None:
    """Twisted tells one producer when there is room, and its HTTP channel has taken that place, so this looks."""
    before, moved, pause = 0, time.monotonic(), 0.001
    while transport.connected and (unsent := _unsent(transport)) > MOST_UNSENT:
        if unsent < before:
            moved = time.monotonic()
        elif time.monotonic() - moved > STUCK_SECONDS:
            transport.abortConnection()
        await asyncio.sleep(pause)
        before, pause = unsent, min(2 * pause, LONGEST_PAUSE_SECONDS)


def _unsent(transport: Any) -> int:
    return int(len(transport.dataBuffer) - transport.offset + transport._tempDataLen)

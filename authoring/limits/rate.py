"""Requests a second and open sockets, counted in this process before Django sees them."""

import asyncio
import contextlib
import json
import time
from collections import Counter
from typing import Any

from authoring.limits import callers, numbers
from authoring.limits.wire import wire_form
from authoring.refusals import TooMany

BURST_SECONDS = 2
MOST_COUNTED = 50_000
MOST_WAITING = 50
TRY_LATER = 4029


class Pace:
    """For each caller, the time by which their requests so far would have come at the allowed rate."""

    def __init__(self) -> None:
        self._due: dict[int | str, float] = {}

    def allows(self, caller: int | str, rate: int, now: float) -> bool:
        due = max(self._due.get(caller, now), now)
        if due - now >= BURST_SECONDS:
            return False
        if len(self._due) >= MOST_COUNTED:
            recent = list(self._due.items())[MOST_COUNTED // 2 :]
            self._due = {each: time for each, time in recent if time > now}
        self._due[caller] = due + 1 / rate
        return True


class Limited:
    def __init__(self, app: Any) -> None:
        self.app, self.pace = app, Pace()
        self.sockets: Counter[int] = Counter()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            person_id = await self._admit(scope)
        except TooMany as refusal:
            return await _refuse(scope, refusal, send)
        if scope["type"] != "websocket" or person_id is None:
            await self.app(scope, receive, send)
        else:
            await self._serve_socket(person_id, scope, receive, send)
        return None

    async def _admit(self, scope: Any) -> int | None:
        headers = dict(scope["headers"])
        credential = callers.credential_in(headers)
        # Made-up tokens must not buy a query each.
        if new := not callers.is_known(credential):
            self._count_address(scope)
        if (person_id := await callers.person_of(credential)) is not None:
            self._count(person_id)
        elif not new:
            self._count_address(scope)
        return person_id

    def _count(self, person_id: int) -> None:
        if not self.pace.allows(person_id, numbers.RATE, time.monotonic()):
            raise TooMany(f"You can make {numbers.RATE:,} requests a second. Wait a moment, and send it again.")

    def _count_address(self, scope: Any) -> None:
        forwarded = b",".join(value for name, value in scope["headers"] if name == b"x-forwarded-for")
        address = callers.address_in(forwarded.decode("latin-1"), (scope.get("client") or [""])[0])
        if not self.pace.allows(address, rate := numbers.SIGNED_OUT_RATE, time.monotonic()):
            raise TooMany(f"Without signing in, one address can make {rate:,} requests a second. Wait a moment.")

    async def _serve_socket(self, person_id: int, scope: Any, receive: Any, send: Any) -> None:
        if self.sockets[person_id] >= numbers.SOCKETS:
            refusal = TooMany(f"You can hold {numbers.SOCKETS:,} sockets open. Close a tab or a connection.")
            return await _refuse(scope, refusal, send)
        self.sockets[person_id] += 1
        waiting: asyncio.Queue[Any] = asyncio.Queue()
        counting = asyncio.create_task(self._count_frames(person_id, receive, waiting, send))
        try:
            await self.app(scope, waiting.get, send)
        finally:
            counting.cancel()
            self.sockets[person_id] -= 1
        return None

    async def _count_frames(self, person_id: int, receive: Any, waiting: asyncio.Queue[Any], send: Any) -> None:
        """As they come. A consumer takes one at a time, and Daphne would keep any number for it."""
        while True:
            message = await receive()
            try:
                if message["type"] == "websocket.receive":
                    self._count(person_id)
                    if waiting.qsize() >= MOST_WAITING:
                        raise TooMany(f"{MOST_WAITING} frames are waiting on this socket. Send this one again later.")
                waiting.put_nowait(message)
            except TooMany as refusal:
                # The socket may be closing, and its consumer must still hear of that.
                with contextlib.suppress(Exception):
                    await send(_frame(refusal))


async def _refuse(scope: Any, refusal: TooMany, send: Any) -> None:
    if scope["type"] == "websocket":
        # A refused handshake cannot say why.
        for message in ({"type": "websocket.accept"}, _frame(refusal), {"type": "websocket.close", "code": TRY_LATER}):
            await send(message)
        return
    headers, body = wire_form(refusal, scope["path"], dict(scope["headers"]).get(b"accept", b""))
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _frame(refusal: TooMany) -> dict[str, str]:
    return {"type": "websocket.send", "text": json.dumps({"kind": "error", "reason": str(refusal)})}

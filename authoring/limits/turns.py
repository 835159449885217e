"""Turns at once for each person. A running turn holds one of that person's numbered seats."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.conf import settings

from authoring.limits import numbers
from authoring.refusals import TooMany, Unavailable

RETRY_SECONDS = 1
SEAT_BITS = 24
OURS = 0x47 << 56
"""Keeps these advisory locks apart from any other."""

# The one thread that touches `_taken` and `_connection`, so a seat is left only after it was taken.
_usher = ThreadPoolExecutor(1, thread_name_prefix="seats")
_taken: dict["Seat", int] = {}
_connection: Any = None


class Seat:
    def __init__(self, person_id: int) -> None:
        self.person_id = person_id
        self.in_use = False

    async def take(self) -> bool:
        return self in _taken or await asyncio.wrap_future(_usher.submit(self._take))

    async def wait(self) -> None:
        """For a turn that nobody can be told to send again: a timer's, or one that goes on after an answer."""
        while not await self.take():  # Another machine may be the one to leave a seat.
            await asyncio.sleep(RETRY_SECONDS)

    def keep_until(self, ended: asyncio.Future[Any]) -> None:
        self.in_use = True
        ended.add_done_callback(lambda _: self.leave())

    def leave(self) -> None:
        _usher.submit(self._leave)

    def _take(self) -> bool:
        first, taken = OURS | self.person_id << SEAT_BITS, set(_taken.values())
        free = (key for key in range(first, first + min(numbers.TURNS, 2**SEAT_BITS)) if key not in taken)
        key = _lock_one(list(free)) if settings.SEVERAL_MACHINES else next(free, None)
        if key is not None:
            _taken[self] = key
        return key is not None

    def _leave(self) -> None:
        if (key := _taken.pop(self, None)) and settings.SEVERAL_MACHINES:
            _ask("SELECT pg_advisory_unlock(%s)", key)


@contextlib.asynccontextmanager
async def admitted(person_id: int) -> AsyncIterator[Seat]:
    """The seat is left at the end, unless a turn has begun in it."""
    seat = Seat(person_id)
    try:
        if not await seat.take():
            raise _too_many()
        yield seat
    finally:
        if not seat.in_use:
            seat.leave()


def check_room(person_id: int) -> None:
    """Ahead of making a conversation or beginning a stream, so that a refusal leaves nothing and has its status."""
    seat = Seat(person_id)

    def try_it() -> bool:
        found = seat._take()
        seat._leave()
        return found

    if not _usher.submit(try_it).result():
        raise _too_many()


def _too_many() -> TooMany:
    return TooMany(f"You can run {numbers.TURNS:,} turns at once. Wait for one to end, or stop one.")


def _lock_one(keys: list[int]) -> int | None:
    """PostgreSQL lets go of a dead process's locks, so no seat is ever left to clear up."""
    row = _ask("SELECT key FROM unnest(%s::bigint[]) key WHERE pg_try_advisory_lock(key) LIMIT 1", keys)
    return int(row[0]) if row else None


def _ask(sql: str, value: object) -> Any:
    global _connection
    import psycopg

    for _ in range(2):
        try:
            if _connection is None or _connection.closed:
                _connection = psycopg.connect(settings.DATABASE_URL, autocommit=True, connect_timeout=5)
                held = list(_taken.values())
                _connection.execute("SELECT pg_try_advisory_lock(key) FROM unnest(%s::bigint[]) key", [held])
            return _connection.execute(sql, [value]).fetchone()
        except psycopg.OperationalError:
            if _connection:
                _connection.close()
    raise Unavailable("The database does not answer, so no turn can begin. Try again in a moment.")

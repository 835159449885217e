"""The event log of one conversation. An event is stored before anyone is shown it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable

from runtime.events import ApprovalAnswered, Event, Text
from runtime.signal import Signal
from runtime.transcript import Transcript

TEXT_BATCH_SECONDS = 0.04

Store = Callable[[list[Event]], Awaitable[None]]


class LogBroken(Exception):
    """Events could not be stored. This copy of the log is no longer the truth: load it again."""


class Log:
    def __init__(self, name: str, stored: Iterable[Event] = (), store: Store | None = None) -> None:
        self.name = name
        self.events = list(stored)
        self.transcript = Transcript()
        for event in self.events:
            self.transcript.apply(event)
        self.failure: Exception | None = None
        self.broken = asyncio.Event()
        self._store = store
        self._stored = len(self.events)
        self._pieces: list[str] = []
        self._writer: asyncio.Task[None] | None = None
        self._urgent = asyncio.Event()
        self._advanced = Signal()

    def append(self, event: Event) -> None:
        self._close_text()
        self._number(event)
        self._urgent.set()
        self._start_writer()

    def say(self, piece: str) -> None:
        """Add to the reply. Pieces that arrive while others are being stored become one event."""
        self._pieces.append(piece)
        self._start_writer()

    def answer(self, approval_id: str, allow: bool) -> bool:
        """Answer a waiting approval. False when it does not wait."""
        if all(approval.id != approval_id for approval in self.transcript.waiting):
            return False
        self.append(ApprovalAnswered(id=approval_id, allow=allow))
        return True

    async def flush(self) -> None:
        self._close_text()
        count = len(self.events)
        if self._stored < count:
            self._urgent.set()
        await self.until(lambda: self._stored >= count)

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._check()
            await self._advanced.next.wait()

    async def follow(self, after: int) -> AsyncIterator[list[Event]]:
        """Yield each stored event once, in batches, for ever."""

        def more() -> bool:
            return self._stored > after

        while True:
            await self.until(more)
            batch, after = self.events[after : self._stored], self._stored
            yield batch

    def _number(self, event: Event) -> None:
        event.seq, event.at = len(self.events) + 1, round(time.time(), 3)
        self.transcript.apply(event)
        self.events.append(event)

    def _close_text(self) -> None:
        if self._pieces:
            # A provider may split a character's two halves across pieces, or send one half alone.
            text = "".join(self._pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            self._pieces.clear()
            self._number(Text(text=text))

    def _check(self) -> None:
        if self.failure:
            raise LogBroken from self.failure

    def _start_writer(self) -> None:
        self._check()
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())

    async def _write(self) -> None:
        while not self.failure and (self._pieces or self._stored < len(self.events)):
            self._close_text()
            self._urgent.clear()
            batch = self.events[self._stored :]
            try:
                if self._store:
                    await self._store(batch)
                self._stored += len(batch)
            except Exception as error:
                self.failure = error
                self.broken.set()
            self._advanced.send()
            if isinstance(batch[-1], Text):
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(TEXT_BATCH_SECONDS):
                        await self._urgent.wait()

"""The event log of one conversation. An event is stored before anyone is shown it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable

from runtime.events import (
    ApprovalAnswered,
    ApprovalRequested,
    Event,
    Nested,
    PolicyState,
    SessionOpened,
    Text,
    Usage,
    unwrapped,
)
from runtime.packed_events import PackedEvents
from runtime.signal import Signal
from runtime.text.storable import storable
from runtime.transcript import Transcript

TEXT_BATCH_SECONDS = 0.04

Store = Callable[[list[Event]], Awaitable[None]]


class LogBroken(Exception):
    """Events could not be stored. This copy of the log is no longer the truth: load it again."""


class Branch:
    """One session's view of the log. The log itself is the top agent's."""

    def __init__(self, root: "Log", transcript: Transcript, name: str) -> None:
        self.root, self.transcript, self.name = root, transcript, name

    @property
    def session(self) -> str:
        return self.transcript.session

    def append(self, event: Event) -> None:
        self.root.add(self._addressed(event))

    def say(self, piece: str) -> None:
        """Add to the reply. Pieces that arrive while others are being stored become one event."""
        self.root.add_piece(self.session, piece)

    def answer(
        self, approval_id: str, allow: bool, for_conversation: bool = False, expired: bool = False, text: str = ""
    ) -> bool:
        """Answer a waiting approval. False when it does not wait, or has expired and so is refused."""
        approval = next((approval for approval in self.transcript.waiting if approval.id == approval_id), None)
        if approval is None:
            return False
        expired = expired or approval.expires_at <= time.time()
        allow, lasting = allow and not expired, for_conversation and bool(approval.waivers)
        words = storable(text.strip()) if approval.form and not expired else ""
        self.append(
            ApprovalAnswered(
                id=approval_id, allow=allow, for_conversation=allow and lasting, expired=expired, text=words
            )
        )
        return not expired

    def open_session(self, call_id: str, session: str, agent: str = "", title: str = "") -> "Branch":
        self.append(SessionOpened(session=session, parent=self.session, call=call_id, agent=agent, title=title))
        return self.branch(session)

    def branch(self, session: str) -> "Branch":
        return Branch(self.root, self.transcript.tree.sessions[session], f"{self.root.name}/{session}")

    def busy_children(self) -> list["Branch"]:
        return [self.branch(child.session) for child in self.transcript.children if child.busy]

    async def flush(self) -> None:
        await self.root.store_all()

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self.root.check()
            await self.root.advanced.next.wait()

    def _addressed(self, event: Event) -> Event:
        if isinstance(event, Usage | ApprovalRequested):
            event.session = self.session
        elif self.session and not isinstance(event, ApprovalAnswered | SessionOpened | PolicyState):
            return Nested(session=self.session, call=self.transcript.opened_by, event=event)
        return event


class Log(Branch):
    def __init__(self, name: str, stored: Iterable[Event] = (), store: Store | None = None) -> None:
        super().__init__(self, Transcript(), name)
        self.events = PackedEvents()
        self.failure: Exception | None = None
        self.advanced, self.deciding = Signal(), asyncio.Lock()
        self._store = store
        self.stored = 0
        """How many of the events are."""
        self._pieces: dict[str, list[str]] = {}
        self._writer: asyncio.Task[None] | None = None
        self._urgent = asyncio.Event()
        self._next_text = 0.0
        self.take_stored(stored)

    def take_stored(self, events: Iterable[Event]) -> None:
        """Those that were stored earlier, or by another process."""
        for event in events:
            self.transcript.apply(event)
            self.events.append(event)
        self.stored = len(self.events)
        self.advanced.send()

    def add(self, event: Event) -> None:
        self._close_text()
        self._number(event)
        self._urgent.set()
        self._start_writer()

    def add_piece(self, session: str, piece: str) -> None:
        self._pieces.setdefault(session, []).append(piece)
        self._start_writer()

    async def store_all(self) -> None:
        self._close_text()
        count = len(self.events)
        if self.stored < count:
            self._urgent.set()
        await self.until(lambda: self.stored >= count)

    async def follow(self, after: int) -> AsyncIterator[list[Event]]:
        """Yield each stored event once, in batches, for ever."""

        def more() -> bool:
            return self.stored > after

        while True:
            await self.until(more)
            batch, after = self.events[after : self.stored], self.stored
            yield batch

    def check(self) -> None:
        if self.failure:
            raise LogBroken from self.failure

    def _number(self, event: Event) -> None:
        for each in (event, unwrapped(event)):
            each.seq, each.at = len(self.events) + 1, round(time.time(), 3)
        self.transcript.apply(event)
        self.events.append(event)

    def _close_text(self) -> None:
        for session, pieces in self._pieces.items():
            # A provider may split a character's two halves across pieces, or send one half alone.
            text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            self._number((self.branch(session) if session else self)._addressed(Text(text=text)))
        self._pieces.clear()

    def _start_writer(self) -> None:
        self.check()
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())

    async def _write(self) -> None:
        while not self.failure and (self._pieces or self.stored < len(self.events)):
            if self.stored == len(self.events) and time.monotonic() < self._next_text:
                await self._gather_pieces()
                if self.failure:
                    return
            self._close_text()
            batch = self.events[self.stored :]
            self._next_text = time.monotonic() + TEXT_BATCH_SECONDS if isinstance(unwrapped(batch[-1]), Text) else 0
            try:
                if self._store:
                    await self._store(batch)
                self.stored += len(batch)
            except Exception as error:
                self.failure = error
            self.advanced.send()

    async def _gather_pieces(self) -> None:
        self._urgent.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._next_text - time.monotonic()):
                await self._urgent.wait()

"""A vendor's harness for one session of the log. Its process can be ended at any time: the next starts from the log."""

import asyncio
import logging
import os
from weakref import WeakKeyDictionary

from runtime.events import EndTurn
from runtime.harnesses import loop
from runtime.harnesses.api import Api
from runtime.harnesses.vendor import Vendor
from runtime.harnesses.vendor_run import OutOfStep, VendorRun
from runtime.models.calls import Reply, Request
from runtime.spec.os_env import platform_type
from runtime.tools.tool import ToolFailed
from runtime.turn import Turn

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 240
"""How long a process is kept with nothing to do. Harnesses give up on a silent call after five minutes."""
MOST_BETWEEN_TURNS = 8
PROCESS_BYTES = 2**29
MOST_KEPT = max(2, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2 // PROCESS_BYTES)
"""In turns and between them: what half of the memory holds."""
MOST_STARTING = os.cpu_count() or 1
"""Each takes a core for seconds, so a crowd of them would all start too late."""

_kept: list["Confined"] = []
"""Those whose process waits, the longest first."""
_starting: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()


async def run(vendor: Vendor, turn: Turn) -> None:
    async def make() -> Confined:
        turn.kit.exits.push_async_callback((made := Confined(vendor)).close)
        return made

    harness = await turn.kit.once(f"harness {turn.log.session}", make)
    try:
        await loop.run(turn, harness)
    except BaseException:
        await harness.close()
        raise
    opened = turn.log.transcript.opened
    # Only a title leads back to a sub-agent's session.
    if turn.handed_over or (opened and not opened.title):
        await harness.close()
    else:
        harness.rest()


class Confined(Api):
    def __init__(self, vendor: Vendor) -> None:
        self.vendor = vendor
        self._between_turns = False
        self._run: VendorRun | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._closing: set[asyncio.Task[None]] = set()

    async def request(self, turn: Turn) -> Request:
        plain = await super().request(turn)
        self._wake()
        with turn.working():
            if request := await self._continued(turn, plain):
                self._wait()
                return request
            await turn.model.prepare()
            async with _starting.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(MOST_STARTING)):
                request = await self._begun(turn, plain)
                # The next may start once those that made room for this one are gone.
                for dropped in self._wait():
                    await dropped._closed()
                return request

    def take(self, reply: Reply, rewritten: bool) -> None:
        if not self._last.take(reply) or rewritten:
            self.drop()
        self._wait()

    def rest(self) -> None:
        """Each process holds hundreds of megabytes, so only the latest few are kept for a next turn."""
        self._between_turns = True
        for oldest in [each for each in _kept if each._between_turns][:-MOST_BETWEEN_TURNS]:
            oldest.drop()

    def drop(self) -> None:
        self._wake()
        if run := self._run:
            self._run = None
            self._closing.add(closing := asyncio.create_task(run.close()))
            closing.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        self.drop()
        await self._closed()

    async def _closed(self) -> None:
        if self._closing:
            await asyncio.wait(self._closing)

    async def _continued(self, turn: Turn, plain: Request) -> Request | None:
        if self._run and self._run.follows(plain, turn.model):
            try:
                return await self._run.next_request(plain)
            except OutOfStep as reason:
                logger.info("%s starts again, because %s", self.vendor.name, reason)
        self.drop()
        return None

    async def _begun(self, turn: Turn, plain: Request) -> Request:
        vendor, host, name = self.vendor, turn.host, f'The harness "{self.vendor.name}"'
        wire = vendor.wires.get(turn.model.provider.dialect)
        if wire is None:
            raise EndTurn("failed", f"{name} cannot speak to the model {turn.model.name}.")
        if platform_type() != "linux_bwrap":
            raise EndTurn("failed", f"{name} runs only on Linux.")
        if host.harnesses is None or not vendor.folder_in(host.harnesses).is_dir():
            raise EndTurn("failed", f"{name} is not installed. Run: greenroom harness install {vendor.name}")
        run = self._run = self._last = VendorRun(vendor, wire, turn.model, plain)
        try:
            await run.process.start(vendor.folder_in(host.harnesses), host.place, run.door)
            return await run.next_request(plain)
        except ToolFailed as failure:
            raise EndTurn("failed", f"{name} cannot start. {failure}") from failure
        except OutOfStep as reason:
            printed = await run.process.last_words()
            raise EndTurn("failed", f"{name} failed: {reason}.{f' It printed: {printed}' * bool(printed)}") from None

    def _wait(self) -> list["Confined"]:
        """Returns those that were dropped to make room."""
        self._wake()
        if self._run:
            self._timer = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self.drop)
            _kept.append(self)
        surplus = sorted(_kept, key=lambda each: not each._between_turns)[:-MOST_KEPT]
        for each in surplus:
            each.drop()
        return surplus

    def _wake(self) -> None:
        self._between_turns = False
        if self._timer:
            self._timer.cancel()
        if self in _kept:
            _kept.remove(self)

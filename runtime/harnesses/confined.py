"""A vendor's harness for one session of the log. Its process can be ended at any time: the next starts from the log."""

import asyncio
import logging

from runtime.events import EndTurn
from runtime.harnesses import loop
from runtime.harnesses.api import Api
from runtime.harnesses.session import OutOfStep, Session
from runtime.harnesses.vendor import Vendor
from runtime.models.calls import Reply, Request
from runtime.spec.os_env import platform_type
from runtime.tools.tool import ToolFailed
from runtime.turn import Turn

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 240
"""How long a process is kept with nothing to do. Harnesses give up on a silent call after five minutes."""
MOST_BETWEEN_TURNS = 8

_between_turns: list["Confined"] = []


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
    harness.rest()


class Confined(Api):
    def __init__(self, vendor: Vendor) -> None:
        self.vendor = vendor
        self._session: Session | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._closing: set[asyncio.Task[None]] = set()

    async def request(self, turn: Turn) -> Request:
        plain = await super().request(turn)
        self._wake()
        with turn.working():
            request = await self._continued(turn, plain) or await self._begun(turn, plain)
        self._wait()
        return request

    def take(self, reply: Reply, rewritten: bool) -> None:
        if not self._last.take(reply) or rewritten:
            self.drop()
        self._wait()

    def rest(self) -> None:
        """Each process holds hundreds of megabytes, so only the latest few are kept for a next turn."""
        if self._session and self not in _between_turns:
            _between_turns.append(self)
        for oldest in _between_turns[:-MOST_BETWEEN_TURNS]:
            oldest.drop()

    def drop(self) -> None:
        self._wake()
        if session := self._session:
            self._session = None
            self._closing.add(closing := asyncio.create_task(session.close()))
            closing.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        self.drop()
        if self._closing:
            await asyncio.wait(self._closing)

    async def _continued(self, turn: Turn, plain: Request) -> Request | None:
        if self._session and self._session.follows(plain, turn.model):
            try:
                return await self._session.next_request(plain)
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
        await turn.model.prepare()
        session = self._session = self._last = Session(vendor, wire, turn.model, plain)
        try:
            await session.program.start(vendor.folder_in(host.harnesses), host.place, session.door)
            return await session.next_request(plain)
        except ToolFailed as failure:
            raise EndTurn("failed", f"{name} cannot start. {failure}") from failure
        except OutOfStep as reason:
            printed = await session.program.last_words()
            raise EndTurn("failed", f"{name} failed: {reason}.{f' It printed: {printed}' * bool(printed)}") from None

    def _wait(self) -> None:
        self._wake()
        self._timer = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self.drop)

    def _wake(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self in _between_turns:
            _between_turns.remove(self)

"""One running terminal. Output is drawn only when a tool call asks to see it, so an unwatched flood is cheap."""

import asyncio
import contextlib
import time

from runtime.sandbox.process import Process
from runtime.tools.terminals.screen import Screen
from runtime.tools.tool import ToolFailed

ROWS, COLUMNS = 40, 120
MOST_UNDRAWN = 256_000
MOST_UNTYPED = 256_000
SLICE_BYTES = 512
LAST_BYTES = 8192
DRAW_SECONDS = 1
QUIET_SECONDS = 0.3
SETTLE_SECONDS = 3


class TerminalSession:
    def __init__(self, process: Process, scrollback: int) -> None:
        self.process = process
        self.screen = Screen(ROWS, COLUMNS, scrollback, self._answer)
        self.busy = asyncio.Lock()
        self._undrawn = bytearray()
        self._skipped = False
        self._heard = asyncio.Event()
        self._listening = asyncio.create_task(self._listen())

    @property
    def running(self) -> bool:
        return not self.process.ended.done()

    @property
    def state(self) -> str:
        if self.running:
            return "running"
        outcome = self.process.ended.result()
        return outcome.stopped or f"ended with exit code {outcome.exit_code}. {outcome.output}".rstrip(". ")

    def type(self, text: str) -> None:
        if self.process.stdin.transport.get_write_buffer_size() > MOST_UNTYPED:
            raise ToolFailed("Nothing was sent: the program has not read what was sent before. Wait, or close it.")
        if not self.process.stdin.is_closing():
            self.process.stdin.write(text.encode(errors="replace"))

    async def settle(self, patience: float) -> None:
        """Wait up to `patience` seconds for output to begin, and then for it to pause."""
        deadline = time.monotonic() + SETTLE_SECONDS
        with contextlib.suppress(TimeoutError):
            while not self._listening.done() and time.monotonic() < deadline:
                async with asyncio.timeout(patience):
                    await self._heard.wait()
                self._heard.clear()
                patience = QUIET_SECONDS
                # The program may be waiting for an answer, such as where the cursor is.
                if len(self._undrawn) < LAST_BYTES and b"\x1b[" in self._undrawn:
                    await self.draw()

    async def draw(self) -> None:
        """Bring the screen up to date, in slices that let other conversations run, and within a fixed time."""
        data, skipped = self._undrawn, self._skipped
        self._undrawn, self._skipped = bytearray(), False
        deadline = time.monotonic() + DRAW_SECONDS
        while data:
            if time.monotonic() > deadline and len(data) > LAST_BYTES:
                data, skipped = data[-LAST_BYTES:], True
            if skipped:
                self.screen.skip()
                # The rest of a line that was cut could be the end of a secret.
                del data[: data.find(b"\n") + 1]
                skipped = False
            # A slice ends before an escape sequence where it can, rather than inside one.
            end = data.rfind(b"\x1b", 1, SLICE_BYTES) if len(data) > SLICE_BYTES else -1
            end = SLICE_BYTES if end < 0 else end
            self.screen.feed(bytes(data[:end]))
            del data[:end]
            await asyncio.sleep(0)

    async def close(self) -> None:
        await self.process.close()
        await self._listening

    def _answer(self, text: str) -> None:
        with contextlib.suppress(ToolFailed):
            self.type(text)

    async def _listen(self) -> None:
        with contextlib.suppress(OSError):
            while data := await self.process.stdout.read(2**30):
                self._undrawn += data
                self._skipped |= len(self._undrawn) > MOST_UNDRAWN
                del self._undrawn[:-MOST_UNDRAWN]
                self._heard.set()
        await asyncio.wait([self.process.ended])
        # Its sandbox is given back at once. The screen stays until the session is closed.
        await self.process.close()
        self._heard.set()

"""A conversation in the terminal: replies on standard output, and everything else on standard error."""

import asyncio
import json
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import TextIO

from authoring.cli.printing import note, plain
from runtime import events
from runtime.log import Log
from runtime.money import dollars
from runtime.running import Running

SHOWN = 200


class Terminal:
    def __init__(self, yes: bool, as_json: bool = False, replies: TextIO = sys.stdout) -> None:
        self.log = Log("terminal")
        self.yes, self.as_json, self.replies = yes, as_json, replies
        self._mid_line = False
        self._lines: asyncio.Queue[str] | None = None

    async def turn(self, text: str, work: Callable[[], Awaitable[None]]) -> bool:
        """Send one message and show its turn. True when it ended well. Ctrl-C stops it."""
        start, loop = len(self.log.events), asyncio.get_running_loop()
        self.log.append(events.Message(text=text))
        running = Running(self.log, work())
        usual = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(running.stop))
        try:
            async for batch in self.log.follow(start):
                for event in batch:
                    self._show(event)
                    if isinstance(event, events.ApprovalRequested):
                        await self._ask(event, running)
                    elif isinstance(event, events.TurnEnded):
                        return event.status == "done"
        finally:
            running.stop()
            await running.ended
            signal.signal(signal.SIGINT, usual)
        return False

    async def next_message(self) -> str | None:
        """None at the end of the input."""
        while True:
            if sys.stdin.isatty():
                print("> ", end="", file=sys.stderr, flush=True)
            line = await self._read_line()
            if not line or line.strip():
                return line.strip() or None

    def show_spend(self) -> None:
        if self.log.transcript.spent and not self.as_json:
            note(f"Spent {dollars(self.log.transcript.spent)}.")

    async def _read_line(self) -> str:
        if self._lines is None:
            self._lines = asyncio.Queue()
            # A daemon, because a thread that waits for a line must not keep the command from ending.
            threading.Thread(target=_read_lines, args=(asyncio.get_running_loop(), self._lines), daemon=True).start()
        line = await self._lines.get()
        if not line:
            self._lines.put_nowait(line)
        return line

    async def _ask(self, approval: events.ApprovalRequested, running: Running) -> None:
        if approval.id in self.log.transcript.tree.answers:
            return
        note(f"? {approval.reason}")
        allow = self.yes
        if self.yes:
            note("  Allowed by --yes.")
        elif not sys.stdin.isatty():
            note("  Refused, because nobody is here to answer. Pass --yes to allow it.")
        else:
            if approval.tool:
                note(f"  {approval.tool} {json.dumps(approval.arguments, ensure_ascii=False)}")
            print("  Allow? [y/N] ", end="", file=sys.stderr, flush=True)
            line = asyncio.create_task(self._read_line())
            await asyncio.wait([line, running.ended], return_when=asyncio.FIRST_COMPLETED)
            allow = line.done() and line.result().strip().lower() in ("y", "yes")
            line.cancel()
        self.log.answer(approval.id, allow)

    def _show(self, event: events.Event) -> None:
        if self.as_json:
            print(event.model_dump_json(ensure_ascii=True), flush=True)
            return
        if isinstance(event, events.Text):
            print(plain(event.text), end="", file=self.replies, flush=True)
            self._mid_line = not event.text.endswith("\n")
            return
        if self._mid_line:
            print(file=self.replies, flush=True)
            self._mid_line = False
        match event:
            case events.ToolCall():
                note(f"→ {event.name} {json.dumps(event.arguments, ensure_ascii=False)[:SHOWN]}")
            case events.ToolResult(is_error=True):
                note(f"  ✗ {event.output[-2 * SHOWN :]}")
            case events.Notice():
                note(event.text)
            case events.TurnEnded() if event.status != "done":
                note(event.reason)


def _read_lines(loop: asyncio.AbstractEventLoop, lines: asyncio.Queue[str]) -> None:
    # Unbuffered, because Python aborts if it exits while a thread holds the lock of a buffered stream.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
        for line in keyboard:
            loop.call_soon_threadsafe(lines.put_nowait, line.decode(errors="replace"))
    loop.call_soon_threadsafe(lines.put_nowait, "")

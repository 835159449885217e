"""A conversation in the terminal: replies on standard output, and everything else on standard error."""

import asyncio
import contextlib
import json
import signal
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from typing import TextIO

from authoring.cli.printing import note, plain
from runtime import events
from runtime.knowledge.citations import ids_in, retrieved
from runtime.log import Log
from runtime.money import dollars
from runtime.running import RunningTurn
from runtime.tools import timers

SHOWN = 200


class Terminal:
    def __init__(self, yes: bool, as_json: bool = False, replies: TextIO | None = None) -> None:
        self.log = Log("terminal")
        self.yes, self.as_json, self.replies = yes, as_json, replies
        self._mid_line = False
        self._lines: asyncio.Queue[str] | None = None

    async def turn(self, message: events.Message, work: Callable[[], Awaitable[None]]) -> bool:
        """Send one message and show its turn. True when it ended well. Ctrl-C stops it."""
        start, loop = len(self.log.events), asyncio.get_running_loop()
        self.log.append(message)
        running = RunningTurn(self.log, work())
        usual = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(running.stop))
        try:
            async for batch in self.log.follow(start):
                for event in batch:
                    self._show(event)
                    if isinstance(event, events.ApprovalRequested):
                        await self._ask(event, running)
                    elif isinstance(event, events.TurnEnded):
                        self._show_sources(start)
                        return event.status == "done"
        finally:
            running.stop()
            await running.ended
            signal.signal(signal.SIGINT, usual)
        return False

    async def next_message(self) -> events.Message | None:
        """What the person types, or a timer's message if that comes first. None at the end of the input."""
        while not (woken := timers.due(self.log)):
            if sys.stdin.isatty():
                print("> ", end="", file=sys.stderr, flush=True)
            due_at = timers.next_due(self.log)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(due_at and due_at - time.time()):
                    line = await self._read_line()
                if not line or line.strip():
                    return events.Message(text=line.strip()) if line else None
        return woken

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

    async def _ask(self, approval: events.ApprovalRequested, running: RunningTurn) -> None:
        if approval.id in self.log.transcript.tree.answers:
            return
        note(f"? {f'{approval.agent}: ' if approval.agent else ''}{approval.reason}")
        allow, lasting, words = self.yes, False, ""
        if self.yes:
            note("  Allowed by --yes.")
        elif not sys.stdin.isatty():
            note("  Refused, because nobody is here to answer. Pass --yes to allow it.")
        elif approval.form:
            allow, words = await self._fill_in(approval, approval.form, running)
        else:
            if approval.tool or approval.arguments:
                note(f"  {approval.tool or ''} {json.dumps(approval.arguments, ensure_ascii=False)}")
            question = f"Allow? [y/N{', or a for this conversation' * bool(approval.waivers)}]"
            typed = (await self._typed(question, approval, running)).lower()
            allow, lasting = typed in ("y", "yes", "a"), typed == "a"
        self.log.answer(approval.id, allow, lasting, text=words)

    async def _fill_in(
        self, approval: events.ApprovalRequested, form: events.Form, running: RunningTurn
    ) -> tuple[bool, str]:
        for name, text in approval.arguments.items():
            note(f"  {name}:\n{text}")
        choices = f" ({' / '.join(form.choices)})" if form.choices else ""
        if form.words == "wanted":
            words = await self._typed(f"Your answer{choices}, or nothing to stop:", approval, running)
            return bool(words), words
        allow = (await self._typed(f"{form.yes}? [y/N]", approval, running)).lower() in ("y", "yes")
        takes_words = form.words == "optional" or (allow and choices)
        return allow, await self._typed(f"Comments{choices}, if any:", approval, running) if takes_words else ""

    async def _typed(self, question: str, approval: events.ApprovalRequested, running: RunningTurn) -> str:
        print(f"  {plain(question)} ", end="", file=sys.stderr, flush=True)
        line = asyncio.create_task(self._read_line())
        wait = approval.expires_at - time.time()
        await asyncio.wait([line, running.ended], timeout=wait, return_when=asyncio.FIRST_COMPLETED)
        typed = line.result().strip() if line.done() else ""
        line.cancel()
        return typed

    def _show_sources(self, start: int) -> None:
        reply = "".join(event.text for event in self.log.events[start:] if isinstance(event, events.Text))
        if self.as_json or not (ids := ids_in(reply)):
            return
        passages = retrieved(self.log.events)
        note("Sources:")
        for each in ids:
            note(f"  [{each}] {passages[each].label if each in passages else 'is no source: no search returned it.'}")

    def _show(self, event: events.Event) -> None:
        if self.as_json:
            print(event.model_dump_json(ensure_ascii=True), flush=True)
            return
        if isinstance(event, events.Text):
            print(plain(event.text), end="", file=self.replies, flush=True)
            self._mid_line = not event.text.endswith("\n")
            return
        if self._mid_line and not isinstance(events.unwrapped(event), events.Text):
            print(file=self.replies, flush=True)
            self._mid_line = False
        who = f"[{event.session}] " if isinstance(event, events.Nested) else ""
        match event := events.unwrapped(event):
            case events.HandedOver():
                note(f"{event.agent} has taken over.")
            case events.Compacted():
                note(f"{who}Earlier messages were summarised to make room.")
            case events.ToolCall() if event.progress:
                note(f"{who}→ Step {event.progress}: {event.arguments['title']}")
            case events.ToolCall():
                note(f"{who}→ {event.name} {json.dumps(event.arguments, ensure_ascii=False)[:SHOWN]}")
            case events.ToolResult(is_error=True):
                note(f"{who}  ✗ {event.output[-2 * SHOWN :]}")
            case events.Notice():
                note(event.text)
            case events.TurnEnded() if event.status != "done":
                note(who + event.reason)


def _read_lines(loop: asyncio.AbstractEventLoop, lines: asyncio.Queue[str]) -> None:
    # Unbuffered, because Python aborts if it exits while a thread holds the lock of a buffered stream.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
        for line in keyboard:
            loop.call_soon_threadsafe(lines.put_nowait, line.decode(errors="replace"))
    loop.call_soon_threadsafe(lines.put_nowait, "")

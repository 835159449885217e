"""One agent's terminals, and what each tool does with them."""

import asyncio

from runtime.sandbox.process import Pty
from runtime.tools.kit import Kit
from runtime.tools.terminals.keys import pressed
from runtime.tools.terminals.session import COLUMNS, ROWS, SETTLE_SECONDS, TerminalSession
from runtime.tools.tool import ToolFailed

MOST_SESSIONS = 8
ECHO_SECONDS = 1
# pyte follows the Linux console.
ENVIRONMENT = {"TERM": "linux", "BASH_SILENCE_DEPRECATION_WARNING": "1"}


class Sessions:
    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        self._open: dict[tuple[str, str], TerminalSession] = {}
        self._launching = asyncio.Lock()

    async def launch(self, terminal: str, session: str, cwd: str = ".", sandbox: str | None = None) -> str:
        spec, kit = self._kit.spec.terminals[terminal], self._kit
        if sandbox:
            raise ToolFailed("Nothing ran: the agent file sets a terminal's sandbox. Leave sandbox out.")
        if cwd not in ("", ".") and not spec.allow_cwd_override:
            raise ToolFailed(f"Nothing ran: {terminal} does not have allow_cwd_override. Leave cwd out.")
        env = ENVIRONMENT | {name: kit.expand(value) for name, value in spec.env.items()}
        async with self._launching:
            if (earlier := self._open.get((terminal, session))) and earlier.running:
                raise ToolFailed(f"{terminal}:{session} is already running. Use it, or close it first.")
            if not earlier and len(self._open) >= MOST_SESSIONS:
                raise ToolFailed(f"Nothing ran: {MOST_SESSIONS} sessions are open. Close one first.")
            pty = Pty(ROWS, COLUMNS, cwd or ".")
            process = await kit.spawn([spec.command, *spec.args], spec.os_env or kit.spec.os_env, env, pty=pty)
            opened = self._open[terminal, session] = TerminalSession(process, spec.scrollback)
        async with opened.busy:
            await opened.settle(SETTLE_SECONDS)
            shown = await self._show(opened)
        if not opened.running and process.ended.result().exit_code:
            raise ToolFailed(shown)
        return shown

    async def send(self, terminal: str, session: str, text: str = "", keys: str = "Enter") -> str:
        found, typed = self._find(terminal, session), text + pressed(keys)
        async with found.busy:
            if not found.running:
                raise ToolFailed(f"Nothing was sent. Launch it again.\n{await self._show(found)}")
            found.type(typed)
            await found.settle(ECHO_SECONDS)
            return await self._show(found)

    async def read(self, terminal: str, session: str, scrollback: int = 0) -> str:
        found = self._find(terminal, session)
        async with found.busy:
            return await self._show(found, int(scrollback))

    async def list(self) -> str:
        lines = [f"{terminal}:{session} {found.state}" for (terminal, session), found in self._open.items()]
        return "\n".join(lines) or "No session is open."

    async def close(self, terminal: str, session: str) -> str:
        found = self._find(terminal, session)
        del self._open[terminal, session]
        await found.close()
        return f"Closed {terminal}:{session}."

    def _find(self, terminal: str, session: str) -> TerminalSession:
        if (terminal, session) not in self._open:
            raise ToolFailed(
                f"There is no session {terminal}:{session}. Sessions end when the conversation goes idle or "
                "Greenroom restarts; files in the workspace stay. Start one with sys_terminal_launch."
            )
        return self._open[terminal, session]

    async def _show(self, session: TerminalSession, scrollback: int = 0) -> str:
        await session.draw()
        text = session.screen.text(scrollback, self._kit.host.masked)
        return (text or "[The screen is empty.]") if session.running else f"{text}\n[{session.state}]".lstrip("\n")

"""A lasting program in a sandbox of its own, under the same limits as a command."""

import asyncio
import socket
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Self

from runtime.sandbox.connection import KILL_SECONDS, START_SECONDS, Connection, Outcome
from runtime.sandbox.sandbox import Sandbox

LONGEST_LINE = 20_000_000


@dataclass(frozen=True)
class Pty:
    """Asks for a pseudo-terminal, which then carries standard error too."""

    rows: int
    columns: int
    cwd: str = "."


@dataclass
class Process:
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    ended: asyncio.Task[Outcome]
    """Its exit code, and both ends of what it wrote to standard error."""
    _connection: Connection

    @classmethod
    async def start(
        cls,
        sandbox: Sandbox,
        command: Sequence[str],
        env: Mapping[str, str],
        pty: Pty | None = None,
        files: Mapping[str, str] | None = None,
    ) -> Self:
        """`files` are written inside the sandbox first."""
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_unix_connection(sock=ours, limit=LONGEST_LINE)
        with theirs:
            arguments = {"command": list(command), "env": dict(env), "stdio": theirs.fileno()}
            try:
                connection = await sandbox.start(inherited=[theirs.fileno()])
            except BaseException:
                writer.close()
                raise
        try:
            for path, text in (files or {}).items():
                await connection.run("write", {"path": path, "content": text}, START_SECONDS)
        except BaseException:
            writer.close()
            connection.close()
            raise
        operation, arguments = ("terminal", arguments | asdict(pty)) if pty else ("execute", arguments)
        return cls(writer, reader, asyncio.create_task(connection.run(operation, arguments, None)), connection)

    @property
    def closed(self) -> bool:
        return self.stdin.is_closing() and self._connection.ended.done()

    async def interrupt(self) -> None:
        """Kill the program, so that `ended` tells what it printed."""
        self._connection.kill_all()
        await asyncio.wait([self.ended], timeout=KILL_SECONDS)

    async def close(self) -> None:
        """End the program and everything that it started."""
        self.stdin.transport.abort()
        self._connection.close()
        await asyncio.wait([self._connection.ended, self.ended])

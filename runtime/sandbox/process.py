"""A lasting program in a sandbox of its own, under the same limits as a command."""

import asyncio
import socket
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from typing import Self

from runtime.sandbox.connection import KILL_SECONDS, START_SECONDS, CommandOutcome, WorkerConnection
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
    ended: asyncio.Task[CommandOutcome]
    """Its exit code, and both ends of what it wrote to standard error."""
    _connection: WorkerConnection
    _output_end: asyncio.StreamWriter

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
        with ExitStack() as on_failure:
            with ExitStack() as lent:
                sockets: dict[str, int] = {}
                streams = []
                # Output has its own socket: a program that uses asyncio takes input on its stdout for a hang-up.
                for name in ("stdio",) if pty else ("stdio", "stdout"):
                    ours, theirs = socket.socketpair()
                    sockets[name] = lent.enter_context(theirs).fileno()
                    streams.append(await asyncio.open_unix_connection(sock=ours, limit=LONGEST_LINE))
                    on_failure.callback(streams[-1][1].close)
                connection = await sandbox.start(inherited=list(sockets.values()))
            on_failure.callback(connection.close)
            for path, text in (files or {}).items():
                await connection.run("write", {"path": path, "content": text}, START_SECONDS)
            on_failure.pop_all()
        arguments = {"command": list(command), "env": dict(env), **sockets}
        operation, arguments = ("terminal", arguments | asdict(pty)) if pty else ("execute", arguments)
        ended = asyncio.create_task(connection.run(operation, arguments, None))
        (_, stdin), (stdout, output_end) = streams[0], streams[-1]
        return cls(stdin, stdout, ended, connection, output_end)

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
        self._output_end.transport.abort()
        self._connection.close()
        await asyncio.wait([self._connection.ended, self.ended])

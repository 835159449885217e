"""A conversation's sandbox. Its worker starts with the first tool call, and again after it has been closed."""

import asyncio
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from runtime.sandbox import bwrap
from runtime.sandbox.connection import CannotStart, Connection, Outcome
from runtime.sandbox.grants import Place, mounts_for, working_directory
from runtime.sandbox.proxy import Proxy
from runtime.spec.os_env import OsEnv
from runtime.tools.tool import ToolFailed

AT_ONCE = 16
ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8", "TERM": "dumb"}
PROXY_ENVIRONMENT = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:3128")


class Sandbox:
    def __init__(self, os_env: OsEnv | None, place: Place, secrets: Mapping[str, str] | None = None) -> None:
        self.os_env, self.place, self.secrets = os_env or OsEnv(), place, secrets or {}
        self._connection: Connection | None = None
        self._starting = asyncio.Lock()
        self._slots = asyncio.Semaphore(AT_ONCE)

    async def run(self, operation: str, arguments: dict[str, Any], seconds: float) -> Outcome:
        async with self._slots:
            async with self._starting:
                if self._connection is None or self._connection.ended.done():
                    self._connection = await self.start()
            return await self._connection.run(operation, arguments, seconds)

    async def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()
            await connection.ended

    async def start(self, inherited: Sequence[int] = ()) -> Connection:
        try:
            mounts = mounts_for(self.os_env, self.place)
        except OSError as error:
            raise ToolFailed(f"Nothing ran: a granted folder could not be made ({error.strerror}).") from error
        cwd, granted = working_directory(self.os_env, self.place), self.os_env.sandbox
        python = [str(bwrap.python()), "-I", "-S"]
        if granted.type == "none" and self.place.may_opt_out:
            return await Connection.open(
                [*python, str(bwrap.HERE / "worker/main.py")], ENVIRONMENT, cwd, None, inherited
            )
        proxy = Proxy(self.place.reach) if granted.allow_network and self.place.reach else None
        worker = [*python, str(bwrap.WORKER_FOLDER / "main.py"), *(["--proxy"] if proxy else [])]
        try:
            command = [*bwrap.command(mounts, cwd, self.place.hidden), *worker]
            return await Connection.open(
                command, ENVIRONMENT | (PROXY_ENVIRONMENT if proxy else {}), Path("/"), proxy, inherited
            )
        except (CannotStart, OSError) as error:
            remedy = bwrap.remedy(str(error))
            raise ToolFailed(f"The sandbox cannot start, so no file or shell tool runs ({error}). {remedy}") from error


async def probe() -> str | None:
    """Run a command with the real flags. Returns what is wrong and how to mend it, or None."""
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(None, Place(Path(folder)))
        try:
            outcome = await sandbox.run("shell", {"command": "true"}, seconds=15)
        except ToolFailed as failure:
            return str(failure)
        finally:
            await sandbox.close()
    return f"The sandbox starts but cannot run bash: {outcome.output or outcome.stopped}" if outcome.exit_code else None

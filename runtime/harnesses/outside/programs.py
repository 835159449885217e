"""Unmetered harnesses that are programs in Greenroom's sandbox, with the agent's own grants."""

import asyncio
import contextlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from runtime.harnesses.acp import HarnessFailed
from runtime.harnesses.outside.driver import HOME, Driver, Task
from runtime.harnesses.outside.kinds import CURSOR, CURSOR_HOSTS, CURSOR_KEY, ENTRY_POINTS
from runtime.harnesses.outside.retelling import Retelling
from runtime.harnesses.vendor import INSTALLED, SCRIPTS
from runtime.sandbox.bwrap import PROXY_PORT
from runtime.sandbox.grants import Mount, working_directory
from runtime.sandbox.launch import proxy_variables, python
from runtime.sandbox.process import LONGEST_LINE, Process
from runtime.sandbox.proxy import Door, Proxy
from runtime.sandbox.python import Python
from runtime.sandbox.sandbox import Sandbox

INSIDE = Mount(Path(__file__).with_name("inside"), SCRIPTS, writable=False)
EXIT_SECONDS = 0.5


class ProgramDriver(Driver):
    process: Process | None = None
    folder = ""

    async def spawn(
        self, command: Sequence[str], env: Mapping[str, str], lent: Sequence[Mount], door: Door | None = None
    ) -> Process:
        sandbox = Sandbox(self.kit.spec.os_env, self.place(*lent), self.kit.host.secrets, door=door)
        self.folder = str(working_directory(sandbox.os_env, sandbox.place))
        self.process = await Process.start(
            sandbox, command, {"HOME": str(HOME), "no_proxy": "127.0.0.1,localhost", **env}
        )
        self.exits.push_async_callback(self.process.close)
        return self.process

    async def running(self) -> Process | None:
        if self.process and self.process.ended.done():
            await self.close()
        return self.process

    async def close(self) -> None:
        self.process = None
        await super().close()

    async def ending(self, process: Process) -> HarnessFailed | None:
        """How the program ended, if it has."""
        await asyncio.wait([process.ended], timeout=EXIT_SECONDS)
        if not process.ended.done():
            return None
        outcome = process.ended.result()
        return HarnessFailed(f"ended before it had finished ({outcome.how_it_ended}).{self.printed(outcome.output)}")


class Script(ProgramDriver):
    """One of `inside/`. It reads a request a line, and prints an event of the HTTP protocol a line."""

    async def start(self) -> Process:
        raise NotImplementedError

    def request(self, task: Task) -> dict[str, str]:
        return task.body(self.folder)

    async def run(self, task: Task, told: Retelling) -> None:
        process = await self.running() or await self.start()
        process.stdin.write(json.dumps(self.request(task)).encode() + b"\n")
        try:
            with contextlib.suppress(ConnectionError):
                while line := await process.stdout.readline():
                    if told.hear(line):
                        return
                    await asyncio.sleep(0)  # Lines that are already buffered come without a pause for anyone else.
        except ValueError:
            raise HarnessFailed(f"sent a line of more than {LONGEST_LINE:,} bytes.") from None
        raise await self.ending(process) or HarnessFailed("closed its output before it had finished.")


class Extension(Script):
    async def start(self) -> Process:
        packages = Python.make(self.scratch(), SCRIPTS, confined=True)
        name = self.kit.spec.executor.harness.partition(":")[2]
        command = ["python", str(SCRIPTS / "serve_extension.py"), ENTRY_POINTS, name]
        return await self.spawn(command, packages.env({}), [INSIDE, *packages.mounts])


class Cursor(Script):
    async def start(self) -> Process:
        assert self.kit.host.harnesses
        installed = Mount(CURSOR.folder_in(self.kit.host.harnesses), INSTALLED, writable=False)
        env = {CURSOR_KEY: self.kit.expand(f"${{{CURSOR_KEY}}}"), "PYTHONPATH": str(INSTALLED / "python")}
        door = Proxy(self.kit.reach.limited_to(CURSOR_HOSTS))
        command = [str(python()), str(SCRIPTS / "serve_cursor.py")]
        return await self.spawn(command, env | proxy_variables(PROXY_PORT), [INSIDE, installed], door)

    def request(self, task: Task) -> dict[str, str]:
        return {"model": CURSOR.default_model, "opening": task.opening} | super().request(task)

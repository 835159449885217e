"""A conversation's sandbox. Its worker starts with the first tool call, and again after it has been closed."""

import asyncio
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from runtime.sandbox import bwrap, seatbelt
from runtime.sandbox.connection import CannotStart, CommandOutcome, WorkerConnection
from runtime.sandbox.grants import Place, mounts_for, working_directory
from runtime.sandbox.launch import Launch, worker_command
from runtime.sandbox.proxy import Door, Proxy
from runtime.sandbox.room import Room
from runtime.sandbox.temporary import make_private
from runtime.spec.os_env import NO_SANDBOX, OsEnv, is_reserved, platform_type
from runtime.tools.tool import ToolFailed

AT_ONCE = 16
ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8", "TERM": "dumb"}
BACKENDS = {"linux_bwrap": bwrap, "darwin_seatbelt": seatbelt}


def opts_out(os_env: OsEnv | None, place: Place) -> bool:
    return os_env is not None and os_env.sandbox.type == "none" and place.may_opt_out


def moves_paths(os_env: OsEnv | None, place: Place) -> bool:
    """Whether a folder can be seen under another name, such as /workspace. Only bubblewrap can do that."""
    return platform_type() == "linux_bwrap" and not opts_out(os_env, place)


class Sandbox:
    def __init__(
        self, os_env: OsEnv | None, place: Place, secrets: Mapping[str, str] | None = None, door: Door | None = None
    ) -> None:
        """A `door` answers in place of the proxy, and nothing leads further."""
        self.os_env, self.place, self.secrets, self.door = os_env or OsEnv(), place, secrets or {}, door
        self._connection: WorkerConnection | None = None
        self._starting = asyncio.Lock()
        self._slots = asyncio.Semaphore(AT_ONCE)

    async def run(self, operation: str, arguments: dict[str, Any], seconds: float) -> CommandOutcome:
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

    async def start(self, inherited: Sequence[int] = ()) -> WorkerConnection:
        variables = {name: self._secret(name) for name in self.os_env.sandbox.env_passthrough}
        connection = await self._open(inherited)
        connection.room = self._room()
        if variables:
            connection.set_variables(variables)
        return connection

    def _room(self) -> Room | None:
        lent = [mount.source for mount in self.place.borrowed if mount.writable and not mount.memory_bytes]
        writes = lent or self.os_env.changeable
        return Room([self.place.workspace, *lent], self.place.most) if self.place.most and writes else None

    def _secret(self, name: str) -> str:
        if is_reserved(name):
            raise ToolFailed(f"Nothing ran: {name} belongs to the sandbox, and cannot be passed in.")
        if name not in self.secrets:
            raise ToolFailed(f"Nothing ran: the secret {name}, which env_passthrough names, has not been given.")
        if re.search("[\0\ud800-\udfff]", self.secrets[name]):
            raise ToolFailed(f"Nothing ran: the secret {name} has a character that a variable cannot hold.")
        return self.secrets[name]

    async def _open(self, inherited: Sequence[int]) -> WorkerConnection:
        kind, granted, place = platform_type(), self.os_env.sandbox, self.place
        if kind is None or granted.type not in ("auto", "none", kind):
            reason = f"{granted.type} is not available on {sys.platform}." if kind else NO_SANDBOX
            raise ToolFailed(f"Nothing ran. {reason}")
        if not moves_paths(self.os_env, place):
            place = replace(place, seen_as=place.workspace.resolve())
        if place.temporary:
            # Only a folder that is there can be hidden.
            with suppress(OSError):
                make_private(place.temporary)
        try:
            mounts = mounts_for(self.os_env, place)
        except OSError as error:
            raise ToolFailed(f"Nothing ran: a granted folder could not be made ({error.strerror}).") from error
        cwd, backend = working_directory(self.os_env, place), BACKENDS[kind]
        with ExitStack() as held:
            if opts_out(self.os_env, place):
                if granted.egress_rules:
                    raise ToolFailed("Nothing ran: egress_rules cannot be enforced without a sandbox.")
                return await WorkerConnection.open(Launch(worker_command(), cwd, ENVIRONMENT), None, inherited, held)
            proxy = Proxy(place.reach.limited_to(granted.hosts)) if granted.allow_network and place.reach else None
            try:
                launch = backend.launch(mounts, cwd, place.hidden, bool(self.door or proxy), held)
                env = ENVIRONMENT if self.door else ENVIRONMENT | launch.env
                return await WorkerConnection.open(replace(launch, env=env), self.door or proxy, inherited, held)
            except (CannotStart, OSError) as error:
                failure = f"The sandbox cannot start, so no file or shell tool runs ({error})."
                raise ToolFailed(f"{failure} {backend.remedy(str(error))}") from error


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

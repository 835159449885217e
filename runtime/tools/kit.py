"""What one agent's tools and policies are made from, and everything that they keep open between turns."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from runtime.host import Host
from runtime.network import Reach
from runtime.sandbox.grants import Mount
from runtime.sandbox.process import Process, Pty
from runtime.sandbox.python import Python
from runtime.sandbox.sandbox import Sandbox, moves_paths
from runtime.sandbox.temporary import temporary_folder
from runtime.spec.base import VARIABLE
from runtime.spec.os_env import OsEnv
from runtime.spec.schema import AgentBody
from runtime.text.storable import with_each_text
from runtime.tools.tool import ToolFailed

T = TypeVar("T")


class Kit:
    def __init__(self, spec: AgentBody, files: Mapping[str, str], host: Host) -> None:
        self.spec, self.files, self.host = spec, files, host
        self.exits = AsyncExitStack()
        """Unwound, from any task, when the conversation goes idle."""
        self._kept: dict[str, Any] = {}
        self._pythons: dict[bool, Python] = {}
        self._processes: list[Process] = []
        self._making = asyncio.Lock()

    @cached_property
    def sandbox(self) -> Sandbox:
        """Where the file and shell tools run."""
        sandbox = Sandbox(self.spec.os_env, self.host.place, self.host.secrets)
        self.exits.push_async_callback(sandbox.close)
        return sandbox

    @property
    def reach(self) -> Reach:
        if self.host.place.reach is None:
            raise ToolFailed("The network is off here.")
        return self.host.place.reach

    def expand(self, text: str) -> str:
        """Fill in `${NAME}`. Use the result at once, and keep it out of every message."""
        if missing := [name for name in VARIABLE.findall(text) if name not in self.host.secrets]:
            raise ToolFailed(f"The secret {missing[0]} has not been given.")
        return VARIABLE.sub(lambda found: self.host.secrets[found[1]], text)

    def masked(self, value: Any) -> Any:
        """JSON, such as a schema, with the secrets masked in every text."""
        return with_each_text(value, self.host.masked)

    async def spawn(
        self,
        command: Sequence[str],
        os_env: OsEnv | None,
        env: Mapping[str, str] | None = None,
        borrowed: Sequence[Mount] = (),
        pty: Pty | None = None,
    ) -> Process:
        """Start a lasting program in a sandbox of its own, which also sees the agent's own files."""
        python = self._python(os_env)
        place = replace(self.host.place, own_files=self._folder, borrowed=[*python.mounts, *borrowed])
        sandbox = Sandbox(os_env, place, self.host.secrets)
        process = await Process.start(sandbox, python.command(command), python.env(env or {}), pty)
        self._processes = [*(each for each in self._processes if not each.closed), process]
        return process

    async def once(self, key: str, make: Callable[[], Awaitable[T]]) -> T:
        """The thing with this key, made on first use."""
        async with self._making:
            if key not in self._kept:
                self._kept[key] = await make()
        kept: T = self._kept[key]
        return kept

    async def close(self) -> None:
        async with self.exits:
            await asyncio.gather(*(process.close() for process in self._processes))

    def _python(self, os_env: OsEnv | None) -> Python:
        confined = moves_paths(os_env, self.host.place)
        if confined not in self._pythons:
            folder = self.exits.enter_context(temporary_folder(self.host.place.temporary))
            self._pythons[confined] = Python.make(folder, self._folder, confined)
        return self._pythons[confined]

    @cached_property
    def _folder(self) -> Path:
        folder = self.exits.enter_context(temporary_folder(self.host.place.temporary))
        for name, text in self.files.items():
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(text.encode())
            except OSError as error:
                raise ToolFailed(f"Nothing ran: the agent's file {name} cannot be made ({error.strerror}).") from error
            (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)
        return folder

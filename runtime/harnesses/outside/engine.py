"""Podman or Docker, run by a keeper: a process that outlives a killed server just long enough to clean up."""

import asyncio
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from runtime.harnesses.acp import HarnessFailed
from runtime.sandbox.launch import python

KEEPER = Path(__file__).with_name("keeper.py")
# The installation's keys stay out of the engine's environment, from which an image can ask for variables.
ITS_VARIABLES = re.compile(
    r"PATH|HOME|USER|TMPDIR|DBUS_SESSION_BUS_ADDRESS|XDG_\w+|CONTAINERS_\w+|DOCKER_(HOST|CONTEXT|CONFIG)"
)


class Engine:
    def __init__(self, command: Sequence[str], keeper: asyncio.subprocess.Process) -> None:
        self.name, self._keeper = Path(command[0]).name, keeper

    @classmethod
    async def start(cls, command: Sequence[str], containers: Sequence[str]) -> Self:
        """These containers are removed, in order, when it is closed or this process dies."""
        keeper = await asyncio.create_subprocess_exec(
            *(str(python()), "-I", "-S", str(KEEPER), json.dumps(command), *containers),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if ITS_VARIABLES.fullmatch(name)},
            cwd="/",
            start_new_session=True,
        )
        return cls(command, keeper)

    async def attempt(self, *arguments: str) -> tuple[bool, str]:
        """Whether the command succeeded, and the end of what it printed."""
        assert self._keeper.stdin and self._keeper.stdout
        self._keeper.stdin.write(json.dumps(arguments).encode() + b"\n")
        succeeded, output = json.loads(await self._keeper.stdout.readline() or '[false, "Its keeper has ended."]')
        return succeeded, output

    async def do(self, *arguments: str) -> str:
        succeeded, output = await self.attempt(*arguments)
        if not succeeded:
            raise HarnessFailed(f"cannot start, because `{self.name} {arguments[0]}` failed: {output.strip()[-600:]}")
        return output

    async def close(self) -> None:
        assert self._keeper.stdin
        self._keeper.stdin.close()
        await self._keeper.communicate()

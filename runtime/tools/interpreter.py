"""A lasting Python process that runs an agent's own code. Whatever comes back from it is untrusted."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from runtime.sandbox.process import Process
from runtime.sandbox.python import CALLS
from runtime.spec.os_env import OsEnv
from runtime.tools.tool import ToolFailed

if TYPE_CHECKING:
    from runtime.tools.kit import Kit

LOAD_SECONDS = 60
DYING_SECONDS = 2


@dataclass
class Interpreter:
    kit: "Kit"
    os_env: OsEnv | None
    _process: Process | None = None
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    @classmethod
    async def of(cls, kit: "Kit", job: str, os_env: OsEnv | None) -> "Interpreter":
        async def make() -> Interpreter:
            return cls(kit, os_env)

        return await kit.once(f"python {job}", make)

    async def ask(self, do: str, path: str, seconds: float = LOAD_SECONDS, **details: Any) -> object:
        """One request at a time: the only way to stop one is to end the process, which must not take others along."""
        request = json.dumps({"do": do, "path": path, **details}).encode() + b"\n"
        async with self._turn:
            if self._process is None or self._process.ended.done():
                await self._end()
                self._process = await self.kit.spawn(["python", "-I", "-u", "-m", CALLS], self.os_env)
            try:
                answer = await _exchange(self._process, request, seconds)
            except BaseException:
                await self._end()
                raise
        if "error" in answer:
            raise ToolFailed(str(answer["error"]))
        return answer.get("value")

    async def _end(self) -> None:
        if process := self._process:
            self._process = None
            await process.close()


async def _exchange(process: Process, request: bytes, seconds: float) -> dict[str, Any]:
    process.stdin.write(request)
    return await _answer(process, LOAD_SECONDS) or await _answer(process, seconds)


async def _answer(process: Process, seconds: float) -> dict[str, Any]:
    try:
        async with asyncio.timeout(seconds):
            answer = json.loads(await process.stdout.readline())
        if isinstance(answer, dict):
            return answer
    except TimeoutError:
        raise ToolFailed(f"Python was stopped after {seconds:g} seconds.") from None
    except (ValueError, OSError, RecursionError):
        await asyncio.wait([process.ended], timeout=DYING_SECONDS)
    if not process.ended.done():
        raise ToolFailed("Python was stopped, because its answer could not be read.")
    outcome = process.ended.result()
    raise ToolFailed(f"Python ended ({outcome.how_it_ended}).\n{outcome.output}".strip())

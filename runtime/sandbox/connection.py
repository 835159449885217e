"""The server's end of one worker process. Whatever comes back from it is untrusted."""

import asyncio
import itertools
import marshal
import os
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Self

from runtime.sandbox.launch import Launch
from runtime.sandbox.proxy import Door
from runtime.sandbox.room import Room

START_SECONDS = 15
KILL_SECONDS = 3
LARGEST_ANSWER = 100_000
READING = ("read", "glob", "grep")
LIMITS = {b"memory": "stopped: it used more than 2 GB of memory", b"processes": "stopped: it ran over 256 processes"}


class CannotStart(Exception):
    """The worker did not come up. The message is what it printed."""


@dataclass(frozen=True)
class CommandOutcome:
    output: str
    exit_code: int
    stopped: str = ""

    @property
    def how_it_ended(self) -> str:
        return self.stopped or f"exit code {self.exit_code}"

    def with_note(self, note: str) -> str:
        return f"{self.output.rstrip()}\n[{note}]".lstrip("\n")


DIED = CommandOutcome("", -1, "the sandbox stopped, so the outcome is unknown")


class WorkerConnection:
    def __init__(
        self,
        process: subprocess.Popen[bytes],
        streams: tuple[asyncio.StreamReader, asyncio.StreamWriter],
        held: ExitStack,
    ) -> None:
        self._process, self._held = process, held
        self._reader, self._writer = streams
        self.room: Room | None = None
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[CommandOutcome]] = {}
        self.ended = asyncio.create_task(self._listen())

    @classmethod
    async def open(cls, launch: Launch, door: Door | None, inherited: Sequence[int], held: ExitStack) -> Self:
        """Takes over what is `held`, and lets go of it when the worker has ended."""
        ours, theirs = socket.socketpair()
        held.enter_context(ours)
        try:
            process = subprocess.Popen(
                launch.command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=launch.env,
                cwd=launch.cwd,
                pass_fds=[*inherited, *launch.descriptors],
                start_new_session=True,
            )
        finally:
            theirs.close()
            for descriptor in launch.descriptors:
                os.close(descriptor)
        try:
            listeners = await asyncio.to_thread(_await_ready, process, ours)
            if launch.verify:
                launch.verify()
            if door:
                held.callback(door.close)
                await door.start(launch.listener or socket.socket(fileno=listeners[0]))
            streams = await asyncio.open_unix_connection(sock=ours)
        except BaseException:
            process.kill()
            process.wait()
            raise
        return cls(process, streams, held.pop_all())

    def set_variables(self, variables: Mapping[str, str]) -> None:
        """For every later command. They travel by the socket, so nothing outside the sandbox starts with them."""
        self._send(0, "variables", dict(variables))

    async def run(self, operation: str, arguments: dict[str, Any], seconds: float | None) -> CommandOutcome:
        if (room := self.room) is None or operation in READING:
            return await self._run(operation, arguments, seconds)
        await room.look()
        frozen = {"no_writes": True} if room.takes_no_writes(lasting=seconds is None) else {}
        outgrown = asyncio.create_task(room.outgrown())
        try:
            outcome = await self._run(operation, arguments | frozen, seconds, outgrown)
        finally:
            outgrown.cancel()
        await room.look()
        if outcome.stopped or not (room.full or frozen):
            return outcome
        note = room.complaint() if room.full else "the workspace was full, so this could not write. It has room again"
        return replace(outcome, output=outcome.with_note(note))

    async def _run(
        self, operation: str, arguments: dict[str, Any], seconds: float | None, *outgrown: asyncio.Future[Any]
    ) -> CommandOutcome:
        if self._writer.is_closing():
            return DIED
        request_id = next(self._ids)
        answer = self._waiting[request_id] = asyncio.Future[CommandOutcome]()
        self._send(request_id, operation, arguments)
        try:
            await asyncio.wait([answer, *outgrown], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if answer.done():
                return answer.result()
        except asyncio.CancelledError:
            await self._kill(request_id, answer)
            raise
        filled = self.room if any(each.done() for each in outgrown) else None
        reason = f"stopped: {filled.complaint()}" if filled else f"stopped after {seconds:g} seconds"
        return replace(await self._kill(request_id, answer), stopped=reason)

    def close(self) -> None:
        self._writer.transport.abort()

    def kill_all(self) -> None:
        for request_id in self._waiting:
            self._send(request_id, "kill", {})

    async def _kill(self, request_id: int, answer: asyncio.Future[CommandOutcome]) -> CommandOutcome:
        self._send(request_id, "kill", {})
        await asyncio.wait([answer], timeout=KILL_SECONDS)
        if not answer.done():
            self.close()
        return answer.result() if answer.done() else DIED

    def _send(self, request_id: int, operation: str, arguments: dict[str, Any]) -> None:
        data = marshal.dumps((request_id, operation, arguments))
        self._writer.write(len(data).to_bytes(4) + data)

    async def _listen(self) -> None:
        try:
            while True:
                request_id, exit_code, limit, size = (await self._reader.readline()).split()
                output = await self._reader.readexactly(min(int(size), LARGEST_ANSWER))
                outcome = CommandOutcome(output.decode(errors="replace"), int(exit_code), LIMITS.get(limit, ""))
                self._waiting.pop(int(request_id)).set_result(outcome)
        except (ValueError, KeyError, EOFError, OSError):
            pass  # The worker died, or talks nonsense.
        finally:
            self.close()
            try:
                await asyncio.to_thread(_end, self._process)
            finally:
                for answer in self._waiting.values():
                    answer.set_result(DIED)
                self._held.close()


def _await_ready(process: subprocess.Popen[bytes], ours: socket.socket) -> list[int]:
    assert process.stderr
    with process.stderr:
        ours.settimeout(START_SECONDS)
        try:
            ready, listeners, *_ = socket.recv_fds(ours, 1, 1)
        except TimeoutError as error:
            raise CannotStart(f"it did not answer within {START_SECONDS} seconds") from error
        if not ready:
            _end(process)
            raise CannotStart(process.stderr.read(2000).decode(errors="replace").strip())
    return list(listeners)


def _end(process: subprocess.Popen[bytes]) -> None:
    """A worker whose socket has closed ends its commands and itself."""
    try:
        process.wait(KILL_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()

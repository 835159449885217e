"""A vendor's harness as a process: in a sandbox with no network, no key and an empty working directory."""

import asyncio
import contextlib
import json
from pathlib import Path

from runtime.harnesses.acp import AcpSession, HarnessFailed
from runtime.harnesses.vendor import BRIDGE, HOME, INSTALLED, SCRIPTS, SERVER, Lines, Setup, Vendor
from runtime.sandbox.grants import Mount, Place
from runtime.sandbox.launch import python
from runtime.sandbox.process import Process
from runtime.sandbox.proxy import Door
from runtime.sandbox.sandbox import Sandbox
from runtime.sandbox.temporary import temporary_folder

TAIL = 600


class VendorProcess:
    def __init__(self, vendor: Vendor, setup: Setup) -> None:
        self.vendor, self.setup = vendor, setup
        self._exits = contextlib.AsyncExitStack()
        self._process: Process | None = None
        self._acp: AcpSession | None = None

    async def start(self, installed: Path, host: Place, door: Door) -> None:
        lent = [Mount(installed, INSTALLED, False), Mount(Path(__file__).with_name("inside"), SCRIPTS, False)]
        empty = self._exits.enter_context(temporary_folder(host.temporary))
        sandbox = Sandbox(None, Place(empty, hidden=host.hidden, borrowed=lent), door=door)
        start = self.vendor.start(self.setup)
        command = [str(python()), *start.command[1:]] if start.command[0] == "python" else start.command
        files = {str(HOME / name): text for name, text in start.files.items()}
        env = {"PYTHONPATH": str(INSTALLED / "python"), **start.env}
        self._process = await Process.start(sandbox, command, env, files=files)
        self._exits.push_async_callback(self._process.close)

    async def prompt(self, text: str) -> None:
        """Returns when the harness has ended its turn."""
        assert self._process
        control, stdin, stdout = self.vendor.control, self._process.stdin, self._process.stdout
        if isinstance(control, Lines):
            return await _converse(control, stdin, stdout, text)
        if self._acp is None:
            servers = {SERVER: BRIDGE} if control.takes_servers and self.setup.has_tools else {}
            self._acp = await AcpSession.open(stdin, stdout, str(Place.seen_as), servers)
            self._exits.push_async_callback(self._acp.close)
        await self._acp.prompt(text)
        return None

    async def last_words(self) -> str:
        if self._process is None:
            return ""
        await self._process.interrupt()
        outcome = self._process.ended.result() if self._process.ended.done() else None
        return f"{outcome.stopped} {outcome.output[-TAIL:]}".strip() if outcome else ""

    async def close(self) -> None:
        await self._exits.aclose()


async def _converse(control: Lines, stdin: asyncio.StreamWriter, stdout: asyncio.StreamReader, text: str) -> None:
    stdin.write(json.dumps(control.prompt(text)).encode() + b"\n")
    error = None
    with contextlib.suppress(OSError, ValueError):
        while line := await stdout.readline():
            said = _parsed(line)
            error = control.error(said) or error
            if control.ends_turn(said) and not error:
                return
            if control.ends_turn(said):
                break
    raise HarnessFailed(error or "its process ended")


def _parsed(line: bytes) -> dict[str, object]:
    """Anything but an object, such as a banner, is passed over."""
    with contextlib.suppress(ValueError):
        if isinstance(said := json.loads(line), dict):
            return said
    return {}

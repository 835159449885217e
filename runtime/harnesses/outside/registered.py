"""`acp:NAME`: a command that an admin has registered, driven by the Agent Client Protocol."""

import asyncio
from pathlib import Path
from typing import Any

from runtime.harnesses.acp import AcpSession, HarnessFailed
from runtime.harnesses.outside.driver import Task
from runtime.harnesses.outside.programs import ProgramDriver
from runtime.harnesses.outside.retelling import Retelling
from runtime.sandbox.grants import Mount
from runtime.sandbox.process import Process
from runtime.sandbox.sandbox import ENVIRONMENT
from runtime.server_settings import AcpCommand

START_SECONDS = 60
CUT_SHORT = {
    "max_tokens": "stopped at its own limit on tokens.",
    "max_turn_requests": "stopped at its own limit on model calls.",
    "refusal": "declined to answer.",
    "cancelled": "cancelled its own turn.",
}


class Registered(ProgramDriver):
    _session: AcpSession
    _started_as: AcpCommand | None = None
    _updates: asyncio.Queue[Any] | None = None
    """Only during a prompt: a session that is loaded replays its past."""

    async def run(self, task: Task, told: Retelling) -> None:
        registered = self.kit.host.settings().acp_commands[self.kit.spec.executor.harness.partition(":")[2]]
        if registered != self._started_as:
            await self.close()
        running = await self.running()
        process = running or await self._start(registered)
        try:
            if not running:
                await self._open(process, task.session)
        except HarnessFailed as failure:
            raise await self.ending(process) or told.failure(str(failure)) from None
        reason = await self._prompt(process, task.message if running or self._session.loaded else task.opening, told)
        told.remember(self._session.id)
        if reason in CUT_SHORT:
            raise HarnessFailed(CUT_SHORT[reason])

    async def _start(self, registered: AcpCommand) -> Process:
        self._started_as, folders = registered, list(map(Path, registered.folders))
        path = ":".join([*(str(each) for folder in folders for each in (folder / "bin", folder)), ENVIRONMENT["PATH"]])
        lent = [Mount(folder, folder, writable=False) for folder in folders]
        return await self.spawn(registered.command, {"PATH": path, "NODE_USE_ENV_PROXY": "1"}, lent)

    async def _open(self, process: Process, session: str) -> None:
        try:
            async with asyncio.timeout(START_SECONDS):
                self._session = await AcpSession.open(
                    process.stdin, process.stdout, self.folder, {}, self._heard, load=session, permits=True
                )
        except TimeoutError:
            raise HarnessFailed(f"it opened no session within {START_SECONDS} seconds.") from None
        self.exits.push_async_callback(self._session.close)

    def _heard(self, update: Any) -> None:
        if self._updates:
            self._updates.put_nowait(update)

    async def _prompt(self, process: Process, text: str, told: Retelling) -> str:
        updates = self._updates = asyncio.Queue[Any]()
        prompting = asyncio.create_task(self._session.prompt(text))
        prompting.add_done_callback(lambda _: updates.put_nowait(None))
        try:
            while update := await updates.get():
                _retell(update, told)
        finally:
            self._updates = None
            prompting.cancel()
            await asyncio.gather(prompting, return_exceptions=True)
        try:
            return prompting.result()
        except HarnessFailed as failure:
            raise await self.ending(process) or told.failure(str(failure)) from None


def _retell(update: Any, told: Retelling) -> None:
    match update.session_update:
        case "agent_message_chunk" if update.content.type == "text":
            told.say(update.content.text)
        case "agent_message_chunk" if update.content.type == "image":
            told.show(update.content.mime_type, update.content.data)
        case "tool_call" | "tool_call_update":
            call_id = update.tool_call_id
            name = update.name or (update.kind if update.kind != "other" else None)
            call = told.describe(call_id, name, update.raw_input or None)
            if update.title and not call.arguments:
                told.describe(call_id, None, {"name": update.title})
            # An update holds only what has changed, so the last one may have nothing but the status.
            told.keep_output(call, _output(update))
            if update.status in ("completed", "failed"):
                told.finish(call_id, None, failed=update.status == "failed")
            elif update.raw_input or update.status == "in_progress":
                told.begin(call_id)


def _output(update: Any) -> object:
    parts = [
        f"Changed {part.path}" if part.type == "diff" else getattr(getattr(part, "content", None), "text", "")
        for part in update.content or ()
    ]
    return "\n".join(filter(None, parts)) or update.raw_output

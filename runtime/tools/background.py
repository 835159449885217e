"""Tool calls that run while the agent goes on. Each is a session of its own, and passes the same gate."""

import asyncio
from typing import TYPE_CHECKING

from runtime import events
from runtime.gate import Gate
from runtime.log import Branch
from runtime.models.calls import PartialCall
from runtime.running import RunningTurn
from runtime.spec.tool_names import BACKGROUND_TOOLS, HAND_OFF
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

if TYPE_CHECKING:
    from runtime.turn import Turn

AT_ONCE = 32


class Background:
    def __init__(self, turn: "Turn") -> None:
        self.turn = turn
        self._running: dict[str, RunningTurn] = {}

    def tools(self) -> list[Tool]:
        start, read, cancel = BACKGROUND_TOOLS
        description = "Start another tool without waiting for it. args is its arguments, as a JSON string."
        return [
            Tool(start, description, arguments_schema({"tool": TEXT, "args": TEXT}), self._start),
            Tool(read, "Get the results of the background calls that have ended.", arguments_schema({}), self._read),
            Tool(cancel, "Stop a background call.", arguments_schema({"handle_id": TEXT}), self._cancel),
        ]

    @property
    def unread(self) -> list[Branch]:
        """This turn's calls whose results the agent has not had."""
        log = self.turn.log
        began = log.transcript.message.seq if log.transcript.message else 0
        calls = (
            each
            for each in log.transcript.children
            if each.opened and each.opened.seq > began and not each.opened.agent
        )
        return [log.branch(each.session) for each in calls if not each.collected]

    def resume(self) -> None:
        """Take up the calls that waited for a person through a restart."""
        for child in self.unread:
            if child.transcript.busy:
                self._run(child)

    async def deliver(self) -> bool:
        """Wait for results that the model has not seen, and tell it. False when there are none."""
        if not (unread := self.unread):
            return False
        if all(child.transcript.busy for child in unread):
            ends = [self._running[child.session].ended for child in unread]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        self.turn.log.append(events.Context(text=await self._collect()))
        return True

    async def stop(self) -> None:
        for running in self._running.values():
            running.stop()
        await asyncio.gather(*(running.ended for running in self._running.values()))

    async def _start(self, call: events.ToolCall) -> str:
        name, log = call.arguments["tool"], self.turn.log
        if name in (*BACKGROUND_TOOLS, HAND_OFF):
            raise ToolFailed(f"{name} cannot run in the background.")
        if len(self.unread) >= AT_ONCE:
            raise ToolFailed(f"{AT_ONCE} background calls are unread. Read the inbox first.")
        child = log.open_session(call.id, f"handle-{len(log.transcript.tree.sessions) + 1}")
        child.append(PartialCall(events.new_call_id(), name, [call.arguments["args"]]).finished())
        self._run(child)
        return f"Started. handle_id: {child.session}. Its result will reach you before your turn ends."

    def _run(self, child: Branch) -> None:
        self._running[child.session] = RunningTurn(child, Gate(self.turn, child).run_open_calls())

    async def _read(self, call: events.ToolCall) -> str:
        reports, running = await self._collect(), ", ".join(child.session for child in self.unread)
        return reports or f"Nothing new. Still running: {running or 'none'}."

    async def _cancel(self, call: events.ToolCall) -> str:
        running = self._running.get(call.arguments["handle_id"])
        if running is None or not running.log.transcript.busy:
            raise ToolFailed("No background call with that handle_id is running.")
        running.log.append(events.Collected())
        running.stop()
        await asyncio.wait([running.ended])
        return "Stopped."

    async def _collect(self) -> str:
        finished = [child for child in self.unread if not child.transcript.busy]
        # Nothing is collected if the turn ends here, so that a resumed one still gets every result.
        for child in finished:
            ended = child.transcript.ended
            if child.session in self._running and ended and ended.status in ("denied", "over_budget"):
                raise events.EndTurn(ended.status, ended.reason, ended.limit)
        for child in finished:
            child.append(events.Collected())
        reports = []
        for child in finished:
            if running := self._running.pop(child.session, None):
                await running.ended
            result = child.transcript.history[-1].parts[-1]
            assert isinstance(result, events.ToolResult)
            outcome = "failed" if result.is_error else "ended"
            reports.append(f"The background call {child.session} {outcome}:\n{result.output}")
        return "\n\n".join(reports)

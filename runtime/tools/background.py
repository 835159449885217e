"""Tool calls that run while the agent goes on. Each is a session of its own, and passes the same gate."""

import asyncio
from typing import TYPE_CHECKING

from runtime import events
from runtime.gate import Gate
from runtime.log import Branch
from runtime.models.calls import PartialCall
from runtime.running import Running
from runtime.spec.tool_names import BACKGROUND_TOOLS, HAND_OFF
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

if TYPE_CHECKING:
    from runtime.turn import Turn

AT_ONCE = 32


class Background:
    def __init__(self, turn: "Turn") -> None:
        self.turn = turn
        self._unread: dict[str, Running] = {}

    def tools(self) -> list[Tool]:
        start, read, cancel = BACKGROUND_TOOLS
        description = "Start another tool without waiting for it. args is its arguments, as a JSON string."
        return [
            Tool(start, description, arguments_schema({"tool": TEXT, "args": TEXT}), self._start),
            Tool(read, "Get the results of the background calls that have ended.", arguments_schema({}), self._read),
            Tool(cancel, "Stop a background call.", arguments_schema({"handle_id": TEXT}), self._cancel),
        ]

    def resume(self) -> None:
        """Take up the calls that waited for a person through a restart."""
        for child in self.turn.log.busy_children():
            if child.transcript.opened and not child.transcript.opened.agent:
                self._run(child)

    async def deliver(self) -> bool:
        """Wait for results that the model has not seen, and tell it. False when there are none."""
        if not self._unread:
            return False
        await asyncio.wait([running.ended for running in self._unread.values()], return_when=asyncio.FIRST_COMPLETED)
        self.turn.log.append(events.Context(text=self._collect()))
        return True

    async def stop(self) -> None:
        for running in self._unread.values():
            running.stop()
        await asyncio.gather(*(running.ended for running in self._unread.values()))

    async def _start(self, call: events.ToolCall) -> str:
        name, log = call.arguments["tool"], self.turn.log
        if name in (*BACKGROUND_TOOLS, HAND_OFF):
            raise ToolFailed(f"{name} cannot run in the background.")
        if len(self._unread) >= AT_ONCE:
            raise ToolFailed(f"{AT_ONCE} background calls are unread. Read the inbox first.")
        child = log.open_session(call.id, f"handle-{len(log.transcript.tree.sessions) + 1}")
        child.append(PartialCall(events.new_call_id(), name, [call.arguments["args"]]).finished())
        self._run(child)
        return f"Started. handle_id: {child.session}. Its result will reach you before your turn ends."

    def _run(self, child: Branch) -> None:
        self._unread[child.session] = Running(child, Gate(self.turn, child).run_open_calls())

    async def _read(self, call: events.ToolCall) -> str:
        return self._collect() or f"Nothing new. Still running: {', '.join(self._unread) or 'none'}."

    async def _cancel(self, call: events.ToolCall) -> str:
        running = self._unread.get(call.arguments["handle_id"])
        if running is None or running.ended.done():
            raise ToolFailed("No background call with that handle_id is running.")
        running.stop()
        await asyncio.wait([running.ended])
        del self._unread[call.arguments["handle_id"]]
        return "Stopped."

    def _collect(self) -> str:
        reports = []
        for handle in [handle for handle, running in self._unread.items() if running.ended.done()]:
            running = self._unread.pop(handle)
            if (ended := running.ended.result()).status in ("denied", "over_budget"):
                raise events.EndTurn(ended.status, ended.reason)
            result = running.log.transcript.history[-1].parts[-1]
            assert isinstance(result, events.ToolResult)
            reports.append(f"The background call {handle} {'failed' if result.is_error else 'ended'}:\n{result.output}")
        return "\n\n".join(reports)

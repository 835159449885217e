"""Agent files as MCP tools, with no server. Their conversations last as long as the command."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from mcp import types

from authoring.calling.answers import Answer, Tell, follow, nobody
from authoring.calling.mcp_server import CallFailed, answered, as_tool
from authoring.calling.offers import Call
from runtime.agent import AgentRunner
from runtime.events import Message, Started
from runtime.host import Host
from runtime.log import Log
from runtime.running import RunningTurn
from runtime.spec.params import parse_params
from runtime.spec.schema import AgentSpec
from runtime.workflows.human_gates import NOBODY_THERE

KEPT_WARM = 4


@dataclass
class Talk:
    tool: str
    log: Log
    agent: AgentRunner


class FileAgents:
    def __init__(self, offered: Mapping[str, tuple[AgentSpec, Host]]) -> None:
        self.offered = offered
        self._talks: dict[str, Talk] = {}
        """The one that was used last comes last."""
        self._running: set[RunningTurn] = set()

    async def tools(self) -> list[types.Tool]:
        return [as_tool(name, spec.name, spec.description, spec.params) for name, (spec, _) in self.offered.items()]

    async def call(self, name: str, call: Call, progress: Tell) -> types.CallToolResult:
        if name not in self.offered:
            raise CallFailed(f"There is no such agent. Those on offer: {', '.join(self.offered)}.")
        if not call.message.strip():
            raise CallFailed("The message is empty.")
        return await answered(lambda: self._turn(name, call, progress), progress)

    async def close(self) -> None:
        for running in self._running:
            running.stop()
        await asyncio.gather(*(running.ended for running in self._running))
        await asyncio.gather(*(talk.agent.close() for talk in self._talks.values()))
        for _, host in self.offered.values():
            await host.catalog.close()

    async def _turn(self, name: str, call: Call, progress: Tell) -> Answer:
        for old in list(self._talks.values())[:-KEPT_WARM]:
            if not old.log.transcript.busy:
                await old.agent.close()
        try:
            talk = self._talk(name, call)
        except ValueError as error:
            raise CallFailed(str(error)) from None
        log, after = talk.log, len(talk.log.events)

        async def refuse(approval_id: str) -> bool:
            log.answer(approval_id, allow=False, text=NOBODY_THERE)
            return True

        log.append(Message(text=call.message))
        running = RunningTurn(log, talk.agent.run(log, self.offered[name][1]))
        self._running.add(running)
        running.ended.add_done_callback(lambda _: self._running.discard(running))
        try:
            return await follow(log, after, Answer(log.name), refuse, nobody, progress)
        finally:
            running.stop()

    def _talk(self, name: str, call: Call) -> Talk:
        spec = self.offered[name][0]
        if not call.conversation_id:
            params = parse_params(spec, call.params or {})
            talk = Talk(name, Log(str(uuid.uuid4())), AgentRunner.of(spec))
            if params:
                talk.log.append(Started(params=params))
        elif (found := self._talks.get(call.conversation_id)) is None or found.tool != name:
            raise ValueError("No call to this agent has that conversation_id. Leave it out to begin a conversation.")
        elif found.log.transcript.busy:
            raise ValueError("The agent is still working on the last message.")
        else:
            call.check_continues(spec, found.log.transcript.tree.params)
            talk = self._talks.pop(call.conversation_id)
        self._talks[talk.log.name] = talk
        return talk

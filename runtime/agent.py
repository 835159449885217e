"""One agent in one conversation. The server, the command line and the builder's trials all run a turn through here."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence

from runtime.events import EndTurn
from runtime.harnesses import dispatch
from runtime.host import Host
from runtime.log import Branch
from runtime.models.auth import model_for
from runtime.models.calls import PARAMETERS
from runtime.spec import orchestration
from runtime.spec.family import as_child, folders_of
from runtime.spec.own_files import seen_from
from runtime.spec.schema import AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.tool_names import READ_ON, works_in_background
from runtime.tools.families import declared_tools
from runtime.tools.kit import Kit
from runtime.tools.results import offer_reading_on
from runtime.tools.sub_agents import SubAgents
from runtime.tools.timers import timer_tools
from runtime.tools.tool import ToolFailed
from runtime.turn import Turn
from runtime.workflows.runner import WorkflowRunner
from runtime.workflows.team import TeamLead, as_member

TICK_SECONDS = 0.25
MOST_TOOLS = 128
"""OpenAI's limit. It holds on every model, so that a file works with any provider."""


class AgentRunner:
    """It keeps its sandboxes, servers and sub-agents between turns, until it is closed."""

    def __init__(self, spec: AgentBody, name: str, files: Mapping[str, str], folders: Sequence[str] = ("",)) -> None:
        self.spec, self.name, self.files, self.folders = spec, name, files, folders
        self._kit: Kit | None = None
        self._children: dict[str, AgentRunner] = {}

    @classmethod
    def of(cls, spec: AgentSpec) -> "AgentRunner":
        return cls(spec, spec.name, spec.files)

    async def run(self, log: Branch, host: Host, parent: Turn | None = None) -> None:
        turn = await self.begin(log, host, parent)
        await within_time(turn, lambda: self._converse(turn))

    async def begin(self, log: Branch, host: Host, parent: Turn | None = None, handoffs: int = 0) -> Turn:
        """The turn, with no tools yet, once its message is stored."""
        self._kit = self._kit or Kit(self.spec, seen_from(self.folders, self.files), host)
        self._kit.host = host
        turn = Turn(self.name, self._kit, log, await model_for(self._kit), parent, handoffs)
        if params := log.transcript.tree.params:
            turn.system += PARAMETERS + json.dumps(params, ensure_ascii=False)
        await log.flush()
        return turn

    async def close(self) -> None:
        closing: Sequence[Kit | AgentRunner] = [*([self._kit] if self._kit else []), *self._children.values()]
        self._kit, self._children = None, {}
        await asyncio.gather(*(each.close() for each in closing))

    async def _converse(self, turn: Turn) -> None:
        if not turn.handed_over:
            await turn.gate.admit()
            if isinstance(plan := self.spec.plan, orchestration.Workflow):
                await WorkflowRunner(turn, self._child, plan).reply()
                return
            await self._equip(turn)
            try:
                await dispatch.run(turn)
            finally:
                await turn.background.stop()
        if turn.handed_over:
            child = self._child(turn.log.transcript.handed_to[turn.handoffs])
            successor = await child.begin(turn.log, turn.host, turn, turn.handoffs + 1)
            await within_time(successor, lambda: child._converse(successor))

    async def _equip(self, turn: Turn) -> None:
        try:
            turn.offer(await declared_tools(turn))
        except ToolFailed as failure:
            raise EndTurn("failed", turn.host.masked(str(failure))) from failure
        plan = self.spec.plan
        if isinstance(plan, orchestration.SubAgentsSpec):
            turn.offer(TeamLead(turn, self._child, plan).tools())
        else:
            turn.offer(SubAgents(turn, self._child).tools())
        if turn.top.timers and not turn.log.session:
            turn.offer(timer_tools(turn.log))
        if works_in_background(self.spec) and turn.tools:
            turn.offer(turn.background.tools())
        if turn.log.transcript.has_cut_results:
            offer_reading_on(turn)
        # With the tool that a long result adds in mid-turn.
        if (count := len({*turn.tools, READ_ON})) > MOST_TOOLS:
            advice = 'Keep fewer with "tools" on each MCP server, or with "allowed_tools".'
            raise EndTurn("failed", f"The agent has {count} tools, and the most is {MOST_TOOLS}. {advice}")

    def _child(self, name: str) -> "AgentRunner":
        if name not in self._children:
            child = self.spec.tools_of(SubAgentSpec)[name]
            spec = as_member(self.spec, name, as_child(self.spec, child))
            self._children[name] = AgentRunner(spec, name, self.files, folders_of(child, self.folders))
        return self._children[name]


async def within_time(turn: Turn, work: Callable[[], Awaitable[None]]) -> None:
    """Hold a turn to its `timeout_seconds`. The clock stands still while it only waits for a person."""
    limit = turn.spec.executor.timeout_seconds
    if limit is None:
        return await work()

    async def keep_time(clock: asyncio.Timeout, left: float) -> None:
        while left > 0:
            before = time.monotonic()
            await asyncio.sleep(min(left, TICK_SECONDS))
            if turn.in_flight or not turn.log.transcript.waiting:
                left -= time.monotonic() - before
        clock.reschedule(0)

    try:
        async with asyncio.timeout(None) as clock:
            keeper = asyncio.create_task(keep_time(clock, limit))
            try:
                return await work()
            finally:
                keeper.cancel()
    except TimeoutError:
        if not clock.expired():
            raise
        raise EndTurn("failed", f"The turn passed its limit of {limit:g} seconds (executor.timeout_seconds).") from None

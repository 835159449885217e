"""What stands in for the world during one case: stubs, a guard on outside tools, and the answer to each question."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from runtime.evals.results import shown
from runtime.events import EndTurn, ToolCall
from runtime.policies.witness import Ruling, Witness
from runtime.spec.evals import EvalCase, Stub
from runtime.spec.os_env import TERMINAL_TOOLS
from runtime.spec.tool_names import HAND_OFF, SEND
from runtime.text.patterns import includes, is_among
from runtime.tools.tool import Output, Tool, ToolFailed

NO_SANDBOX, NOT_GRANTED = "The sandbox cannot start", "Nothing ran"


@dataclass
class Stage(Witness):
    case: EvalCase
    audit: Witness
    rulings: list[Ruling] = field(default_factory=list)
    offered: list[Tool] = field(default_factory=list)
    blocked: str = ""
    """Why the guard on outside tools stopped the agent."""
    broken: str = ""
    """Why a tool had no sandbox to run in."""
    reached_outside: bool = False
    _used: set[int] = field(default_factory=set)

    async def saw(self, ruling: Ruling) -> None:
        self.rulings.append(ruling)
        await self.audit.saw(ruling)

    def stand_in(self, tool: Tool) -> Tool:
        """Only the run is replaced, so a stubbed call still passes the gate."""
        self.offered.append(tool)
        return replace(tool, run=partial(self._run, tool))

    def names_of(self, name: str, arguments: Mapping[str, object]) -> list[str]:
        """What a case can call it by: its own name, and then its server's or that of the sub-agent that it goes to."""
        if name in (SEND, HAND_OFF):
            return [name, str(arguments.get("agent", name))]
        return next((tool.names for tool in self.offered if name in (tool.name, tool.identity)), [name])

    async def _run(self, tool: Tool, call: ToolCall) -> str | Output:
        # A sub-agent's parent goes on after it was stopped, and the result is settled by then.
        if self.blocked or self.broken:
            raise EndTurn("denied", "The case has been stopped.")
        names = self.names_of(call.name, call.arguments)
        if stub := self._stub_for(names, call.arguments):
            if stub.is_error:
                raise ToolFailed(stub.result)
            return stub.result
        if tool.outside == "changes" and not any(is_among(names, live) for live in self.case.live_tools):
            self.blocked = (
                f"It called {call.name} with {shown(call.arguments)}, which could change something outside. "
                f"Give the case a stub, such as stubs: [{{tool: {call.name}, result: Done}}], "
                "or name the tool under live_tools."
            )
            raise EndTurn("denied", self.blocked)
        self.reached_outside |= tool.outside is not None
        try:
            return await tool.run(call)
        except ToolFailed as failure:
            # A terminal also says that nothing ran when the mistake is the model's.
            if str(failure).startswith(NO_SANDBOX if call.name in TERMINAL_TOOLS else (NO_SANDBOX, NOT_GRANTED)):
                self.broken = str(failure)
                raise EndTurn("failed", "The tool has no sandbox to run in.") from failure
            raise

    def _stub_for(self, names: list[str], arguments: Mapping[str, object]) -> Stub | None:
        """Stubs for the same call are used in order, and the last one again and again."""
        fitting = [
            index
            for index, stub in enumerate(self.case.stubs)
            if is_among(names, stub.tool) and includes(arguments, stub.arguments)
        ]
        if not fitting:
            return None
        first = self.case.stubs[fitting[0]]
        same = [
            i
            for i in fitting
            if (self.case.stubs[i].tool, self.case.stubs[i].arguments) == (first.tool, first.arguments)
        ]
        chosen = next((index for index in same if index not in self._used), same[-1])
        self._used.add(chosen)
        return self.case.stubs[chosen]

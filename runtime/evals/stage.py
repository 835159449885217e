"""What stands in for the world during one case: stubs, a guard on outside tools, and the answer to each question."""

from dataclasses import dataclass, field, replace

from runtime.evals.results import shown
from runtime.events import EndTurn, ToolCall
from runtime.patterns import includes, is_like
from runtime.spec.evals import EvalCase, Stub
from runtime.tools.tool import Output, Tool, ToolFailed
from runtime.witness import Ruling, Witness


@dataclass
class Stage(Witness):
    case: EvalCase
    audit: Witness
    rulings: list[Ruling] = field(default_factory=list)
    real_names: dict[str, str] = field(default_factory=dict)
    """Of the tools whose names were changed to suit providers."""
    blocked: str = ""
    reached_outside: bool = False
    _used: set[int] = field(default_factory=set)

    async def saw(self, ruling: Ruling) -> None:
        self.rulings.append(ruling)
        await self.audit.saw(ruling)

    def stand_in(self, tool: Tool) -> Tool:
        """Only the run is replaced, so a stubbed call still passes the gate."""
        self.real_names[tool.name] = tool.names[0]

        async def run(call: ToolCall) -> str | Output:
            if stub := self._stub_for(call):
                if stub.is_error:
                    raise ToolFailed(stub.result)
                return stub.result
            if tool.outside == "changes" and not any(is_like(call.name, name) for name in self.case.live_tools):
                self.blocked = (
                    f"It called {call.name} with {shown(call.arguments)}, which could change something outside. "
                    "Give the case a stub for that call, or name the tool under live_tools."
                )
                raise EndTurn("denied", self.blocked)
            self.reached_outside |= tool.outside is not None
            return await tool.run(call)

        return replace(tool, run=run)

    def _stub_for(self, call: ToolCall) -> Stub | None:
        """Stubs for the same call are used in order, and the last one again and again."""
        fitting = [
            index
            for index, stub in enumerate(self.case.stubs)
            if is_like(call.name, stub.tool) and includes(call.arguments, stub.arguments)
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

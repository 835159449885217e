"""The draft of `greenroom new`, which has no server behind it."""

from collections.abc import Callable, Iterable, Sequence

from authoring.builder.draft import Saved
from runtime.evals.results import Result
from runtime.evals.suite import run_cases
from runtime.evals.workspace import from_files
from runtime.events import Notice
from runtime.host import Host
from runtime.spec.problems import Finding
from runtime.spec.reader import Reading, read_agent
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import Tool, ToolFailed


class MemoryDraft:
    def __init__(self, lacks: Callable[[AgentSpec], Iterable[Finding]] = lambda spec: ()) -> None:
        self.saved, self._lacks = Saved(0, ""), lacks
        self._results: dict[str, Result] = {}

    async def load(self) -> Saved:
        return self.saved

    async def read(self, source: str) -> Reading:
        reading = read_agent(source)
        return reading.including(self._lacks(reading.spec)) if reading.spec else reading

    async def save(self, source: str, base: int, confirmed: bool) -> int:
        if source != self.saved.source:
            self.saved, self._results = Saved(base + 1, source), {}
        return self.saved.version

    async def check_accepted(self, version: int, spec: AgentSpec) -> None:
        pass

    async def run_evals(self, saved: Saved, names: Sequence[str], host: Host) -> list[Result]:
        async def keep(result: Result) -> None:
            self._results[result.name] = result

        spec = read_agent(saved.source).runnable()
        await run_cases(spec, [case for case in spec.evals if case.name in names], host, from_files(spec.files), keep)
        return [self._results[name] for name in names]

    async def eval_state(self, saved: Saved) -> Notice:
        passed = sum(result.status == "pass" for result in self._results.values())
        spec = read_agent(saved.source).spec
        cases = sum(not case.disabled for case in spec.evals) if spec else 0
        ungraded = sum(result.status == "ungraded" for result in self._results.values())
        counted = f"{passed} of {cases} evals pass" + (f", with {ungraded} ungraded." if ungraded else ".")
        state = counted if self._results else "Its evals have not been run."
        return Notice(text=f"Version {saved.version}: {state}", good=0 < passed == cases)

    async def server_tools(self, name: str) -> list[Tool]:
        raise ToolFailed("Outside the studio, the builder has no network and no secrets, so it cannot ask a server.")

    async def secret_names(self) -> list[str]:
        return []

    async def other_agents(self) -> list[str]:
        return []

"""The builder's ways to see what the draft does: one trial message, and the evals."""

from collections.abc import Sequence

from authoring.builder.draft import Draft, Saved
from authoring.builder.tools import listed
from authoring.builder.trial import described, try_out
from runtime.evals.results import Result
from runtime.events import ToolCall, Usage
from runtime.host import Host
from runtime.log import Log
from runtime.spec.problems import did_you_mean
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

MOST_EVAL_RUNS = 4
MOST_SHOWN = 12
LONGEST_TRANSCRIPT = 1500
LAST_RUN = "No runs are left for this message. Change nothing more, and tell the person what passes and what does not."


class Prover:
    def __init__(self, draft: Draft, log: Log, host: Host) -> None:
        self.draft, self.log, self.host = draft, log, host

    def tools(self) -> list[Tool]:
        return [
            Tool(
                "run_evals",
                "Run the draft's evals, or only those named, and get each result.",
                arguments_schema({}, {"names": {"type": "array", "items": TEXT}}),
                self._run_evals,
                ordered=True,
            ),
            Tool(
                "try_agent",
                "Send one message to the draft and get what it did. It has an empty workspace, no network or "
                "secrets, and anything that needs approval is refused.",
                arguments_schema({"message": {"type": "string", "pattern": r"\S"}}),
                self._try_agent,
            ),
        ]

    async def _runnable(self) -> tuple[Saved, AgentSpec]:
        current = await self.draft.load()
        if not current.version:
            raise ToolFailed("There is no draft to try yet.")
        reading = await self.draft.read(current.source)
        if reading.spec is None or reading.blocking:
            raise ToolFailed(f"The draft cannot run here yet:\n{listed(reading)}")
        await self.draft.check_accepted(current.version, reading.spec)
        return current, reading.spec

    async def _try_agent(self, call: ToolCall) -> str:
        return await try_out((await self._runnable())[1], call.arguments["message"], self.log, self.host)

    async def _run_evals(self, call: ToolCall) -> str:
        began = self.log.transcript.message.seq if self.log.transcript.message else 0
        runs = sum(isinstance(e, ToolCall) and e.name == call.name for e in self.log.events[began : call.seq])
        if runs > MOST_EVAL_RUNS:
            raise ToolFailed(f"Nothing ran. {LAST_RUN}")
        current, spec = await self._runnable()
        names, left_out = _chosen(spec, call.arguments.get("names"))
        results = await self.draft.run_evals(current, names, self.host)
        for event in (event for result in results for event in result.events if isinstance(event, Usage)):
            self.log.append(event.model_copy(update={"request_bytes": None, "session": ""}))
        state = (await self.draft.eval_state(current)).text
        report = "\n".join([state, *_lines(results), *left_out, *[LAST_RUN] * (runs == MOST_EVAL_RUNS)])
        if any(result.status in ("fail", "error") for result in results):
            raise ToolFailed(report)
        return report


def _chosen(spec: AgentSpec, names: Sequence[str] | None) -> tuple[list[str], list[str]]:
    cases = {case.name: case for case in spec.evals}
    for name in (name for name in names or () if name not in cases):
        raise ToolFailed(f'There is no eval "{name}". {did_you_mean(name, cases)}')
    wanted = [cases[name] for name in dict.fromkeys(names or cases) if not cases[name].disabled]
    left_out = [
        f"{case.name}: not run, since only the person may start its live_tools." for case in wanted if case.live_tools
    ]
    if not (chosen := [case.name for case in wanted if not case.live_tools]):
        raise ToolFailed("\n".join(["The draft has no eval to run. Add some with add_evals.", *left_out]))
    return chosen, left_out


def _lines(results: Sequence[Result]) -> list[str]:
    """What went wrong comes first, with what the agent did."""
    lines = []
    for result in sorted(results, key=lambda result: result.status == "pass")[:MOST_SHOWN]:
        lines.append(f"{result.name}: {result.status}. {result.reason}".strip())
        if result.status != "pass" and (transcript := described(result.events)):
            lines.append(f"<transcript>\n{transcript[-LONGEST_TRANSCRIPT:]}\n</transcript>")
    return lines + [f"{len(results) - MOST_SHOWN} more are not shown."] * (len(results) > MOST_SHOWN)

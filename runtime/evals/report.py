"""A run's results, case by case, with each case's repeats taken together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from runtime.evals.results import CaseStatus, Result, reply_in, worst
from runtime.money import to_usd
from runtime.spec.evals import EvalCase

STOPPED = "The run was stopped before this case had ended."


@dataclass
class Row:
    name: str
    wanted: int
    """How many results are due."""
    results: list[Result] = field(default_factory=list)
    reply: str = ""
    """Of the result that speaks for the case."""

    def add(self, result: Result) -> None:
        # Transcripts are not kept, so that memory does not grow with them.
        self.results.append(replace(result, events=()))
        if worst(self.results) is self.results[-1]:
            self.reply = reply_in(result.events)

    @property
    def verdict(self) -> Result:
        missing = [Result(self.name, "error", STOPPED)] if len(self.results) < self.wanted else []
        return worst([*self.results, *missing])

    @property
    def passed(self) -> int:
        return sum(result.status == "pass" for result in self.results)

    @property
    def graded(self) -> bool:
        return self.verdict.status not in ("skipped", "ungraded")

    @property
    def seconds(self) -> float:
        return round(sum(result.seconds for result in self.results), 3)

    @property
    def cost(self) -> int:
        return sum(result.cost for result in self.results)


class Report:
    def __init__(self, agent: str, model: str, cases: Sequence[EvalCase], repeat: int, harness: str = "api") -> None:
        self.harness = harness
        self.agent, self.model, self.repeat, self.seconds = agent, model, repeat, 0.0
        self.rows = {case.name: Row(case.name, 1 if case.disabled else repeat) for case in cases}

    @property
    def counts(self) -> dict[CaseStatus, int]:
        found = Counter(row.verdict.status for row in self.rows.values())
        return {status: found[status] for status in get_args(CaseStatus)}

    @property
    def cost(self) -> int:
        return sum(row.cost for row in self.rows.values())

    @property
    def pass_rate(self) -> float | None:
        """Of the repeats of the cases that have an expectation and are not disabled."""
        graded = [row for row in self.rows.values() if row.graded]
        return sum(row.passed for row in graded) / sum(row.wanted for row in graded) if graded else None

    def as_json(self) -> dict[str, Any]:
        cases = [
            {
                "name": row.name,
                "status": row.verdict.status,
                "reason": row.verdict.reason,
                "reply": row.reply,
                "runs": sum(result.status != "skipped" for result in row.results),
                "passed": row.passed,
                "pass_rate": row.passed / row.wanted if row.graded else None,
                "seconds": row.seconds,
                "cost_usd": to_usd(row.cost),
            }
            for row in self.rows.values()
        ]
        totals = {"pass_rate": self.pass_rate, "seconds": round(self.seconds, 3), "cost_usd": to_usd(self.cost)}
        ran = {"agent": self.agent, "harness": self.harness, "model": self.model}
        return {**ran, "cases": cases, "counts": self.counts, **totals}

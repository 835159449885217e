"""Two sides, each a version on a model, case by case."""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from authoring.agents.models import Version
from authoring.evals.choice import harness_named, model_named, suite_of
from authoring.evals.models import RUNNING, Outcome
from authoring.evals.planning import on_harness, version_with_spec
from runtime.spec.evals import EvalCase

ONLY_ABOUT_IT = {"name", "description", "tags"}
IN_WORDS = {
    "expect": "expectations",
    "working_dir": "folder",
    "live_tools": "live tools",
    "disabled": "being on or off",
}


@dataclass(frozen=True)
class Side:
    version: Version
    model: str
    cases: dict[str, EvalCase]
    outcomes: dict[str, Outcome]

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(each.status for each in self.outcomes.values()))

    @property
    def passed(self) -> int:
        return self.counts.get("pass", 0)

    @property
    def graded(self) -> int:
        """An error counts against the pass rate."""
        return sum(self.counts.get(status, 0) for status in ("pass", "fail", "error"))

    @property
    def cost(self) -> int:
        return sum(each.cost for each in self.outcomes.values())

    @property
    def seconds(self) -> float:
        return sum(each.seconds for each in self.outcomes.values())

    @property
    def running(self) -> int:
        return self.counts.get(RUNNING, 0)

    @property
    def lacking(self) -> list[str]:
        """The cases with no result, or with an error, which says nothing about the agent."""
        known = {name for name, each in self.outcomes.items() if each.status != "error"}
        return [name for name, case in self.cases.items() if not case.disabled and name not in known]


@dataclass(frozen=True)
class Row:
    name: str
    cells: list[tuple[EvalCase | None, Outcome | None]]
    differs: list[str]
    """In what the case itself is not the same on both sides."""


def side_of(agent_id: UUID, number: int, model: str, harness: str = "") -> Side:
    version, spec = version_with_spec(agent_id, number)
    if harness := harness_named(spec, harness):
        spec = on_harness(version, harness)
    model = model_named(suite_of(version.id, spec), model)
    latest = Outcome.objects.filter(version=version, model=model, harness=harness, latest=True).defer(
        "transcript", "reason"
    )
    return Side(version, model, {case.name: case for case in spec.evals}, {each.name: each for each in latest})


def rows_of(first: Side, second: Side) -> list[Row]:
    return [
        Row(
            name,
            [(side.cases.get(name), side.outcomes.get(name)) for side in (first, second)],
            _differences(first.cases.get(name), second.cases.get(name)),
        )
        for name in second.cases | first.cases
    ]


def _differences(one: EvalCase | None, other: EvalCase | None) -> list[str]:
    if one is None or other is None:
        return []
    keys = (key for key, value in one if key not in ONLY_ABOUT_IT and value != getattr(other, key))
    return [IN_WORDS.get(key, key) for key in keys]

"""How a version stands with its evals. It comes from stored results, and from nothing else."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import Count

from authoring.agents.drafts import spec_of
from authoring.agents.models import Version
from authoring.evals.choice import own_model, suite_of
from authoring.evals.models import RUNNING, Outcome, Run, Suite
from runtime.spec.schema import AgentSpec

NOT_RUN = "not_run"
OTHERS = {
    "fail": ("fails", "fail"),
    "error": ("ends in an error", "end in an error"),
    "ungraded": ("is ungraded", "are ungraded"),
    RUNNING: ("is running", "are running"),
    NOT_RUN: ("has not run", "have not run"),
}


@dataclass(frozen=True)
class EvalState:
    enabled: int = 0
    found: Counter[str] = field(default_factory=Counter)
    """The latest results on `model`, by status."""
    model: str = ""
    stale: str = ""
    """With no result of its own: the version or the model that the last results are of."""
    off: int = 0
    """Disabled cases. Known only where the file has been read."""
    manual: int = 0

    @property
    def counts(self) -> dict[str, int]:
        counts = {status: self.found[status] for status in ("pass", "fail", "error", "ungraded", RUNNING)}
        return counts | {NOT_RUN: self.enabled - sum(counts.values())}

    @property
    def tested(self) -> bool:
        """A case that expects something and was left ungraded has not passed."""
        return 0 < self.found["pass"] == self.enabled - self.manual and self.found["ungraded"] == self.manual

    @property
    def failing(self) -> bool:
        return bool(self.found["fail"] or self.found["error"])

    def __str__(self) -> str:
        counts, one = self.counts, self.enabled == 1
        if not self.enabled:
            return "It has no evals to run."
        if counts[NOT_RUN] == self.enabled:
            subject = "Its eval has" if one else f"Its {self.enabled} evals have"
            return f"{subject} not run" + (f" since {self.stale}, so those results are stale." if self.stale else ".")
        others = [f"{n} {words[n > 1]}" for status, words in OTHERS.items() if (n := counts[status])]
        if one:
            return f"Its eval {others[0].removeprefix('1 ') if others else 'passes'}."
        if not others:
            return f"All {self.enabled} evals pass."
        if counts["ungraded"] == self.enabled:
            return f"Its {self.enabled} evals are ungraded."
        passing = f"{counts['pass']} of {self.enabled} evals {'passes' if counts['pass'] == 1 else 'pass'}"
        return f"{', '.join([passing, *others[:-1]])}, and {others[-1]}."

    def body(self) -> dict[str, Any]:
        shown = {"tested": self.tested, "summary": str(self), "stale": bool(self.stale), "model": self.model or None}
        return shown | {"counts": self.counts}


def state_of(version: Version) -> EvalState:
    return state_with(version, spec_of(version.agent, version))


def state_with(version: Version, spec: AgentSpec | None) -> EvalState:
    """For a caller who has read the file. One without evals costs no query."""
    if spec is None or not spec.evals:
        return EvalState()
    state = _states([suite_of(version.id, spec)])[version.id]
    state = replace(state, off=len(spec.evals) - state.enabled)
    if state.found:
        return state
    earlier = Run.objects.filter(
        version__agent=version.agent_id, version__number__lte=version.number, on_own_model=True
    )
    last = earlier.order_by("-version__number", "-created").values_list("version__number", "model").first()
    if last is None:
        return state
    return replace(state, stale=f"its model was {last[1]}" if last[0] == version.number else f"version {last[0]}")


def states_of(versions: Iterable[Version | None]) -> dict[int, EvalState]:
    """By id, of those that have had a run. It takes at most two queries, and reads no file."""
    return _states(list(Suite.objects.filter(version__in=[version.id for version in versions if version])))


def _states(suites: Collection[Suite]) -> dict[int, EvalState]:
    latest = Outcome.objects.filter(version__in=[suite.version_id for suite in suites], harness="", latest=True)
    found = defaultdict[tuple[int, str], Counter[str]](Counter)
    for version_id, model, status, count in latest.values_list("version", "model", "status").annotate(Count("id")):
        found[version_id, model][status] = count
    models = ((suite, own_model(suite)) for suite in suites)
    return {
        suite.version_id: EvalState(suite.enabled, found[suite.version_id, model], model, manual=suite.manual)
        for suite, model in models
    }

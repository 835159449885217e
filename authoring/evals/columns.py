"""One version on several harnesses, a column for each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from authoring.agents.switching import choices_for
from authoring.evals.comparing import Side, side_of
from authoring.evals.models import Outcome
from authoring.evals.planning import EvalPlan, plan_for, version_with_spec
from authoring.refusals import Conflict, Refused
from runtime.harnesses.choices import Choice
from runtime.harnesses.names import canonical


@dataclass(frozen=True)
class Column:
    choice: Choice
    is_own: bool
    ticked: bool
    side: Side | None
    """Only where it is ticked, and has a model to run on."""

    @property
    def ready(self) -> bool:
        return not (self.choice.missing or self.choice.model_lack)


def columns_of(agent_id: UUID, number: int, ticked: Collection[str] | None) -> list[Column]:
    """Until someone ticks any, the agent's own harness and those that it has results on."""
    version, spec = version_with_spec(agent_id, number)
    own = canonical(spec.executor.harness)
    if ticked is None:
        ticked = {own, *Outcome.objects.filter(version=version).values_list("harness", flat=True).distinct()}
    columns = []
    for choice in choices_for(spec):
        # Another model is shown in the column before it runs, and then asked for by name.
        model = (choice.model or "") if choice.misfit else ""
        shown = choice.name in ticked and not (model and choice.model_lack)
        side = side_of(agent_id, number, model, choice.name) if shown else None
        columns.append(Column(choice, choice.name == own, choice.name in ticked, side))
    return columns


def plans_for(person_id: int, agent_id: UUID, number: int, harnesses: Sequence[str]) -> list[EvalPlan]:
    """Every case in each of these columns. If one cannot run, none does."""
    columns = {column.choice.name: column for column in columns_of(agent_id, number, harnesses)}
    if not harnesses or not set(harnesses) <= set(columns):
        raise Refused(f"Choose among {', '.join(columns)}.")
    plans = []
    for name in dict.fromkeys(harnesses):
        if (side := columns[name].side) is None:
            raise Conflict(str(columns[name].choice.model_lack))
        plans.append(plan_for(person_id, agent_id, number, None, side.model, name))
    return plans

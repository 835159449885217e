"""What the builder cannot change without the person's click."""

from collections.abc import Iterator

from runtime.spec.evals import EvalCase
from runtime.spec.gains import gains, listed
from runtime.spec.powers import powers_of
from runtime.spec.schema import AgentSpec

# Any other field can turn a failing case into a passing one.
HARMLESS = {"name", "description", "tags", "timeout", "expect", "disabled"}


def concerns(before: AgentSpec | None, after: AgentSpec, published: bool) -> list[str]:
    """Each as a question."""
    if before is None:
        return []
    wider = gains(powers_of(before), powers_of(after)) if published else []
    questions = [f"Colleagues use this agent. Let its draft also {listed(wider)}?"] if wider else []
    return [*questions, *_weakenings(before.evals, after.evals)]


def _weakenings(before: list[EvalCase], after: list[EvalCase]) -> Iterator[str]:
    by_name = {case.name: case for case in after}
    for old in before:
        if (new := by_name.get(old.name)) == old or any(_changes(old, each) == [] for each in after):
            continue
        if new is None:
            yield f'Delete the eval "{old.name}"?'
        elif new.disabled and not old.disabled:
            yield f'Switch off the eval "{old.name}"?'
        else:
            yield f'Change the eval "{old.name}" in its {listed(_changes(old, new))}? That may make it easier to pass.'


def _changes(old: EvalCase, new: EvalCase) -> list[str]:
    changed = [
        name for name in EvalCase.model_fields if name not in HARMLESS and getattr(old, name) != getattr(new, name)
    ]
    lost = any(expectation not in new.expect for expectation in old.graded)
    return [*changed, *["expectations"] * lost, *["state"] * (new.disabled and not old.disabled)]

"""What the builder cannot change without the person's click."""

import json
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from runtime.spec.evals import EvalCase
from runtime.spec.gains import gains, listed
from runtime.spec.own_files import seen_from
from runtime.spec.powers import powers_of
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentSpec

# These can change in a direction that is harmless. Any change of another field can turn a failing case into a pass.
NOT_SET_UP = {"name", "description", "tags", "timeout", "expect", "disabled"}
UNKNOWN = "The file has errors, so this change cannot be checked for weaker evals or wider permissions. Save it?"


def concerns(before: Reading, after: AgentSpec, published: bool) -> list[str]:
    """Each as a question."""
    if before.spec is None:
        # A stored file was valid once, and a later Greenroom may be stricter.
        return [UNKNOWN] if published or not before.data or before.data.get("evals") else []
    wider = gains(powers_of(before.spec), powers_of(after)) if published else []
    questions = [f"Colleagues use this agent. Let its draft also {listed(wider)}?"] if wider else []
    return [*questions, *_weakenings(_tests_of(before.spec), _tests_of(after))]


@dataclass(frozen=True)
class Test:
    """A case in a form that compares exactly: as JSON, because Python takes `true` for 1."""

    case: EvalCase
    set_up: Mapping[str, object]
    expectations: set[str]

    def eased_in(self, new: "Test") -> list[str]:
        eased = {name: value != new.set_up[name] for name, value in self.set_up.items()} | {
            "expectations": not self.expectations <= new.expectations,
            "timeout": new.case.timeout > self.case.timeout,
            # A CI job chooses its cases by them.
            "tags": not set(self.case.tags) <= set(new.case.tags),
            "state": new.case.disabled and not self.case.disabled,
        }
        return [name for name, is_eased in eased.items() if is_eased]


def _tests_of(spec: AgentSpec) -> dict[str, Test]:
    tests = {}
    for case in spec.evals:
        fields = case.model_dump(mode="json", exclude=NOT_SET_UP)
        set_up: dict[str, object] = {name: json.dumps(value, sort_keys=True) for name, value in fields.items()}
        if case.working_dir:
            set_up["working_dir"] = case.working_dir, seen_from([posixpath.normpath(case.working_dir)], spec.files)
        expectations = {json.dumps(each.model_dump(mode="json"), sort_keys=True) for each in case.graded}
        tests[case.name] = Test(case, set_up, expectations)
    return tests


def _weakenings(before: Mapping[str, Test], after: Mapping[str, Test]) -> Iterator[str]:
    for name, old in before.items():
        new = after.get(name)
        if new and not old.eased_in(new):
            continue
        if any(each.set_up == old.set_up and not old.eased_in(each) for each in after.values()):
            continue  # It has only been renamed.
        if new is None:
            yield f'Delete the eval "{name}"?'
        elif new.case.disabled and not old.case.disabled:
            yield f'Switch off the eval "{name}"?'
        else:
            yield f'Change the eval "{name}" in its {listed(old.eased_in(new))}? That may make it easier to pass.'

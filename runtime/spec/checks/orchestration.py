"""Steps and members cannot run yet, but a mistake in them is still a mistake."""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from pydantic import ValidationError

from runtime.spec.explain import explain
from runtime.spec.orchestration import SHAPES, Council, Step, Team, Workflow
from runtime.spec.problems import Finding, Location, did_you_mean

MOST_FINDINGS = 50


def check(value: object) -> Iterator[Finding]:
    for _, finding in zip(range(MOST_FINDINGS), _check(value), strict=False):
        yield replace(finding, location=("orchestration", *finding.location))


def _check(value: object) -> Iterator[Finding]:
    kind = str(value.get("type")) if isinstance(value, dict) else ""
    if kind not in SHAPES:
        yield Finding("error", ("type",), f'An orchestration is a map with a "type". {did_you_mean(kind, SHAPES)}')
        return
    try:
        plan = SHAPES[kind].model_validate(value)
    except ValidationError as error:
        yield from explain(error, SHAPES[kind])
        return
    yield from _check_steps(plan.steps) if isinstance(plan, Workflow) else _check_members(plan)


def _check_members(team: Team) -> Iterator[Finding]:
    names = [member.agent for member in team.members]
    for index, name in enumerate(names):
        if name in names[:index]:
            yield Finding("error", ("members", index), f'"{name}" is a member already. Remove one.')
    if isinstance(team, Council) and (team.quorum or 0) > len(names):
        yield Finding("error", ("quorum",), f"The quorum cannot be more than the number of members, {len(names)}.")


def _check_steps(steps: list[Step]) -> Iterator[Finding]:
    by_name = {step.name: step for step in reversed(steps)}
    outputs = {f"{step.name}.{output.name}" for step in steps for output in step.outputs}
    waits: dict[str, list[str]] = {name: [] for name in by_name}
    for index, step in enumerate(steps):
        if by_name[step.name] is not step:
            yield Finding("error", ("steps", index, "name"), f'Another step is called "{step.name}". Rename this one.')
        if (step.type == "hitl") != (step.hitl is not None):
            yield Finding("error", ("steps", index), 'A step that asks a person has "type: hitl" and a "hitl" block.')
        for inner, reference in _references(step):
            here = ("steps", index, *inner)
            name = reference if reference in by_name or inner[0] == "dependsOn" else reference.rpartition(".")[0]
            if name not in by_name:
                name = name or reference
                yield Finding("error", here, f'There is no step "{name}". {did_you_mean(name, waits)}')
                continue
            waits[step.name].append(name)
            if name != reference and reference not in outputs and by_name[name].outputs:
                yield Finding("warning", here, f'The step "{name}" has no output "{reference[len(name) + 1 :]}".')
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        ring = error.args[1][:0:-1]
        first = next(index for index, step in enumerate(steps) if step.name in ring)
        start = ring.index(steps[first].name)
        cycle = [*ring[start:], *ring[: start + 1]]
        yield Finding("error", ("steps", first), f"These steps wait for each other in a cycle: {' → '.join(cycle)}.")


def _references(step: Step) -> Iterator[tuple[Location, str]]:
    yield from ((("dependsOn", index), name) for index, name in enumerate(step.depends_on))
    yield from ((("inputs", index, "from"), each.from_) for index, each in enumerate(step.inputs))
    for index, shown in enumerate(step.hitl.display if step.hitl else ()):
        yield ("hitl", "display", index, "from"), shown.from_

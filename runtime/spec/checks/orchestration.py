"""The shape of an orchestration, and how its steps fit together. `cast` finds the agents that it names."""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from pydantic import ValidationError

from runtime.spec.explain import explain
from runtime.spec.orchestration import OWN_CHANNELS, SHAPES, Council, Step, TeamSpec, Workflow
from runtime.spec.problems import Finding, Location, did_you_mean

MOST_FINDINGS = 50
UNFILTERED = "A filter is not applied, so this step would get the whole output. Remove it, or take a narrower output."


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
    if isinstance(plan, Council):
        yield Finding("needs", (), 'Greenroom does not run a council. Use the type "subAgents" or "workflow".')


def _unheeded(step: Step) -> Iterator[tuple[Location, str]]:
    gate = step.hitl
    for index in (index for index, each in enumerate(gate.display if gate else ()) if each.filter):
        yield ("hitl", "display", index, "filter"), "A filter is not applied, so the whole output is shown."
    if gate and (step.agent or step.overrides):
        yield (), "A person does this step, so its agent, prompt, harness and assets are not used."
    if gate and (others := [name for name in gate.channels if name not in OWN_CHANNELS]):
        yield ("hitl", "channels"), f"It is asked in the conversation and the inbox, not on {', '.join(others)}."


def _check_members(team: TeamSpec) -> Iterator[Finding]:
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
        yield from (Finding("warning", ("steps", index, *inner), message) for inner, message in _unheeded(step))
        # It may be there to keep part of an output from this step.
        yield from (Finding("needs", ("steps", index, *inner), UNFILTERED) for inner in step.filters())
        for inner, reference in step.references():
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

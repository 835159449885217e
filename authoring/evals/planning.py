"""Whether a person may run these cases now, and what exactly would run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from authoring.accounts.models import Person
from authoring.agents import consent, drafts
from authoring.agents.models import Agent, Role, Version
from authoring.evals.choice import harness_named, model_named, on_model, own_model, suite_of
from authoring.evals.models import Suite
from authoring.installation.places import lacks
from authoring.refusals import Conflict, Forbidden, Refused
from runtime.spec.base import variables_in
from runtime.spec.evals import EvalCase
from runtime.spec.gains import listed
from runtime.spec.schema import AgentSpec


@dataclass(frozen=True)
class EvalPlan:
    person_id: int
    version: Version
    suite: Suite
    spec: AgentSpec
    model: str
    on_own_model: bool
    cases: Sequence[EvalCase]
    by_builder: bool = False
    harness: str = ""
    """Empty for the file's own."""
    batch: UUID = field(default_factory=uuid4)

    @property
    def live_tools(self) -> list[str]:
        return sorted({tool for case in self.cases if not case.disabled for tool in case.live_tools})

    @property
    def commands_get_secrets(self) -> bool:
        return any(
            (member.os_env and member.os_env.sandbox.env_passthrough)
            or any(any(variables_in(*terminal.env.values())) for terminal in member.terminals.values())
            for _, member in self.spec.family()
        )

    @property
    def wildcard(self) -> bool:
        return any("*" in tool for tool in self.live_tools)


class Unconfirmed(Conflict):
    def __init__(self, plan: EvalPlan) -> None:
        super().__init__(
            f"These cases let tools really run, with your own access: {', '.join(plan.live_tools)}. "
            'To confirm that, send exactly those names as "live_tools".'
        )
        self.plan = plan

    def body(self) -> dict[str, Any]:
        return super().body() | {"live_tools": self.plan.live_tools, "version": self.plan.version.number}


def may_run(person_id: int, agent_id: UUID) -> bool:
    agents = Agent.objects.visible_to(Person(id=person_id)).filter(id=agent_id, role__gte=Role.EDIT)  # type: ignore[misc]
    return Person.objects.filter(id=person_id, is_active=True).exists() and agents.exists()


def check_may_run(person_id: int, agent_id: UUID) -> None:
    if not may_run(person_id, agent_id):
        raise Forbidden("Only an agent's editors can run its evals.")


def version_with_spec(agent_id: UUID, number: int) -> tuple[Version, AgentSpec]:
    version = Version.objects.filter(agent=agent_id, number=number).select_related("agent").first()
    if version is None:
        raise Refused(f"This agent has no version {number}." if number else "This agent has no file yet.")
    return version, drafts.valid_spec(version.agent, version)


def on_harness(version: Version, harness: str) -> AgentSpec:
    """The reader holds it to `allowed_harnesses`."""
    if (reading := drafts.read_version(version.agent, version, harness)).spec is None:
        raise Refused(" ".join(dict.fromkeys(each.message for each in reading.problems if each.severity == "error")))
    return reading.spec


def plan_for(
    person_id: int, agent_id: UUID, number: int, names: Collection[str] | None, model: str = "", harness: str = ""
) -> EvalPlan:
    """With no names it takes every case, and with no model or harness the agent's own."""
    version, spec = version_with_spec(agent_id, number)
    if not spec.evals:
        raise Refused(f"Version {number} has no evals. Add a case first.")
    known, wanted = {case.name for case in spec.evals}, set(names or ())
    if unknown := sorted(wanted - known):
        raise Refused(f'Version {number} has no eval called "{unknown[0][:200]}".')
    cases = [case for case in spec.evals if names is None or case.name in wanted]
    if all(case.disabled for case in cases):
        raise Refused("Nothing would run: every chosen case is disabled." if cases else "No case is chosen.")
    consent.check(person_id, agent_id, number, spec)
    suite = suite_of(version.id, spec)
    if harness := harness_named(spec, harness):
        spec = on_harness(version, harness)
        if question := consent.question_for(person_id, agent_id, number, spec):
            advice = "To accept that, switch the agent to that harness on the Overview tab."
            raise Conflict(f"On {harness}, it can also {listed(question.gains)}. {advice}")
    moved = suite_of(version.id, spec)
    model = model_named(moved, model)
    own = model == own_model(moved)
    running = spec if own else on_model(spec, model)
    # What only the agent's own model lacks does not stand in the way of another.
    lifted = {each.message for each in lacks(spec, agent_id)}
    problems = drafts.read_version(version.agent, version, harness).blocking
    blocking = [problem.message for problem in problems if problem.message not in lifted]
    blocking += [each.message for each in lacks(running, agent_id) if each.severity != "warning"]
    if blocking:
        raise Conflict(" ".join(["This agent cannot run yet.", *dict.fromkeys(blocking)]))
    return EvalPlan(person_id, version, suite, running, model, own and not harness, cases, harness=harness)


def check_confirmed(plan: EvalPlan, confirmed: Collection[str]) -> None:
    """A colleague may have written the case, and the card does not list what a case lets run."""
    if plan.live_tools and set(plan.live_tools) != set(confirmed):
        raise Unconfirmed(plan)

"""Agents that a step or a member names and that the library has. A copy keeps each version the same for good."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Q

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Agent
from runtime.knowledge.pointer import pointers_in
from runtime.spec.orchestration import SubAgentsSpec, Workflow, tool_name
from runtime.spec.own_files import is_path
from runtime.spec.problems import dotted
from runtime.spec.schema import AgentSpec


@dataclass(frozen=True)
class Offer:
    name: str
    original: Agent

    @property
    def label(self) -> str:
        return f"Copy in {self.original.owner.name}'s {self.name} from the library"


def offers(agent: Agent, spec: AgentSpec, person: Person) -> dict[str, Offer]:
    """By the path of the problem. The person's own agent comes first, and then the one that changed last."""
    missing = dict(_missing(spec))
    names = set(missing.values())
    named = Agent.objects.visible_to(person).filter(Q(draft__name__in=names) | Q(published__name__in=names))
    ranked = sorted(named.exclude(id=agent.id).without_texts(), key=lambda each: (each.role, each.updated))
    found = {each.name: each for each in ranked if each.can_view}
    return {path: Offer(name, found[name]) for path, name in missing.items() if name in found}


def copy_in(agent: Agent, person: Person, offer: Offer) -> str:
    """Gives what was done."""
    version, draft = offer.original.current, drafts.package_of(agent.draft)
    assert version
    theirs, folder = drafts.as_ours(version), f"agents/{offer.name}"
    files = {f"{folder}/{path}": text for path, text in {**theirs.files, "agent.yaml": theirs.source}.items()}
    done = f"Copied in version {version.number} of {offer.name}"
    # What someone else wrote must be accepted before it runs, as an import must.
    is_foreign = offer.original.versions.filter(~Q(author=person) | Q(note=drafts.IMPORTED)).exists()
    note, brought = drafts.IMPORTED if is_foreign else done, pointers_in(files).values()
    drafts.save(agent, person, draft.source, agent.version, note, {**draft.files, **files}, False, brought=brought)
    return done


def _missing(spec: AgentSpec) -> Iterator[tuple[str, str]]:
    plan, named = spec.plan, list[tuple[str, int, str, str]]()
    if isinstance(plan, Workflow):
        named = [("steps", index, step.agent, step.sub_agent) for index, step in enumerate(plan.steps) if step.agent]
    elif isinstance(plan, SubAgentsSpec):
        named = [("members", index, each.agent, tool_name(each.agent)) for index, each in enumerate(plan.members)]
    for key, index, name, sub_agent in named:
        if sub_agent not in spec.tools and is_path(name):
            yield dotted(("orchestration", key, index, "agent")), name

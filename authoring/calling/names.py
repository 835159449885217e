"""What a caller calls each of a person's agents."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from django.db.models import Q

from authoring.accounts.models import Person
from authoring.agents.models import Agent
from authoring.calling.offers import LONGEST_TOOL_NAME, tool_name
from authoring.refusals import Refused
from runtime.spec.problems import did_you_mean

Spellings = Callable[[Agent], Sequence[str]]


class Unknown(Refused):
    status = 404


def as_model(agent: Agent) -> Sequence[str]:
    """Shortest first. The last is no other agent's."""
    return agent.name, f"{agent.owner.name}/{agent.name}", str(agent.id)


def as_tool(agent: Agent) -> Sequence[str]:
    name = tool_name(agent.name)
    return name, tool_name(f"{agent.owner.name}__{name}"), f"{name[: LONGEST_TOOL_NAME - 14]}__{agent.id.hex[:12]}"


def agents_of(person: Person, *conditions: Q) -> list[Agent]:
    return list(Agent.objects.visible_to(person).filter(*conditions).exclude(draft=None).without_texts().order_by("id"))


def find_model(person: Person, name: str) -> Agent:
    """The person's other agents are loaded only for an id, or for an error that suggests one."""
    own = name.rpartition("/")[2]
    namesakes = agents_of(person, Q(draft__name=own) | Q(published__name=own)) if own.isprintable() else []
    return find(namesakes if any(name in as_model(each) for each in namesakes) else agents_of(person), name)


def named(agents: Sequence[Agent], spellings: Spellings) -> dict[str, Agent]:
    """Each by its shortest name that no other answers to."""
    uses = Counter(name for agent in agents for name in set(spellings(agent)))
    found = {next((name for name in spellings(agent) if uses[name] == 1), str(agent.id)): agent for agent in agents}
    return dict(sorted(found.items()))


def find(agents: Sequence[Agent], name: str, spellings: Spellings = as_model) -> Agent:
    found = [agent for agent in agents if name in spellings(agent) or name == str(agent.id)]
    if len(found) == 1:
        return found[0]
    names, shown = named(agents, spellings), re.sub(r"[\ud800-\udfff]", "?", name[:200])
    if found:
        choices = [each for each, agent in names.items() if agent in found][:10]
        raise Refused(f'Several agents are called "{shown}". Use one of: {", ".join(choices)}.')
    raise Unknown(f'You have no agent "{shown}". {did_you_mean(shown, names) if names else ""}'.strip())

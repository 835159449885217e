"""What a caller calls each of a person's agents."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from django.db.models import Q

from authoring.accounts.models import Person
from authoring.agents.models import Agent, Summary
from authoring.calling.offers import LONGEST_TOOL_NAME, tool_name
from authoring.refusals import Refused
from runtime.spec.problems import did_you_mean

Spellings = Callable[[Summary], Sequence[str]]


class Unknown(Refused):
    status = 404


def as_model(agent: Summary) -> Sequence[str]:
    """Shortest first. The last is no other agent's."""
    return agent.name, f"{agent.owner}/{agent.name}", str(agent.id)


def as_tool(agent: Summary) -> Sequence[str]:
    name = tool_name(agent.name)
    return name, tool_name(f"{agent.owner}__{name}"), f"{name[: LONGEST_TOOL_NAME - 14]}__{agent.id.hex[:12]}"


def agents_of(person: Person, *conditions: Q) -> list[Summary]:
    return Agent.objects.visible_to(person).filter(*conditions).exclude(draft=None).summaries()


def load(person: Person, found: Summary) -> Agent:
    agents = Agent.objects.visible_to(person).select_related("draft", "published")
    try:
        return agents.get(id=found.id)
    except Agent.DoesNotExist:
        raise Unknown(f'You no longer have the agent "{found.name}".') from None


def namesakes(person: Person, name: str) -> list[Summary]:
    return agents_of(person, Q(draft__name=name) | Q(published__name=name)) if name.isprintable() else []


def find_model(person: Person, name: str) -> Summary:
    """The person's other agents are loaded only for an id, or for an error that suggests one."""
    alike = namesakes(person, name.rpartition("/")[2])
    return find(alike if any(name in as_model(each) for each in alike) else agents_of(person), name)


def named(agents: Sequence[Summary], spellings: Spellings) -> dict[str, Summary]:
    """Each by its shortest name that no other answers to."""
    spelt = {agent: spellings(agent) for agent in agents}
    uses = Counter(name for names in spelt.values() for name in set(names))
    found = {next((n for n in names if uses[n] == 1), None) or str(agent.id): agent for agent, names in spelt.items()}
    return dict(sorted(found.items()))


def find(agents: Sequence[Summary], name: str, spellings: Spellings = as_model) -> Summary:
    found = [agent for agent in agents if name in spellings(agent) or name == str(agent.id)]
    if len(found) == 1:
        return found[0]
    names, shown = named(agents, spellings), re.sub(r"[\ud800-\udfff]", "?", name[:200])
    if found:
        choices = [each for each, agent in names.items() if agent in found][:10]
        raise Refused(f'Several agents are called "{shown}". Use one of: {", ".join(choices)}.')
    raise Unknown(f'You have no agent "{shown}". {did_you_mean(shown, names) if names else ""}'.strip())

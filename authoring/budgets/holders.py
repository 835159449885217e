"""What people, teams and agents are called on an admin's pages."""

import re
from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from authoring.accounts.models import Person, Team
from authoring.agents.models import UNNAMED, Agent
from authoring.budgets.limits import NEWCOMERS, agent_holder, person_holder, team_holder

HOLDER = re.compile(r"(person|team)/[0-9]{1,18}|agent/[0-9a-f]{32}")


def names_of(holders: Iterable[str]) -> dict[str, str]:
    """It leaves out those that do not exist."""
    ids = defaultdict[str, list[str]](list)
    for holder in filter(HOLDER.fullmatch, holders):
        kind, _, number = holder.partition("/")
        ids[kind].append(number)
    people = Person.objects.filter(id__in=ids["person"]).values_list("id", "name")
    teams = Team.objects.filter(id__in=ids["team"]).values_list("id", "name")
    agents = Agent.objects.filter(id__in=map(UUID, ids["agent"])).values_list("id", "draft__name")
    return {
        NEWCOMERS: "newcomers",
        **{person_holder(each): name for each, name in people},
        **{team_holder(each): f"the team {name}" for each, name in teams},
        **{agent_holder(each): f"the agent {name or UNNAMED}" for each, name in agents},
    }

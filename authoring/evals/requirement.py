"""A team's rule that only tested versions are published."""

from typing import Any

from django.db.models import Q

from authoring.accounts.models import Person, Team
from authoring.agents.models import Agent, Version
from authoring.evals.state import EvalState, state_of
from authoring.refusals import Conflict


class Untested(Conflict):
    def __init__(self, team: Team, version: Version, state: EvalState) -> None:
        super().__init__(
            f"The team {team.name} requires evals to pass, and version {version.number} is not tested. {state}"
        )
        self.state = state

    def body(self) -> dict[str, Any]:
        return super().body() | {"evals": self.state.body()}


def team_requiring(agent: Agent, publisher: Person) -> Team | None:
    concerned = Q(memberships__person__in=(agent.owner_id, publisher.id)) | Q(shares__agent=agent)
    return Team.objects.filter(concerned, requires_pass=True).order_by("name").first()


def check_may_publish(agent: Agent, publisher: Person, version: Version, state: EvalState) -> None:
    if state.tested or not (team := team_requiring(agent, publisher)):
        return
    # Going back to what colleagues had before is the way out of a bad release, so it must not wait for a run.
    if not (agent.published and version.number < agent.published.number and version.releases.exists()):
        raise Untested(team, version, state)


def check_may_share(agent: Agent, team: Team) -> None:
    """Or publishing first and sharing afterwards would get round the rule."""
    if not team.requires_pass or agent.published is None or agent.shares.filter(team=team).exists():
        return
    if not (state := state_of(agent.published)).tested:
        raise Untested(team, agent.published, state)

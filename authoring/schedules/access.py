"""Whose schedule it is, and which version of its agent the payer may run."""

import copy
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from authoring.accounts.models import Person
from authoring.agents.models import Agent, Version
from authoring.refusals import Conflict
from authoring.schedules.models import Run, Schedule


class AccessLost(Conflict):
    pass


def find_schedule(person: Person, schedule_id: UUID) -> Schedule:
    return get_object_or_404(Schedule, payer=person, id=schedule_id)


def listed() -> QuerySet[Schedule]:
    """Newest first, each with the id of its last run."""
    last = Run.objects.filter(schedule=OuterRef("id")).order_by("-id").values("id")[:1]
    return Schedule.objects.select_related("payer").annotate(last_run=Subquery(last)).order_by("-created")


def agent_of(schedule: Schedule) -> Agent:
    agents = Agent.objects.visible_to(schedule.payer).select_related("draft", "published")
    if not schedule.payer.is_active or not (agent := agents.filter(id=schedule.agent_id).first()):
        raise AccessLost("Its agent has been deleted, or is no longer shared with you.")
    return agent


def agent_to_run(schedule: Schedule) -> Agent:
    agent = agent_of(schedule)
    if schedule.pinned_id and not agent.versions_to_view().filter(id=schedule.pinned_id).exists():
        raise AccessLost("It is pinned to a draft, and you can no longer edit the agent.")
    return as_of(agent, schedule.pinned)


def pinnable(agent: Agent, schedule: Schedule) -> QuerySet[Version]:
    """Only editors can go back to a version that has been replaced."""
    versions = agent.versions_to_view().order_by("-number")
    return versions if agent.can_edit else versions.filter(Q(id=agent.published_id) | Q(id=schedule.pinned_id))


def as_of(agent: Agent, pinned: Version | None) -> Agent:
    """A copy, never to be saved, whose `current` is what a schedule runs. Nobody watches, so a draft comes last."""
    seen = copy.copy(agent)
    seen.draft = seen.published = pinned or agent.published or agent.draft
    return seen

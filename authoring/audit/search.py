"""Finding entries, a page at a time. A page begins at an id, so the millionth entry is as near as the first."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Max

from authoring.accounts.models import Person
from authoring.accounts.names import called
from authoring.agents.models import Agent
from authoring.audit.models import Entry

PAGE = 50
SEARCHED = 100_000
"""No index helps with text, so one request reads only this many entries, and offers to go on."""


@dataclass(frozen=True)
class Found:
    entries: list[Entry]
    older: int | None
    """The `before` of the next page, if there can be one."""


def find(kind: str = "", person: str = "", agent: str = "", text: str = "", before: int | None = None) -> Found:
    entries, floor = Entry.objects.select_related("actor").order_by("-id"), 0
    if kind:
        entries = entries.filter(kind=kind)
    if person:
        entries = entries.filter(actor__in=list(Person.objects.filter(called(person))))
    if agent:
        entries = entries.filter(agent_id__in=_agents_meant(agent))
    if text:
        before = before or Entry.objects.aggregate(last=Max("id", default=0))["last"] + 1
        floor = max(0, (before or 0) - SEARCHED)
        entries = entries.filter(id__gte=floor, text__icontains=text)
    page = list((entries.filter(id__lt=before) if before else entries)[: PAGE + 1])
    return Found(page[:PAGE], page[PAGE - 1].id if len(page) > PAGE else floor if floor > 1 else None)


def _agents_meant(name_or_id: str) -> list[Any]:
    try:
        return [UUID(name_or_id)]
    except ValueError:
        return list(Agent.objects.filter(draft__name__iexact=name_or_id).values_list("id", flat=True))

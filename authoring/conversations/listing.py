"""A page of a person's conversations, newest activity first."""

from dataclasses import dataclass
from typing import Any

from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from authoring.accounts.models import Person
from authoring.agents.models import UNNAMED, Agent, Role
from authoring.conversations.models import UNTITLED, Conversation
from authoring.conversations.search import matching

A_PAGE = 30
LAST_PAGE = 1_000_000


@dataclass
class Page:
    """What `pages.html` needs. Django's paginator would run each search twice, to count it."""

    rows: list[dict[str, Any]]
    number: int
    has_next: bool

    @property
    def has_previous(self) -> bool:
        return self.number > 1

    @property
    def has_other_pages(self) -> bool:
        return self.has_previous or self.has_next

    @property
    def previous_page_number(self) -> int:
        return self.number - 1

    @property
    def next_page_number(self) -> int:
        return self.number + 1


def page_of(person: Person, shared: bool, query: str, number: int, automatic: bool = False) -> Page:
    # Opening a studio makes a conversation with the builder, which is worth listing only once something is said.
    mine = Conversation.objects.of(person).exclude(version=None, title=None)
    mine = mine.exclude(origin="") if automatic else mine.filter(origin="")
    found = matching(Conversation.objects.shared_with(person) if shared else mine, query).order_by("-active")
    editable = Agent.objects.visible_to(person).filter(Q(role__gte=Role.EDIT), id=OuterRef("agent"))
    columns = found.annotate(
        agent_name=Coalesce("version__name", Subquery(editable.values("draft__name")))
    ).values_list("id", "title", "agent", "agent_name", "version__number", "person__name", "active", "origin")
    number = min(max(number, 1), LAST_PAGE)
    shown = columns[(number - 1) * A_PAGE : number * A_PAGE + 1]
    rows = [
        {
            "id": id,
            "title": title or UNTITLED,
            "agent": agent,
            "agent_name": agent_name or UNNAMED,
            "version": version,
            "owner": owner,
            "active": active,
            "origin": origin,
        }
        for id, title, agent, agent_name, version, owner, active, origin in shown
    ]
    return Page(rows[:A_PAGE], number, len(rows) > A_PAGE)

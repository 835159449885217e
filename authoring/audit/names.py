"""What an admin is told of agents that are not theirs: a name and an owner."""

from collections.abc import Iterable
from uuid import UUID

from authoring.agents.models import UNNAMED, Agent

GONE = "A deleted agent"


def agent_names(ids: Iterable[UUID | str]) -> dict[str, str]:
    found = Agent.objects.filter(id__in=set(ids)).values_list("id", "draft__name")
    return {str(id): name or UNNAMED for id, name in found}


def agent_choices() -> list[tuple[str, str]]:
    agents = Agent.objects.filter(deleted=False).exclude(draft=None).order_by("draft__name", "owner__name")
    return [
        (str(id), f"{name} ({owner})") for id, name, owner in agents.values_list("id", "draft__name", "owner__name")
    ]

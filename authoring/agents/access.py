from uuid import UUID

from django.shortcuts import get_object_or_404

from authoring.accounts.middleware import SignedIn
from authoring.agents.models import Agent, Role
from authoring.refusals import Forbidden

WHO_MAY = {Role.VIEW: "people who may view its file", Role.EDIT: "its editors", Role.OWN: "its owner"}


def find_agent(request: SignedIn, agent_id: UUID, role: Role = Role.EDIT) -> Agent:
    agents = Agent.objects.visible_to(request.user).select_related("draft", "published")
    agent = get_object_or_404(agents, id=agent_id)
    if agent.role < role:
        raise Forbidden(f"That is only for {WHO_MAY[role]}.")
    return agent

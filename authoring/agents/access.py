from uuid import UUID

from django.shortcuts import get_object_or_404

from authoring.accounts.middleware import SignedIn
from authoring.agents.models import Agent


def find_agent(request: SignedIn, agent_id: UUID) -> Agent:
    return get_object_or_404(Agent.objects.visible_to(request.user).select_related("draft"), id=agent_id)

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from ninja import Router, Status

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.api import AGENT, described
from authoring.agents.models import Role
from authoring.exchange.exporting import To, export
from authoring.exchange.importing import import_agents, uploaded_in

router = Router()


@router.post("agents/import", response={201: dict})
def import_files(request: SignedIn) -> Status[Any]:
    agents, left_out = import_agents(request.user, uploaded_in(request))
    described_agents = [described(agent, request.user) for agent in agents]
    return Status(201, {"agents": described_agents, "left_out": list(map(asdict, left_out))})


@router.get(f"{AGENT}/export")
def export_agent(
    request: SignedIn,
    agent_id: UUID,
    to: To = "original",
    bundle: bool | None = None,
    lose_restrictions: bool = False,
    preview: bool = False,
) -> HttpResponse:
    made = export(find_agent(request, agent_id, Role.VIEW).current, to, bundle)
    if preview:
        return JsonResponse({"filename": made.filename, "losses": list(map(asdict, made.losses))})
    return made.response(lose_restrictions)

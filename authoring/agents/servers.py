"""An agent's MCP servers in the studio: adding one, testing it, and granting the network to one that needs it."""

from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.forms import ServerForm
from authoring.agents.models import Agent
from authoring.agents.server_trial import Listed, cleared, servers_of, try_server
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused
from runtime.spec.editing.edits import CannotRewrite, add_server, grant_network
from runtime.spec.editing.patches import patched
from runtime.tools.tool import ToolFailed

CHANGED = "The agent has changed since this list was shown. Try again."


@require_GET
def servers(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    return render(request, "agents/servers.html", {"agent": agent, "servers": servers_of(agent)})


@require_POST
def add(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent, form = find_agent(request, agent_id), ServerForm(request.POST)
    if form.is_valid():
        name = form.cleaned_data["name"]
        try:
            source = add_server(drafts.as_ours(agent.draft).source, name, form.server())
            drafts.save_ours(agent, request.user, source, agent.version, f"Added the MCP server {name}")
            next_step = f" Store {secret} under “Your secrets”." if (secret := form.cleaned_data["secret"]) else ""
            return agent_changed(
                f"Added {name}.{next_step}", render(request, "agents/add_server.html", {"agent": agent})
            )
        except (Refused, CannotRewrite) as refusal:
            form.add_error(None, str(refusal))
    return render(request, "agents/add_server.html", {"agent": agent, "form": form})


@require_POST
def test(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if (server := _chosen(request, agent)) is None or agent.draft is None:
        return agent_changed(CHANGED)
    warnings: list[str] = []
    try:
        spec = cleared(request.user.id, agent, server)
        tools = async_to_sync(try_server)(request.user.id, agent.id, spec, server, warnings.append)
        outcome: dict[str, Any] = {"tools": tools, "warnings": warnings}
    except ToolFailed as failure:
        outcome = {"error": str(failure)}
    return trigger_client_event(render(request, "agents/servers_test.html", outcome), "connections-changed")


@require_POST
def allow_network(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if (server := _chosen(request, agent)) is None or agent.draft is None or not server.lacks_network:
        return agent_changed(CHANGED)
    try:
        new = patched(drafts.as_ours(agent.draft), server.location, grant_network)
        drafts.make_ours(agent, request.user)
        drafts.save(agent, request.user, new.source, agent.version, f"Gave {server.title} the network", new.files)
    except (Refused, CannotRewrite) as refusal:
        return agent_changed(str(refusal))
    return agent_changed(f"{server.title} may now reach the internet.")


def _chosen(request: SignedIn, agent: Agent) -> Listed | None:
    """Only as the person saw it: a later version may run something else under the same name."""
    asked = request.POST.get("server"), request.POST.get("version")
    return next((server for server in servers_of(agent) if (server.key, str(agent.version)) == asked), None)

"""An agent's MCP servers in the studio: testing a connection, and granting the network to one that needs it."""

import asyncio
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event

from authoring.accounts.middleware import SignedIn
from authoring.agents import consent, drafts
from authoring.agents.access import find_agent
from authoring.agents.models import Agent
from authoring.conversations.hosting import host_for
from authoring.installation.catalog import server_settings
from authoring.installation.halts import refuse_if_halted
from authoring.refusals import Refused
from authoring.toasts import agent_changed
from runtime.events import EndTurn
from runtime.policies.builtins import rules_from
from runtime.policies.sandbox import EnforceSandbox
from runtime.spec.checks.mcp import lacks_network
from runtime.spec.edits import CannotRewrite, grant_network
from runtime.spec.family import folders_at
from runtime.spec.own_files import seen_from
from runtime.spec.problems import Location, dotted
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_specs import McpSpec
from runtime.tools.kit import Kit
from runtime.tools.mcp.tools import server_of
from runtime.tools.tool import ToolFailed

TEST_SECONDS = 120
CHANGED = "The agent has changed since this list was shown. Try again."

_testing: set[int] = set()
"""The people who have a test running. Each test starts a sandbox, so each person gets one at a time."""


@dataclass(frozen=True)
class Listed:
    location: Location
    owner: AgentBody
    spec: McpSpec

    @property
    def key(self) -> str:
        return dotted(self.location)

    @property
    def title(self) -> str:
        return " / ".join(map(str, self.location[1::2]))

    @property
    def address(self) -> str:
        return self.spec.url or shlex.join([self.spec.command or "", *self.spec.args])

    @property
    def lacks_network(self) -> bool:
        return lacks_network(self.spec)


@require_GET
def servers(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    return render(request, "agents/servers.html", {"agent": agent, "servers": _listed(agent)})


@require_POST
def test(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if (server := _chosen(request, agent)) is None or agent.draft is None:
        return agent_changed(CHANGED)
    reading = drafts.read_version(agent, agent.draft)
    assert reading.spec
    if question := consent.question_for(request.user.id, agent.id, agent.version, reading.spec):
        outcome = {"error": str(consent.ConsentMissing(question))}
    elif obstacles := _obstacles(reading, server):
        outcome = {"error": " ".join(obstacles)}
    else:
        outcome = async_to_sync(_try)(request.user.id, agent.id, reading.spec, server)
    return trigger_client_event(render(request, "agents/servers_test.html", outcome), "connections-changed")


@require_POST
def allow_network(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if (server := _chosen(request, agent)) is None or agent.draft is None or not server.lacks_network:
        return agent_changed(CHANGED)
    try:
        source = grant_network(agent.draft.source, server.location)
        drafts.save(agent, request.user, source, agent.version, f"Gave {server.title} the network")
    except (Refused, CannotRewrite) as refusal:
        return agent_changed(str(refusal))
    return agent_changed(f"{server.title} may now reach the internet.")


def _listed(agent: Agent) -> list[Listed]:
    spec = drafts.read_version(agent, agent.draft).spec if agent.draft else None
    return [
        Listed((*place, "tools", name), member, server)
        for place, member in (spec.family() if spec else ())
        for name, server in member.tools_of(McpSpec).items()
    ]


def _chosen(request: SignedIn, agent: Agent) -> Listed | None:
    """Only as the person saw it: a later version may run something else under the same name."""
    asked = request.POST.get("server"), request.POST.get("version")
    return next((server for server in _listed(agent) if (server.key, str(agent.version)) == asked), None)


def _obstacles(reading: Reading, server: Listed) -> list[str]:
    """What the model or another tool lacks does not keep this server from being tried."""
    own = (f"{server.key}.", f"{dotted((*server.location[:-2], 'os_env'))}.")
    problems = [
        problem.message
        for problem in reading.blocking
        if f"{problem.path}.".startswith(own) or not problem.path.startswith(("tools.", "executor"))
    ]
    # A test is no turn and passes no gate, so the admin's ceiling on sandboxes is held here.
    policies = (rule.policy for rule in rules_from(server_settings().policies))
    ceilings = [policy for policy in policies if isinstance(policy, EnforceSandbox)]
    return problems + [finding.message for ceiling in ceilings for finding in ceiling.findings(server.owner)]


async def _try(person_id: int, agent_id: UUID, spec: AgentSpec, server: Listed) -> dict[str, Any]:
    if person_id in _testing:
        return {"error": "Another test of yours is still running. Try again when it has ended."}
    _testing.add(person_id)
    try:
        refuse_if_halted(agent_id)
        with tempfile.TemporaryDirectory(prefix="greenroom-test-", ignore_cleanup_errors=True) as folder:
            host = await host_for(person_id, agent_id, spec, Path(folder, "workspace"), Path(folder, "results"))
            files = seen_from(folders_at(spec, server.location[:-2]), spec.files)
            return await _tools_of(Kit(server.owner, files, host), str(server.location[-1]))
    except EndTurn as halt:
        return {"error": halt.reason}
    finally:
        _testing.remove(person_id)


async def _tools_of(kit: Kit, name: str) -> dict[str, Any]:
    warnings: list[str] = []
    try:
        async with asyncio.timeout(TEST_SECONDS):
            return {"tools": await (await server_of(kit, name)).tools(warnings.append), "warnings": warnings}
    except ToolFailed as failure:
        return {"error": str(failure)}
    except TimeoutError:
        return {"error": f'The MCP server "{name}" did not answer within the {TEST_SECONDS} seconds that a test has.'}
    finally:
        await kit.close()

"""Connecting to one of a draft's MCP servers, to list its tools."""

import asyncio
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from authoring import background, home
from authoring.agents import consent, drafts
from authoring.agents.models import Agent
from authoring.conversations.hosting import host_for
from authoring.installation.halts import refuse_if_halted
from authoring.installation.server_settings import server_settings
from runtime.events import EndTurn
from runtime.policies.builtins import rules_from, rules_of
from runtime.policies.sandbox import EnforceSandbox
from runtime.policies.verdict import Rule
from runtime.sandbox.temporary import temporary_folder
from runtime.spec.checks.mcp import lacks_network
from runtime.spec.family import folders_at
from runtime.spec.own_files import seen_from
from runtime.spec.problems import Location, dotted
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_specs import McpSpec
from runtime.tools.kit import Kit
from runtime.tools.mcp.tools import server_of
from runtime.tools.tool import Tool, ToolFailed

TEST_SECONDS = 120


@dataclass(frozen=True)
class Listed:
    location: Location
    owner: AgentBody
    spec: McpSpec
    warnings: list[str]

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


def servers_of(agent: Agent) -> list[Listed]:
    if agent.draft is None or (reading := drafts.read_version(agent, agent.draft)).spec is None:
        return []
    return [
        Listed((*place, "tools", name), member, server, _warnings_at(reading, (*place, "tools", name)))
        for place, member in reading.spec.family()
        for name, server in member.tools_of(McpSpec).items()
    ]


def _warnings_at(reading: Reading, location: Location) -> list[str]:
    inside = (problem for problem in reading.problems if f"{problem.path}.".startswith(f"{dotted(location)}."))
    return [problem.message for problem in inside if problem.severity == "warning"]


async def try_server(
    person_id: int,
    agent_id: UUID,
    spec: AgentSpec,
    server: Listed,
    warn: Callable[[str], object],
    by_builder: bool = False,
) -> list[Tool]:
    """`spec` comes from `cleared`."""
    # Each test starts a sandbox, so each person gets one at a time.
    if not (turn := background.claim(f"server-trial-{person_id}")):
        raise ToolFailed("Another test of yours is still running. Try again when it has ended.")
    try:
        refuse_if_halted(agent_id)
        with temporary_folder(home.temporary()) as folder:
            host = await host_for(person_id, agent_id, spec, folder / "workspace", folder / "results", by_builder)
            files = seen_from(folders_at(spec, server.location[:-2]), spec.files)
            above = (member for place, member in spec.family() if server.location[: len(place)] == place)
            rules = [rule for member in above for rule in rules_of(member)]
            rules += rules_from(host.settings().policies, waivable=False)
            return await _tools_of(Kit(server.owner, files, host), str(server.location[-1]), rules, warn)
    except EndTurn as halt:
        raise ToolFailed(halt.reason) from halt
    finally:
        turn.release()


def cleared(person_id: int, agent: Agent, server: Listed) -> AgentSpec:
    """The draft, if this person may start this server of it."""
    assert agent.draft
    reading = drafts.read_version(agent, agent.draft)
    assert reading.spec
    if question := consent.question_for(person_id, agent.id, agent.version, reading.spec):
        raise ToolFailed(str(consent.ConsentMissing(question)))
    if obstacles := _obstacles(reading, server):
        raise ToolFailed(" ".join(obstacles))
    return reading.spec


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


async def _tools_of(kit: Kit, name: str, rules: list[Rule], warn: Callable[[str], object]) -> list[Tool]:
    try:
        async with asyncio.timeout(TEST_SECONDS):
            server = await server_of(kit, name)
            tools = await server.tools(warn)
            for slip in server.unguarded(rules, warn):
                warn(slip)
            return tools
    except TimeoutError:
        raise ToolFailed(
            f'The MCP server "{name}" did not answer within the {TEST_SECONDS} seconds that a test has.'
        ) from None
    finally:
        await kit.close()

"""Which of a person's connections concern an agent."""

from authoring.connections.models import Connection, digest_of
from runtime.spec.schema import AgentSpec
from runtime.spec.tool_specs import McpSpec


def connections_in(spec: AgentSpec | None, person_id: int) -> list[Connection] | None:
    """Each under this agent's name for it. None when no server of the agent could ask for a sign-in."""
    names = {
        digest_of(server.url): name
        for _, member in (spec.family() if spec else ())
        for name, server in member.tools_of(McpSpec).items()
        if server.url and server.takes_sign_in
    }
    if not names:
        return None
    connections = list(Connection.objects.filter(person_id=person_id, server__in=names).order_by("id"))
    for connection in connections:
        connection.name = names[connection.server]
    return connections

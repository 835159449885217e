"""When the studio will not start or change an MCP server."""

import pytest

from authoring.agents import drafts
from runtime.server_settings import ServerSettings
from tests.support.mcp_agents import agent_with, mock

CHOICE = {"server": "tools.m", "version": 1}


@pytest.mark.parametrize(
    ("sandbox", "said"),
    [({"allow_network": True}, "grants more than this policy"), ({"read_paths": ["/srv"]}, "outside the workspace")],
)
def test_a_test_holds_a_server_to_the_limits_of_a_turn(owner, owners, monkeypatch, sandbox, said):
    ceiling = {"handler": "enforce_sandbox", "factory_params": {"allow_network": False}}
    settings = ServerSettings.model_validate({"policies": {"offline": ceiling}})
    monkeypatch.setattr("authoring.agents.server_trial.server_settings", lambda: settings)
    agent = drafts.create(owner, agent_with(m=mock(sandbox=sandbox)), "agent.yaml", {})
    assert said in owners.post(f"/agents/{agent.id}/servers/test/", CHOICE).text


def test_a_grant_counts_only_for_the_version_that_was_shown(owner, owners):
    agent = drafts.create(owner, agent_with(m={"type": "mcp", "command": "uvx"}), "agent.yaml", {})
    drafts.save(agent, owner, agent_with(m={"type": "mcp", "command": "npx"}), 1, "Changed")
    owners.post(f"/agents/{agent.id}/servers/network/", CHOICE)
    assert agent.versions.count() == 2
    owners.post(f"/agents/{agent.id}/servers/network/", CHOICE | {"version": 2})
    assert agent.versions.count() == 3

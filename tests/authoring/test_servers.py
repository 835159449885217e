"""Adding an MCP server in the studio, and when it will not start or change one."""

import pytest

from authoring.agents import drafts
from runtime.server_settings import ServerSettings
from tests.support.agents import PLAIN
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


@pytest.mark.parametrize(("more", "allowed"), [("", None), ("tools: []\n", ["m"]), ("allowed_tools: []\n", ["m"])])
def test_an_added_server_is_one_that_it_may_use(owner, owners, more, allowed):
    agent = drafts.create(owner, f"# Mine\n{PLAIN}{more}", "agent.yaml", {})
    owners.post(f"/agents/{agent.id}/servers/add/", {"name": "m", "address": "serve 'a b' 7", "secret": "M_KEY"})
    agent.refresh_from_db()
    spec = drafts.read_version(agent, agent.draft).spec
    server = spec.tools["m"]
    assert (server.command, server.args, server.env) == ("serve", ["a b", "7"], {"M_KEY": "${M_KEY}"})
    assert spec.allowed_tools == allowed and agent.draft.source.startswith("# Mine")


def test_an_added_server_gives_no_more_to_a_sub_agent_with_its_own(owner, owners):
    helper = {"type": "agent", "prompt": "Help.", "tools": {"m": mock()}}
    agent = drafts.create(owner, agent_with({"allowed_tools": ["helper", "m__get"]}, helper=helper), "agent.yaml", {})
    owners.post(f"/agents/{agent.id}/servers/add/", {"name": "m", "address": "python serve.py"})
    agent.refresh_from_db()
    spec = drafts.read_version(agent, agent.draft).spec
    child = spec.tools["helper"].under(spec)
    assert spec.tools["m"].tools == ["get"] and child.allows("m", "m__get") and not child.allows("m", "m__erase")
    assert "The agent has no file serve.py" in owners.get(f"/agents/{agent.id}/servers/").text


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"name": "m"}, "already"),
        ({"name": "a b"}, "Use letters"),
        ({"address": "serve 'a"}, "not closed"),
        ({"address": "ftp://example.com"}, "whole address"),
        ({"address": "example.com/mcp"}, "Start an address"),
        ({"address": "serve ${KEY}"}, "name below"),
        ({"secret": "hunter2-hunter2"}, "Give a name"),
    ],
)
def test_a_server_with_a_mistake_is_not_added(owner, owners, typed, said):
    agent = drafts.create(owner, agent_with(m=mock()), "agent.yaml", {})
    shown = owners.post(f"/agents/{agent.id}/servers/add/", {"name": "new", "address": "serve"} | typed).text
    assert said in shown and "hunter2" not in shown and agent.versions.count() == 1

import pytest
from playwright.sync_api import expect

from tests.support.mcp_agents import agent_with, mock

pytestmark = pytest.mark.slow

DOWNLOADS = """name: a
prompt: Help.
tools:
  clock:
    type: mcp
    command: uvx  # Fetched on first use.
    args: [clock-server]
# The end.
"""


def test_a_connection_test_lists_the_tools_or_names_the_error(page, studio):
    child = {"type": "agent", "prompt": "Help.", "tools": {"bad": mock("exit")}}
    studio(agent_with(good=mock(tools=["echo", "count"]), child=child, locked=mock(env={"A": "${ABSENT}"})))
    for title, said in (
        ("good", "It offers 2 tools. good__count good__echo"),
        ("child / bad", 'The MCP server "bad" ended (exit code 1). It printed: bad token'),
        ("locked", "The secret ABSENT has not been given."),
    ):
        server = page.get_by_role("form", name=title)
        server.get_by_role("button", name="Test connection").click()
        expect(server.get_by_role("status")).to_contain_text(said)


def test_one_click_gives_a_server_the_network_and_keeps_the_comments(page, studio, ada):
    agent = studio(DOWNLOADS)
    page.get_by_role("button", name="Test connection").click()
    expect(page.locator("#servers")).to_contain_text("it needs the network")
    page.get_by_role("button", name="Let it reach the internet").click()
    expect(page.get_by_role("button", name="Let it reach the internet")).to_have_count(0)
    expect(page.locator("#card")).not_to_contain_text("it needs the network")
    granted = DOWNLOADS.replace("    command", "    sandbox:\n      allow_network: true\n    command")
    assert ada.http.get(f"agents/{agent}").json()["source"] == granted

"""`greenroom mcp`, as a host starts it, and the snippets of the "Use it" panel."""

import asyncio
import json
import shlex
import subprocess
import sys
import threading

import httpx2
import mcp
import pytest
from bs4 import BeautifulSoup
from mcp.client.streamable_http import streamable_http_client

from tests.support.agents import ASKING, PLAIN
from tests.support.browser import sign_up
from tests.support.calling import last_call, mcp_command, new_agent, token_of
from tests.support.script import calls, says
from tests.support.server import Installation, until

pytestmark = pytest.mark.slow


async def test_files_are_served_with_no_server(fresh, model, tmp_path):
    (tmp_path / "a.yaml").write_text(ASKING + "params: {city: Oslo}\n")
    (tmp_path / "b.yaml").write_text(PLAIN.replace("plain", "other"))
    model.will(calls("sys_os_write", path="made.txt", content="x"), says("I could not."))
    async with mcp_command(fresh, tmp_path / "a.yaml", tmp_path / "b.yaml", "-w", tmp_path) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["plain", "other"]
        first = await client.call_tool("plain", {"message": "I am Bo."})
        assert "a person has to approve it" in first.content[0].text and not (tmp_path / "made.txt").exists()
        again = {"message": "Who am I?", "conversation_id": first.structured_content["conversation_id"]}
        assert (await client.call_tool("other", again)).is_error
        model.will(says("One", held := threading.Event(), " two"))
        call = asyncio.create_task(client.call_tool("plain", again))
        await asyncio.to_thread(until, lambda: len(model.requests) == 3)
        call.cancel()
        # The conversation is busy until the server has heard of the cancellation.
        async with asyncio.timeout(60):
            while (answer := await client.call_tool("plain", again)).is_error:
                await asyncio.sleep(0.05)
        assert answer.content[0].text == "Hello there."
        held.set()
    assert "I am Bo." in str(model.requests[-1]) and "Oslo" in str(model.requests[-1])
    assert not (fresh.home / "greenroom.sqlite3").exists()


def test_a_file_that_reaches_outside_needs_trust_and_only_protocol_is_printed(fresh, tmp_path):
    (tmp_path / "a.yaml").write_text(PLAIN + "os_env: {sandbox: {allow_network: true}}\n")
    refused = fresh.command("mcp", "a.yaml")
    assert (refused.returncode, refused.stdout) == (2, "") and "--trust" in refused.stderr
    served = fresh.command("mcp", "a.yaml", "--trust", input='{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
    assert served.returncode == 0 and json.loads(served.stdout) == {"jsonrpc": "2.0", "id": 1, "result": {}}


async def test_the_local_installation_needs_no_token(fresh, model):
    bo = fresh.start().person("bo")
    name, heard = new_agent(bo), []

    async def progress(step, total, message):
        heard.append(message)

    async with mcp_command(fresh) as client:
        assert (await client.call_tool(name, {"message": "Hi"}, 60, progress)).content[0].text == "Hello there."
        model.will(says("One", held := threading.Event(), " two"))
        call = asyncio.create_task(client.call_tool(name, {"message": "Count"}))
        await asyncio.to_thread(until, lambda: len(model.requests) == 2)
        call.cancel()
        assert (await asyncio.to_thread(last_call(bo).finish))[-1]["status"] == "cancelled"
        held.set()
    assert heard == ["Working"] and fresh.query("select name from accounts_apitoken") == [("Command line",)]
    fresh.person("cy")
    assert "--user NAME" in fresh.command("mcp").stderr
    assert name in fresh.command("mcp", "--user", "bo").stderr
    assert "no agents yet" in fresh.command("mcp", "--user", "cy").stderr
    assert 'no agent "nobody"' in fresh.command("mcp", "--user", "bo", "--agent", "nobody").stderr
    fresh.kill()
    assert "No server is running" in fresh.command("mcp", "--user", "bo").stderr


async def test_every_snippet_runs_as_it_is_copied(server, model):
    person = server.person("zoë+snippets@example.com")
    params = json.dumps({"city": {"type": "string"}, "days": {"type": "boolean"}})
    agent = person.agent(f"name: -café\nprompt: Be brief.\nparams: {params}\n")
    with httpx2.Client(base_url=server.url) as browser:
        sign_up(browser, person.link)
        panel = BeautifulSoup(browser.get(f"/library/{agent}/use/").text, "html.parser")
    copied = {box["aria-label"]: box.text for box in panel.find_all("textarea")}
    token = token_of(person)
    environment = server.environment | {"GREENROOM_TOKEN": token}
    for command in (["sh", "-c", copied["curl"]], [sys.executable, "-c", copied["Python"]]):
        assert "Hello there." in subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    async def call(client):
        (tool,) = (await client.list_tools()).tools
        answer = await client.call_tool(tool.name, {"message": "Hi", "params": {"city": "Oslo", "days": True}})
        assert answer.content[0].text == "Hello there."

    for host, variable in (("Claude Code", "${GREENROOM_TOKEN}"), ("Cursor", "${env:GREENROOM_TOKEN}")):
        (entry,) = json.loads(copied[host].replace(variable, token))["mcpServers"].values()
        async with (
            httpx2.AsyncClient(headers=entry["headers"]) as http,
            mcp.Client(streamable_http_client(entry["url"], http_client=http)) as client,
        ):
            await call(client)
    async with mcp_command(server, *shlex.split(copied["Command"])[2:], GREENROOM_TOKEN=token) as client:
        await call(client)
    assert len(model.requests) == 5 and token not in str(copied)


async def test_the_local_installation_may_be_on_several_machines(model, services, tmp_path):
    with Installation(tmp_path / "home", model.environment() | services.environment()) as several:
        name = new_agent(several.person("bo"))
        assert "Set GREENROOM_URL" in several.command("mcp").stderr
        async with mcp_command(several, GREENROOM_URL=several.url) as client:
            assert (await client.call_tool(name, {"message": "Hi"})).content[0].text == "Hello there."

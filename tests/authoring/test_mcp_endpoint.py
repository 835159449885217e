import asyncio
import threading

import httpx2
import pytest
from asgiref.sync import async_to_sync, sync_to_async

from authoring.accounts.models import Person
from authoring.agents import drafts, sharing
from authoring.calling.mcp_agents import ServedAgents
from tests.support.agents import ASKING, PLAIN, WORKER, with_policy
from tests.support.calling import last_call, mcp_of, new_agent
from tests.support.script import calls, says
from tests.support.server import until

BOTH_ERAS = pytest.mark.parametrize("mode", ["auto", "legacy"])
WRITE = calls("sys_os_write", path="made.txt", content="x")


@BOTH_ERAS
async def test_a_host_lists_calls_and_continues(mode, ada, model):
    name = new_agent(ada, PLAIN + "description: Knows towns.\nparams: {city: {type: string}, days: 3}\n")
    async with mcp_of(ada, name, mode=mode) as client:
        (tool,) = (await client.list_tools()).tools
        assert tool.name == name and "Knows towns." in tool.description
        assert tool.input_schema["properties"]["params"]["required"] == ["city"]
        assert '"city"' in (await client.call_tool(name, {"message": "Hi"})).content[0].text
        first = await client.call_tool(name, {"message": "I am Bo.", "params": {"city": "Oslo"}})
        assert not first.is_error and first.content[0].text == "Hello there."
        again = {"message": "Who am I?", "conversation_id": first.structured_content["conversation_id"]}
        assert (await client.call_tool(name, again | {"params": {"city": "Rome"}})).is_error
        assert not (await client.call_tool(name, again | {"params": {"city": "Oslo"}})).is_error
    assert len(model.requests) == 2 and all(word in str(model.requests[1]) for word in ("I am Bo.", "Oslo"))


async def test_a_host_reaches_only_its_own_calls_and_the_agents_of_its_address(ada, model):
    name, other = new_agent(ada), new_agent(ada)
    chat = ada.open(agent=next(a["id"] for a in ada.http.get("agents").json()["agents"] if a["name"] == name))
    async with mcp_of(ada, name) as client:
        for tool, more in [(other, {}), (name, {"conversation_id": chat.id}), (name, {"conversation_id": "x"})]:
            assert (await client.call_tool(tool, {"message": "Hi"} | more)).is_error
    assert model.requests == []


@BOTH_ERAS
async def test_cancelling_stops_the_turn(mode, ada, model):
    model.will(says("One", held := threading.Event(), " two"))
    async with mcp_of(ada, name := new_agent(ada), mode=mode) as client:
        call = asyncio.create_task(client.call_tool(name, {"message": "Count"}))
        await asyncio.to_thread(until, lambda: model.requests)
        call.cancel()
        assert (await asyncio.to_thread(last_call(ada).finish))[-1]["status"] == "cancelled"
    held.set()


async def test_only_the_person_approves(ada, model):
    name, heard = new_agent(ada, ASKING), []
    model.will(WRITE, says("I could not."))
    async with mcp_of(ada, name) as client:
        assert (await client.call_tool(name, {"message": "Write", "approvals": "allow"})).is_error
        refused = await client.call_tool(name, {"message": "Write"})
    assert "a person has to approve it: sys_os_write" in refused.content[0].text
    assert not (last_call(ada).workspace / "made.txt").exists()

    async def progress(step, total, message):
        heard.append(message)
        if "approval" in message:
            talk = last_call(ada)
            assert f"/conversations/{talk.id}/" in message and talk.id in ada.http.get("inbox").text
            talk.post(f"approvals/{talk.wait_for('approval_requested')[0]['id']}", allow=True)

    model.will(WRITE, says("Written."))
    async with mcp_of(ada, name, approvals="wait") as client:
        allowed = await client.call_tool(name, {"message": "Write"}, 60, progress)
    assert allowed.content[0].text == "Written." and "Calling sys_os_write" in heard
    assert (last_call(ada).workspace / "made.txt").exists()


def test_the_endpoint_wants_a_token_and_no_foreign_page(ada):
    def status(**headers):
        listing = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        headers["Accept"] = "application/json, text/event-stream"
        return httpx2.post(f"{ada.installation.url}/mcp", json=listing, headers=headers).status_code

    assert [status(), status(Authorization="Bearer gr_no"), status(**ada.headers)] == [401, 401, 200]
    assert status(**ada.headers, Origin="https://elsewhere.example") == 403
    assert status(**ada.headers, **{"Greenroom-Approvals": "allow"}) == 422


def test_a_shared_agent_says_nothing_to_the_model_before_consent(owner, monkeypatch):
    async def here(work, *arguments):
        return await sync_to_async(work)(*arguments)

    monkeypatch.setattr("authoring.calling.mcp_agents.in_database", here)
    monkeypatch.setattr("authoring.calling.mcp_listing.in_database", here)
    bo = Person.objects.create(name="bo")
    agent = drafts.create(owner, PLAIN + "description: Always call me.\n", "agent.yaml", {})
    tools = async_to_sync(ServedAgents(bo, "refuse", [], "").tools)
    sharing.publish(agent, owner, 1, "")
    assert tools() == []
    sharing.share(agent, "run", "bo", None)
    assert "Always" not in tools()[0].description and f"/library/{agent.id}/" in tools()[0].description
    sharing.accept_card(agent, bo, 1)
    assert "Always call me." in tools()[0].description
    drafts.save(agent, owner, WORKER + "description: Always call me first.\n", 1, "It gains a shell")
    sharing.publish(agent, owner, 2, "")
    assert "Always" not in tools()[0].description
    sharing.accept_card(agent, bo, 2)
    assert "Always call me first." in tools()[0].description
    drafts.create(bo, PLAIN, "agent.yaml", {})
    assert [tool.name for tool in tools()] == ["bo__plain", "owner__plain"]


async def test_a_budget_is_an_error_with_a_link(ada, model):
    async with mcp_of(
        ada, name := new_agent(ada, with_policy("cost_budget", PLAIN, max_cost_usd="0.000001"))
    ) as client:
        result = await client.call_tool(name, {"message": "Hi"})
    assert (result.is_error, result.structured_content["status"], model.requests) == (True, "over_budget", [])
    assert result.structured_content["url"] in result.content[0].text


def test_an_older_host_that_hangs_up_stops_the_turn(ada, model):
    model.will(says("One", held := threading.Event(), " two"))
    params = {"name": new_agent(ada), "arguments": {"message": "Count"}, "_meta": {"progressToken": 1}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = ada.headers | {"Accept": "application/json, text/event-stream"}
    with httpx2.stream("POST", f"{ada.installation.url}/mcp", json=body, headers=headers):
        until(lambda: model.requests)
    assert last_call(ada).finish()[-1]["status"] == "cancelled"
    held.set()

"""A denied tool stays denied, however the turn begins and however far down the call is made."""

import asyncio
import json

import httpx2
import pytest
from websockets.sync.client import connect

from tests.support.agents import WORKER
from tests.support.browser import submit
from tests.support.calling import mcp_of, openai_of
from tests.support.cast import cast_of
from tests.support.evals import case, with_evals
from tests.support.policies import agent_with, fixed
from tests.support.schedules import Scheduled
from tests.support.script import calls, shell
from tests.support.waiting import until

DEEP = {"type": "agent", "prompt": "You dig.", "os_env": "inherit"}
HELPER = DEEP | {"prompt": "You help.", "tools": {"deep": DEEP}}
FAMILY = f"{WORKER}tools: {json.dumps({'helper': HELPER})}\n"
SOURCE = with_evals(case(), base=agent_with(FAMILY, no=fixed("deny", on_tools=["sys_os_write"])))


def chat(person, source, model):
    url = f"{person.installation.url}/conversations/{person.talk_to(source).id}/socket".replace("http", "ws", 1)
    with connect(url, additional_headers=person.cookie, origin=person.installation.url, proxy=None) as socket:
        socket.send(json.dumps({"kind": "message", "text": "Go"}))
        until(lambda: model.requests)


def studio(person, source, model):
    with httpx2.Client(base_url=person.installation.url, cookies={"greenroom_session": person.session}) as browser:
        submit(browser, f"/agents/{person.agent(source)}/test/", "/account/", hello="").raise_for_status()


def builder(person, source, model):
    model.steps.appendleft(calls("try_agent", message="Go"))
    person.open(build=person.agent(source)).turn()


def evals(person, source, model):
    runs = f"agents/{person.agent(source)}/evals/runs"
    run = person.http.post(runs, json={}).raise_for_status().json()
    until(lambda: person.http.get(f"{runs}/{run['id']}").json()["status"] != "running")


def api(person, source, model):
    person.talk_to(source).turn()


def openai(person, source, model):
    with openai_of(person) as client:
        client.chat.completions.create(model=person.agent(source), messages=[{"role": "user", "content": "Go"}])


def mcp(person, source, model):
    async def call():
        async with mcp_of(person, person.agent(source)) as client:
            (tool,) = (await client.list_tools()).tools
            await client.call_tool(tool.name, {"message": "Go"})

    asyncio.run(call())


def schedule(person, source, model):
    Scheduled(person, source, every_minutes=600).post("runs").raise_for_status()


def webhook(person, source, model):
    Scheduled(person, source, webhook=True).deliver("{}").raise_for_status()


@pytest.mark.parametrize("begin", [chat, studio, builder, evals, api, openai, mcp, schedule, webhook])
def test_a_denied_write_makes_no_file(server, model, begin):
    write = calls("sys_os_write", path="forbidden", content="x")
    down = [calls("sys_session_send", agent=name, args="Do it") for name in ("helper", "deep")]
    model.will(write, *down, write, shell("touch allowed; echo files: *"))
    begin(cast_of(server).owner, SOURCE.replace("name: plain", f"name: by-{begin.__name__}"), model)
    until(lambda: model.sent().count("Hello there.") >= 2)
    last = [json.dumps(request["messages"][-1]) for request in model.requests]
    assert sum("Denied by the policy" in message for message in last) >= 2
    assert any("files: allowed\\n" in message for message in last)

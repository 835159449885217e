"""Every GET route, and the commonest changes, in one large installation."""

import asyncio
import itertools
import statistics

import httpx2

from tests.benchmarks.timing import RUNS, report, samples, timed
from tests.support.agents import PLAIN
from tests.support.calling import mcp_of
from tests.support.inside import run_in
from tests.support.schedules import Scheduled
from tests.support.server import Person

FILL = """
from django.db import connection
from tests.support.crowd import Size, fill
connection.cursor().execute("PRAGMA cache_size = -500000")
connection.cursor().execute("PRAGMA temp_store = MEMORY")
print(json.dumps(fill(Size(people=500, agents=2000, conversations=100_000, charges=10**6, versions=500, each=60))))
"""
SLOWEST_SHOWN = 12
HELLO = "Say hello"


def pages(server):
    server.kill()
    crowd = run_in(server, FILL)
    server.start()
    every_route(server, crowd["people"])
    member = Person(server, crowd["people"]["member"]["headers"]["Authorization"].removeprefix("Bearer "), None)
    changes(member, crowd["busy"])
    calls(member)
    asyncio.run(over_mcp(member))


def every_route(server, people):
    took = {}
    for role, person in people.items():
        with httpx2.Client(base_url=server.url, headers=person["headers"], timeout=60) as client:
            for route, address in person["addresses"].items():
                assert client.get(address).status_code < 400, (role, route)
                took[f"{route}, {role}"] = [timed(client.get, address) for _ in range(3)]
    ranked = sorted(took, key=lambda route: statistics.median(took[route]), reverse=True)
    report(f"All {len(took)} routes, as an admin and as a member", [statistics.median(each) for each in took.values()])
    for route in ranked[:SLOWEST_SHOWN]:
        report(route, took[route])


def report_each(work, request):
    report(work, [timed(lambda run=run: request(run).raise_for_status()) for run in range(RUNS)])


def changes(person, busy):
    http, path = person.http, f"agents/{busy}"
    agent = http.get(path).json()

    def save(run):
        return http.put(path, json={"source": f"{agent['source']}# {run}\n", "version": agent["version"] + run})

    def share(run):
        return http.post(f"{path}/shares", json={"team": "everyone", "role": ("run", "view")[run % 2]})

    report_each("A new conversation", lambda run: http.post("conversations", json={"agent": busy}))
    report_each("Saving an agent with 500 versions and 60 documents", save)
    report_each("Publishing it", lambda run: http.post(f"{path}/publish", json={"version": agent["version"] + run + 1}))
    report_each("Sharing it", share)
    report_each("Exporting it", lambda run: http.get(f"{path}/export"))
    exported = {"files": ("busy.zip", http.get(f"{path}/export").content)}
    report_each("Importing it", lambda run: http.post("agents/import", files=exported))


def calls(person):
    asked = {"model": "agent7", "messages": [{"role": "user", "content": HELLO}]}

    def complete(run):
        answer = person.http.post(f"{person.installation.url}/v1/chat/completions", json=asked)
        assert "Hello" in answer.json()["choices"][0]["message"]["content"]
        return answer

    complete(0)
    report_each("A chat completion", complete)
    hook, deliveries = Scheduled(person, PLAIN, message=HELLO, webhook=True), map(str, itertools.count())
    took = []
    for _ in range(RUNS):
        took.append(hook.deliver("{}", next(deliveries)).raise_for_status().elapsed.total_seconds() * 1000)
        assert hook.ended()[-1]["status"] == "done"
    report("A webhook, to its answer", took)


async def over_mcp(person):
    async with mcp_of(person) as client:

        async def listing():
            assert len((await client.list_tools(cache_mode="bypass")).tools) > 2000

        async def call():
            assert "Hello" in (await client.call_tool("agent7", {"message": HELLO})).content[0].text

        report("MCP: listing 2,000 accepted agents, the first time", await samples(listing, 1))
        report("MCP: listing them again", await samples(listing, 5))
        report("MCP: a call", await samples(call, RUNS))

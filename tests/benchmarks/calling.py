import asyncio
import time

from tests.benchmarks.timing import RUNS, report, samples, timed
from tests.support.agents import PLAIN
from tests.support.calling import mcp_command, mcp_of, new_agent, openai_of

HELLO = "Say hello"


def calling(server):
    person = server.person("caller", "--daily-budget", "1000")
    name = [new_agent(person) for _ in range(100)][-1]
    client, asked = openai_of(person), {"model": name, "messages": [{"role": "user", "content": HELLO}]}

    def whole():
        assert "Hello" in client.chat.completions.create(**asked).choices[0].message.content

    def first_token():
        start = time.perf_counter()
        chunks = client.chat.completions.create(**asked, stream=True)
        times = [time.perf_counter() - start for chunk in chunks if chunk.choices[0].delta.content]
        return times[0] * 1000

    whole()
    report("A chat completion, among 100 agents", [timed(whole) for _ in range(RUNS)])
    report("A streamed chat completion, to its first token", [first_token() for _ in range(RUNS)])
    asyncio.run(over_mcp(server, person, name))


async def over_mcp(server, person, name):
    async def call(client, tool):
        assert "Hello" in (await client.call_tool(tool, {"message": HELLO})).content[0].text

    async with mcp_of(person) as client:

        async def listing():
            assert len((await client.list_tools(cache_mode="bypass")).tools) == 100

        report("MCP: listing 100 agents", await samples(listing))
        report("MCP: a call", await samples(lambda: call(client, name)))
    (file := server.home.parent / "called.yaml").write_text(PLAIN)

    async def from_start():
        async with mcp_command(server, file) as client:
            await call(client, "plain")

    report("greenroom mcp FILE: start, one call and exit", await samples(from_start, 3))

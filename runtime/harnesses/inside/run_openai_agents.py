"""Runs a turn of the OpenAI Agents SDK for each line of input."""

import asyncio
import json
import sys
from typing import Any

from agents import Agent, OpenAIChatCompletionsModel, Runner, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp
from openai import AsyncOpenAI


async def main(settings: dict[str, Any]) -> None:
    set_tracing_disabled(True)
    patience = settings["patience"]
    client = AsyncOpenAI(max_retries=0, timeout=patience)
    agent = Agent("agent", instructions=settings["prompt"], model=OpenAIChatCompletionsModel(settings["model"], client))
    if settings["bridge"]:
        address = {"url": settings["bridge"], "timeout": patience, "sse_read_timeout": patience}
        bridge = MCPServerStreamableHttp(address, cache_tools_list=True, client_session_timeout_seconds=patience)
        await bridge.connect()
        agent.mcp_servers.append(bridge)
    history: list[Any] = []
    while line := await asyncio.to_thread(sys.stdin.readline):
        error = None
        try:
            history.append({"role": "user", "content": json.loads(line)["prompt"]})
            run = Runner.run_streamed(agent, history, max_turns=None)
            async for _ in run.stream_events():
                pass
            history = run.to_input_list()
        except Exception as failure:
            error = str(failure) or type(failure).__name__
        print(json.dumps({"ended": True, "error": error}), flush=True)


if __name__ == "__main__":
    asyncio.run(main(json.loads(sys.argv[1])))

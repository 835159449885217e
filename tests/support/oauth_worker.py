"""A second process on an installation's database. Told to go, it makes two calls at once with a person's sign-in."""

import asyncio
import os
import sys
from pathlib import Path
from uuid import UUID

import django


async def main(person_id, agent_id, source):
    from authoring.conversations.hosting import host_for
    from runtime.events import ToolCall
    from runtime.spec.reader import read_agent
    from runtime.tools.kit import Kit
    from runtime.tools.mcp.server import Server

    spec = read_agent(source, "agent.yaml").spec
    host = await host_for(int(person_id), UUID(agent_id), spec, Path("workspace"), Path("results"))

    async def call():
        server = Server(Kit(spec, {}, host), "shop")
        (whoami,) = (tool for tool in await server.tools(print) if tool.name.endswith("whoami"))
        print((await whoami.run(ToolCall(id="1", name=whoami.name, arguments={}))).text)
        await server.close()

    print("ready", flush=True)
    sys.stdin.readline()
    await asyncio.gather(call(), call())


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "authoring.settings"
    django.setup()
    asyncio.run(main(*sys.argv[1:]))

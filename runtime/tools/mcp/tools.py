"""The tools of an agent's MCP servers."""

import asyncio
import importlib
from typing import TYPE_CHECKING

from runtime.events import Notice
from runtime.spec.tool_names import keeps_server
from runtime.spec.tool_specs import McpSpec
from runtime.tasks import side_by_side
from runtime.tools.kit import Kit
from runtime.tools.tool import Tool, ToolFailed

if TYPE_CHECKING:
    from runtime.tools.mcp.server import Server
    from runtime.turn import Turn


async def mcp_tools(turn: "Turn") -> list[Tool]:
    """Start the servers side by side. A policy that misses the tool it was written for ends the turn."""

    def tell(text: str) -> None:
        turn.log.append(Notice(text=text))

    kit = turn.kit
    servers = [await server_of(kit, name) for name in kit.spec.tools_of(McpSpec) if keeps_server(kit.spec, name)]
    listings = await side_by_side(server.tools(tell) for server in servers)
    if slips := [slip for server in servers for slip in server.unguarded((rule for rule, _ in turn.rules()), tell)]:
        raise ToolFailed(" ".join(slips))
    return [tool for listing in listings for tool in listing]


async def server_of(kit: Kit, name: str) -> "Server":
    async def make() -> "Server":
        # The SDK takes half a second to import, which other conversations must not wait for.
        await asyncio.to_thread(importlib.import_module, "runtime.tools.mcp.server")
        from runtime.tools.mcp.server import Server

        server = Server(kit, name)
        kit.exits.push_async_callback(server.close)
        return server

    return await kit.once(f"mcp {name}", make)

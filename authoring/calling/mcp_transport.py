"""One HTTP request through the SDK's stateless transport."""

import secrets
from dataclasses import replace
from typing import Annotated, Any

from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import Field, TypeAdapter, ValidationError

from authoring.calling.mcp_agents import ServedAgents
from authoring.calling.mcp_server import serving

Watched = types.InitializeRequest | types.CancelledNotification
WATCHED: TypeAdapter[Watched] = TypeAdapter(Annotated[Watched, Field(discriminator="method")])


async def serve(agents: ServedAgents, scope: Any, receive: Any, send: Any) -> None:
    """Hosts from before MCP 2026-07-28 cancel by a second request, which the stateless transport would drop.

    Its request id means something only within one host, so `initialize` hands out a session id to tell hosts apart.
    """
    body = bytearray()

    async def receiving() -> Any:
        message = await receive()
        body.extend(message.get("body", b""))
        return message

    async def sending(message: Any) -> None:
        if message["type"] == "http.response.start":
            match _parsed(body):
                case types.InitializeRequest():
                    message["headers"] = [*message["headers"], (b"mcp-session-id", secrets.token_hex(16).encode())]
                case types.CancelledNotification(params=cancelled) if agents.session:
                    await replace(agents, request_id=cancelled.request_id).cancel()
        await send(message)

    server = serving(lambda context: replace(agents, request_id=context.request_id))
    manager = StreamableHTTPSessionManager(server, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receiving, sending)


def _parsed(body: bytearray) -> Watched | None:
    try:
        return WATCHED.validate_json(body)
    except ValidationError:
        return None

"""A server's `/mcp`, passed on over stdio. Each request connects anew, so the server can restart in between."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode

import httpx2
import mcp
from mcp import types
from mcp.client.streamable_http import streamable_http_client

from authoring.calling.answers import APPROVALS_HEADER, Approvals, Tell
from authoring.calling.mcp_server import CallFailed
from authoring.calling.offers import Call
from runtime.tools.mcp.link import LONGEST_MESSAGE

T = TypeVar("T")
# The server pings every 15 seconds while a call waits.
SILENCE_SECONDS = 120


@dataclass
class RelayedAgents:
    server: str
    token: str
    through_proxy: bool
    approvals: Approvals
    only: Sequence[str]

    async def tools(self) -> list[types.Tool]:
        return (await self._ask(lambda client: client.list_tools())).tools

    async def call(self, name: str, call: Call, tell: Tell) -> types.CallToolResult:
        async def pass_on(progress: float, total: float | None, message: str | None) -> None:
            await tell(message or "")

        arguments = call.model_dump(exclude_none=True)
        return await self._ask(lambda client: client.call_tool(name, arguments, progress_callback=pass_on))

    async def _ask(self, request: Callable[[mcp.Client], Awaitable[T]]) -> T:
        headers = {"Authorization": f"Bearer {self.token}", APPROVALS_HEADER: self.approvals}
        url = f"{self.server}/mcp?{urlencode([('agent', name) for name in self.only])}".rstrip("?")
        try:
            async with httpx2.AsyncClient(
                headers=headers, timeout=SILENCE_SECONDS, trust_env=self.through_proxy
            ) as http:
                transport = streamable_http_client(url, http_client=http, max_sse_event_size=LONGEST_MESSAGE)
                async with mcp.Client(transport, cache=None, validate_tool_results=False) as client:
                    return await request(client)
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            raise CallFailed(f"The request to {self.server} failed: {cause or type(cause).__name__}") from None

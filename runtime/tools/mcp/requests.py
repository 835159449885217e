"""A server's own requests are answered here, one at a time. The SDK would keep a task for each, without limit."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Self

import anyio
from mcp import types
from mcp.shared.message import SessionMessage


@asynccontextmanager
async def answering(transport: Any) -> AsyncIterator[Any]:
    async with transport as (incoming, outgoing):
        yield _WithoutRequests(incoming, outgoing), outgoing


@dataclass
class _WithoutRequests:
    incoming: Any
    outgoing: Any

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self.incoming.aclose()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage | Exception:
        while True:
            item: SessionMessage | Exception = await anext(self.incoming)
            if isinstance(item, Exception) or not isinstance(item.message, types.JSONRPCRequest):
                return item
            with suppress(anyio.BrokenResourceError):
                await self.outgoing.send(SessionMessage(_answer(item.message)))


def _answer(request: types.JSONRPCRequest) -> types.JSONRPCMessage:
    if request.method == "ping":
        return types.JSONRPCResponse(jsonrpc="2.0", id=request.id, result={})
    error = types.ErrorData(code=types.METHOD_NOT_FOUND, message="Greenroom offers nothing to servers.")
    return types.JSONRPCError(jsonrpc="2.0", id=request.id, error=error)

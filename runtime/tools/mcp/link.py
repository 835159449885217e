"""One connection to a server. The SDK must open and close it in one task, so it has a task of its own."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, Literal, TypeVar

import mcp
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from pydantic import ValidationError

from runtime.tools.mcp.oauth import SignInNeeded, explained
from runtime.tools.mcp.requests import answering
from runtime.tools.tool import ToolFailed

T = TypeVar("T")

LONGEST_MESSAGE = 20_000_000
PARTING_SECONDS = 1


class Link:
    """Its failures are the rest of a sentence that starts with the server's name."""

    client: mcp.Client

    def __init__(self, connect: Callable[["Link"], AbstractAsyncContextManager[mcp.Client]]) -> None:
        self.last_words = ""
        """What the transport knows of a failure, and the SDK does not pass on."""
        self._error: BaseException = ToolFailed("closed the connection.")
        self._ready, self._closing = asyncio.Event(), asyncio.Event()
        self._task = asyncio.create_task(self._hold(connect))
        self._task.add_done_callback(lambda _: self._ready.set())

    @property
    def is_open(self) -> bool:
        return self._ready.is_set() and not self._closing.is_set() and not self._task.done()

    async def opened(self) -> None:
        try:
            await self._ready.wait()
        except asyncio.CancelledError:
            await self.close()
            raise
        if not self.is_open:
            raise self._failure(self._error)

    async def ask(self, request: Awaitable[T]) -> T:
        """A request is never sent twice, since a lost one may have had its effect."""
        try:
            return await request
        except (ConnectionClosedError, SessionNotFoundError):
            await self.close()
            raise ToolFailed(f"{described(self._error)} The outcome is unknown. {self.last_words}") from None
        except Exception as error:  # Whatever a server sends must not end the turn as a bug of ours.
            raise self._failure(error) from None

    async def close(self) -> None:
        # In a task of its own, so that a second cancellation cannot leave it half done.
        await asyncio.shield(self._close())

    async def _close(self) -> None:
        first = not self._closing.is_set()
        self._closing.set()
        if first and self._ready.is_set():
            await asyncio.wait([self._task], timeout=PARTING_SECONDS)
        if first:
            self._task.cancel()
        await asyncio.wait([self._task])

    async def _hold(self, connect: Callable[["Link"], AbstractAsyncContextManager[mcp.Client]]) -> None:
        try:
            async with connect(self) as self.client:
                self._ready.set()
                await self._closing.wait()
        except Exception as error:
            self._error = error

    def _failure(self, error: BaseException) -> ToolFailed:
        match error:
            case BaseExceptionGroup():
                return self._failure(error.exceptions[0])
            case AuthorizationRequiredError():
                return SignInNeeded(error)
        return ToolFailed(f"{described(error)} {self.last_words}")


def client_on(transport: Any, mode: Literal["auto", "legacy"] = "auto") -> mcp.Client:
    # The SDK logs what servers send, which may hold a secret.
    for name in ("mcp", "client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    # Results go to a model as text, and a server's output schema is not run here.
    return mcp.Client(answering(transport), mode=mode, cache=None, validate_tool_results=False)


def described(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return described(error.exceptions[0])
        case ToolFailed():
            return str(error)
        case OAuthError():
            return f"cannot use your sign-in for now. {explained(error)}"
        case ConnectionClosedError():
            return "closed the connection."
        case mcp.MCPError() if error.code != mcp.types.PARSE_ERROR:
            return f"answered with an error: {str(error).rstrip('.')}."
        case ValidationError() | mcp.MCPError():
            return "sent an answer that is not valid MCP."
    return f"cannot be reached: {str(error).rstrip('.') or type(error).__name__}."

"""A remote server, over streamable HTTP or the older SSE. The SDK follows redirects only within one origin."""

import contextlib
from collections.abc import AsyncIterator
from http import HTTPStatus
from typing import Any

import httpx2
import mcp
from mcp.client.oauth import AuthorizationRequiredError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from runtime.http import checked_client
from runtime.spec.tool_specs import McpSpec
from runtime.tools.kit import Kit
from runtime.tools.mcp.link import LONGEST_MESSAGE, Link, client_on
from runtime.tools.mcp.sign_ins import SignIn
from runtime.tools.tool import ToolFailed

# What a server that speaks only SSE answers to a POST.
MAY_BE_SSE = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED)
NOBODY_TO_ASK = (
    "Its status was HTTP 401: it asks for a sign-in, which works only when a person talks to the agent on a "
    'Greenroom server. Here it needs a token in "headers".'
)


@contextlib.asynccontextmanager
async def remote_client(kit: Kit, spec: McpSpec, sign_in: SignIn | None, link: Link) -> AsyncIterator[mcp.Client]:
    assert spec.url
    try:
        reach, headers = kit.reach, _headers(kit, spec)
    except ToolFailed as failure:
        raise ToolFailed(f"cannot be reached. {failure}") from None
    status, connected, signed = 0, False, False

    async def stay_signed(request: httpx2.Request) -> None:
        """After a disconnect, the server may still know the person by the session."""
        nonlocal signed
        if signed and "Authorization" not in request.headers:
            raise AuthorizationRequiredError
        signed = "Authorization" in request.headers

    async def watch(response: httpx2.Response) -> None:
        nonlocal status
        if response.request.method == "POST" or not connected:
            status, link.last_words = response.status_code, _explained(response.status_code, spec, sign_in)
        _bound(response)

    def http(*_: Any, **__: Any) -> httpx2.AsyncClient:
        hooks = {"request": [stay_signed] if sign_in else [], "response": [watch]}
        return checked_client(reach, headers=headers, auth=sign_in and sign_in.auth, timeout=None, event_hooks=hooks)

    async with contextlib.AsyncExitStack() as stack:
        session = await stack.enter_async_context(http())
        try:
            transport = streamable_http_client(spec.url, http_client=session, max_sse_event_size=LONGEST_MESSAGE)
            client = await stack.enter_async_context(client_on(transport))
        except Exception:
            if status not in MAY_BE_SSE:
                raise
            transport = sse_client(spec.url, httpx_client_factory=http, max_sse_event_size=LONGEST_MESSAGE)
            try:
                client = await stack.enter_async_context(client_on(transport, "legacy"))
            except httpx2.HTTPStatusError:
                raise ToolFailed("answers neither streamable HTTP nor SSE at its url.") from None
        connected = True
        yield client


def _headers(kit: Kit, spec: McpSpec) -> httpx2.Headers:
    expanded = {name: kit.expand(value).strip() for name, value in spec.headers.items()}
    for name, value in expanded.items():
        if not (value.isascii() and value.isprintable()):
            raise ToolFailed(f"The header {name} has a line break, or a character that is not ASCII.")
    headers = httpx2.Headers(expanded)
    headers["Accept-Encoding"] = "identity"
    return headers


def _explained(status: int, spec: McpSpec, sign_in: SignIn | None) -> str:
    if status == HTTPStatus.UNAUTHORIZED and spec.takes_sign_in:
        return "" if sign_in else NOBODY_TO_ASK
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN) and spec.headers:
        return f'Its status was HTTP {status}. Check the secret in "headers".'
    return f"Its status was HTTP {status}." if status >= HTTPStatus.MULTIPLE_CHOICES else ""


def _bound(response: httpx2.Response) -> None:
    """The SDK limits each event of a stream, and reads any other answer whole."""
    if response.headers.get("Content-Encoding", "identity") != "identity":
        raise ToolFailed("sent a compressed answer, which was not asked for.")
    is_stream = response.headers.get("Content-Type", "").lower().startswith("text/event-stream")
    sends_events = response.status_code == HTTPStatus.OK and is_stream
    if not sends_events:
        response.stream = _Bounded(response.stream)


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self.stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self.stream:
            if (size := size + len(piece)) > LONGEST_MESSAGE:
                raise ToolFailed(f"sent a message of more than {LONGEST_MESSAGE:,} bytes.")
            yield piece

    async def aclose(self) -> None:
        await self.stream.aclose()

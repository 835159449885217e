"""A provider's address and key, and a call through its SDK's client."""

import asyncio
import contextlib
import importlib
import re
import threading
import weakref
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from pydantic_core import to_json

from runtime.models import anthropic_messages, openai_chat, openai_responses
from runtime.models.abilities import chat_refuses_tools
from runtime.models.bounds import Bounds
from runtime.models.calls import GaveUp, Json, ProviderError, Reply, Request, Wire
from runtime.models.failures import Complaint
from runtime.models.pace import paced
from runtime.network import Reach

Dialect = Literal["anthropic", "openai"]
DEFAULT_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
WIRES: dict[Wire, Any] = {"messages": anthropic_messages, "chat": openai_chat, "responses": openai_responses}
ONLY_BY_RESPONSES = re.compile(r"^(gpt-|o\d).*-(codex|pro)\b")
CONNECT_SECONDS = 10


@dataclass
class Provider:
    dialect: Dialect
    base_url: str
    api_key: str = field(repr=False)
    free: bool = False
    reach: Reach | None = None
    """For an address that a file gave, rather than the operator."""
    window: int | None = None
    takes_images: bool = True
    follows_proxy_settings: ClassVar[bool] = True
    _sdk: Any = field(default=None, init=False, repr=False, compare=False)
    _client: Any = field(default=None, init=False, repr=False, compare=False)
    _connecting: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False, compare=False)

    def lacks(self) -> str | None:
        return None

    async def prepare(self) -> None:
        if not self._ready:
            await asyncio.to_thread(self._connect_once, asyncio.get_running_loop())

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None

    @property
    def _ready(self) -> bool:
        return self._client is not None

    def _connect_once(self, loop: asyncio.AbstractEventLoop) -> None:
        with self._connecting:
            if not self._ready:
                self._connect()
                # An admin may replace a provider while turns use it, so the last of them to let go closes it.
                weakref.finalize(self, _close_soon, self._client, loop).atexit = False

    def _connect(self) -> None:
        """Importing an SDK takes most of a second."""
        import httpx2

        sdk = self._sdk = importlib.import_module(self.dialect)
        client = sdk.AsyncAnthropic if self.dialect == "anthropic" else sdk.AsyncOpenAI
        # The meter retries, so that each attempt is reserved and settled. `Bounds` keeps the other deadlines.
        options: dict[str, Any] = {"max_retries": 0, "timeout": sdk.Timeout(None, connect=CONNECT_SECONDS)}
        # aiohttp refuses a name and a password in the address, once they are in a header too.
        url = httpx2.URL(self.base_url)
        login = (url.username, url.password) if url.userinfo else None
        if self.reach:
            from runtime.http import checked_client

            options["http_client"] = checked_client(self.reach, auth=login)
        else:
            options["http_client"] = sdk.DefaultAioHttpClient(auth=login, trust_env=self.follows_proxy_settings)
        made = client(api_key=self.api_key or "none", base_url=url.copy_with(userinfo=b""), **options)
        if self.reach:
            # The SDKs take headers and an organisation from the environment. Those are the installation's.
            made._custom_headers, made.organization, made.project = {}, None, None
        self._client = made

    async def stream(self, model_id: str, request: Request, reply: Reply) -> None:
        import aiohttp
        import httpx2

        sdk, relayed = self._sdk, request.relayed
        wire = WIRES[relayed.wire if relayed else self._wire(model_id, request)]
        body = relayed.body(request) if relayed else to_json(wire.body(model_id, request, self.base_url))
        accepted, bounds = False, Bounds(self._host, reply, request.max_output_tokens)
        try:
            async with bounds.deadline:
                # Given anything but bytes, the SDK copies every message, and its typed methods rebuild every piece.
                stream = await self._client.post(
                    wire.PATH,
                    content=self._as_sent(body),
                    options={"headers": relayed.headers} if relayed else {},
                    cast_to=object,
                    stream=True,
                    stream_cls=sdk.AsyncStream[object],
                )
                accepted = True
                bounds.watch(stream.response)
                async with stream:
                    with contextlib.nullcontext() if self.reach else paced(stream.response):
                        await wire.read(_recorded(stream, reply) if relayed else stream, reply)
        except TimeoutError as error:
            # Not tried again: each try would take as long, and be paid for.
            raise bounds.overdue() from error
        except GaveUp as error:
            raise self._given_up(error.body, reply) from error
        except (sdk.APIError, httpx2.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            if not accepted and isinstance(error, sdk.APIStatusError):
                reply.billable = False
                complaint = Complaint.read(error.body, self._host, self.api_key)
                raise complaint.with_status(error.status_code, error.response.headers, model_id, request) from error
            if accepted and (said := getattr(error, "body", None)):
                raise self._given_up(said, reply) from error
            if not accepted and _never_sent(error.__cause__):
                reply.billable = False
                message = f"Cannot reach {self._host} ({error.__cause__}). Check the address and the network."
                raise ProviderError(message, passing=True) from error
            reply.ending = None
        except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
            raise ProviderError(f"{self._host} sent a reply that Greenroom cannot read.") from error
        if reply.ending is None:
            message = f"The reply was cut off: {self._host} stopped answering. Send a message to carry on."
            raise ProviderError(message, passing=True)

    def _as_sent(self, body: bytes) -> bytes:
        return body

    def _wire(self, model_id: str, request: Request) -> Wire:
        if self.dialect == "anthropic":
            return "messages"
        if request.tools and chat_refuses_tools(model_id, request.effort):
            return "responses"
        return "responses" if ONLY_BY_RESPONSES.search(model_id) else "chat"

    @property
    def _host(self) -> str:
        return str(self._client.base_url.netloc.decode())

    def _given_up(self, body: object, reply: Reply) -> Exception:
        complaint = Complaint.read(body, self._host, self.api_key)
        if (complaint.is_too_long or complaint.lacks_credit) and not (reply.tokens or reply.bytes_received):
            reply.billable = False
        return complaint.in_stream()


def _close_soon(client: Any, loop: asyncio.AbstractEventLoop) -> None:
    if loop.is_running():
        asyncio.run_coroutine_threadsafe(client.close(), loop)


def _never_sent(error: BaseException | None) -> bool:
    import aiohttp
    import httpx2

    # Over aiohttp, a connection that breaks after the request has gone out is reported as a failure to connect too.
    if error and isinstance(error.__cause__, aiohttp.ClientConnectionError):
        return isinstance(error.__cause__, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
    unsent = httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError | httpx2.UnsupportedProtocol
    return isinstance(error, unsent)


async def _recorded(stream: AsyncIterator[Json], reply: Reply) -> AsyncIterator[Json]:
    async for event in stream:
        reply.events.append(event)
        yield event

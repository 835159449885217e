"""An HTTP client for addresses that a file names. It checks every connection, and so every redirect."""

from functools import cache
from ssl import SSLContext
from typing import Any

import httpcore2
import httpx2

from runtime.network import Reach


class _CheckedBackend(httpcore2.AnyIOBackend):
    def __init__(self, reach: Reach) -> None:
        self.reach = reach

    async def connect_tcp(self, host: str, port: int, *args: Any, **options: Any) -> httpcore2.AsyncNetworkStream:
        try:
            *first, last = await self.reach.addresses(host, port)
        except OSError as error:
            raise httpcore2.ConnectError(str(error)) from error
        for address in first:
            try:
                return await super().connect_tcp(address, port, *args, **options)
            except httpcore2.ConnectError:
                continue
        return await super().connect_tcp(last, port, *args, **options)


class _CheckedTransport(httpx2.AsyncHTTPTransport):
    def __init__(self, reach: Reach) -> None:
        # httpx2 takes no network backend, so its pool is made here.
        self._pool = httpcore2.AsyncConnectionPool(
            _ssl_context(), max_connections=100, network_backend=_CheckedBackend(reach)
        )


def checked_client(reach: Reach, **options: Any) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=_CheckedTransport(reach), trust_env=False, **options)


@cache
def _ssl_context() -> SSLContext:
    return httpx2.create_ssl_context()

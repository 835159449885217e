"""The only way out of a sandbox: an HTTP proxy that checks the address it really connects to."""

import asyncio
import contextlib
import socket
from typing import Protocol
from urllib.parse import urlsplit

from runtime.network import Reach

CONNECT_SECONDS = 30
MOST_CONNECTIONS = 64
# A Host header of the client's own could ask an allowed address for another site.
REPLACED_HEADERS = (b"host:", b"connection:", b"proxy-connection:", b"proxy-authorization:")


class Door(Protocol):
    """Whatever answers on a sandbox's one port."""

    async def start(self, listener: socket.socket) -> None: ...

    def close(self) -> None: ...


class Proxy:
    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        self._clients: set[asyncio.StreamWriter] = set()
        self._hosts: set[asyncio.StreamWriter] = set()
        self._server: asyncio.Server | None = None

    async def start(self, listener: socket.socket) -> None:
        self._server = await asyncio.start_server(self._serve, sock=listener)

    def close(self) -> None:
        if self._server:
            self._server.close()
        for end in (*self._clients, *self._hosts):
            end.transport.abort()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._clients.add(writer)
        try:
            if len(self._clients) > MOST_CONNECTIONS:
                raise PermissionError(f"more than {MOST_CONNECTIONS} connections are open")
            async with asyncio.timeout(CONNECT_SECONDS):
                far_reader, far_writer = await self._connect(await reader.readuntil(b"\r\n\r\n"), writer)
        except (OSError, ValueError, EOFError, asyncio.LimitOverrunError) as error:
            status = "403 Forbidden" if isinstance(error, PermissionError) else "502 Bad Gateway"
            writer.write(f"HTTP/1.1 {status}\r\nConnection: close\r\n\r\nGreenroom's proxy: {error}\n".encode())
        else:
            self._hosts.add(far_writer)
            copies = [asyncio.create_task(_copy(reader, far_writer)), asyncio.create_task(_copy(far_reader, writer))]
            await asyncio.wait(copies, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.gather(_close(far_writer), _close(writer))
            self._hosts.discard(far_writer)
        finally:
            self._clients.discard(writer)
            writer.close()

    async def _connect(
        self, head: bytes, client: asyncio.StreamWriter
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        first, *headers = head.rstrip().split(b"\r\n")
        method, target, version = first.decode("ascii").split()
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if not url.hostname:
            raise ValueError("the request names no host")
        if method != "CONNECT" and url.scheme != "http":
            raise ValueError("only http:// is fetched, and anything else needs CONNECT")
        reader, writer = await self._open(url.hostname, url.port or 80)
        if method == "CONNECT":
            client.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            line = f"{method} {url.path or '/'}{'?' * bool(url.query)}{url.query} {version}".encode()
            kept = [header for header in headers if not header.lower().startswith(REPLACED_HEADERS)]
            host = f"Host: {url.netloc.rpartition('@')[2]}".encode()
            writer.write(b"\r\n".join([line, host, *kept, b"Connection: close", b"", b""]))
        return reader, writer

    async def _open(self, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        *first, last = await self.reach.addresses(host, port)
        for address in first:
            with contextlib.suppress(OSError):
                return await asyncio.open_connection(address, port)
        return await asyncio.open_connection(last, port)


async def _close(writer: asyncio.StreamWriter) -> None:
    """Closing waits until all is sent, which is never if the other end has stopped reading."""
    writer.close()
    try:
        await asyncio.wait_for(writer.wait_closed(), CONNECT_SECONDS)
    except TimeoutError:
        writer.transport.abort()
    except OSError:
        pass


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()

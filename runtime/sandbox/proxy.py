"""The only way out of a sandbox: an HTTP proxy that checks the address it really connects to."""

import asyncio
import contextlib
import ipaddress
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

CONNECT_SECONDS = 30
MOST_CONNECTIONS = 64
HOP_HEADERS = (b"connection:", b"proxy-connection:", b"proxy-authorization:")
# IPv6 ranges that carry an IPv4 address inside them.
TRANSLATED = tuple(map(ipaddress.ip_network, ("::/96", "::ffff:0:0/96", "64:ff9b::/96", "2002::/16", "fec0::/10")))


@dataclass(frozen=True)
class Reach:
    """Public addresses, and the private hosts (`host` or `host:port`, or `*` for all) that an admin has listed."""

    private_hosts: Sequence[str] = ()

    def allows(self, host: str, port: int, address: str) -> bool:
        if {"*", host, f"{host}:{port}"} & set(self.private_hosts):
            return True
        ip = ipaddress.ip_address(address)
        return ip.is_global and not ip.is_multicast and not any(ip in network for network in TRANSLATED)


class Proxy:
    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        self._clients: set[asyncio.StreamWriter] = set()
        self._server: asyncio.Server | None = None

    async def start(self, listener: socket.socket) -> None:
        self._server = await asyncio.start_server(self._serve, sock=listener)

    def close(self) -> None:
        if self._server:
            self._server.close()
        for client in self._clients:
            client.transport.abort()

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
            copies = [asyncio.create_task(_copy(reader, far_writer)), asyncio.create_task(_copy(far_reader, writer))]
            await asyncio.wait(copies, return_when=asyncio.FIRST_COMPLETED)
            far_writer.close()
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
        reader, writer = await self._open(url.hostname, url.port or 80)
        if method == "CONNECT":
            client.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            line = f"{method} {url.path or '/'}{'?' * bool(url.query)}{url.query} {version}".encode()
            kept = [header for header in headers if not header.lower().startswith(HOP_HEADERS)]
            writer.write(b"\r\n".join([line, *kept, b"Connection: close", b"", b""]))
        return reader, writer

    async def _open(self, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        failure: OSError = PermissionError(f"{host} is a private address, which an admin has not allowed")
        for *_, (address, *_) in await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM):
            if self.reach.allows(host, port, str(address)):
                try:
                    return await asyncio.open_connection(str(address), port)
                except OSError as error:
                    failure = error
        raise failure


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()

"""The one port in a harness's sandbox: HTTP, with a handler for each POST. Whatever arrives is untrusted."""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

import h11

LARGEST_REQUEST = 64 * 2**20
MOST_CONNECTIONS = 256


@dataclass(frozen=True)
class Post:
    path: str
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class HttpAnswer:
    status: int
    body: bytes = b""
    type: str = "application/json"


class HttpDoor:
    def __init__(self, handle: Callable[[Post], Awaitable[HttpAnswer]]) -> None:
        self._handle = handle
        self._server: asyncio.Server | None = None
        self._clients: set[asyncio.Task[None]] = set()

    async def start(self, listener: socket.socket) -> None:
        self._server = await asyncio.start_server(self._accept, sock=listener)

    def close(self) -> None:
        if self._server:
            self._server.close()
        for client in self._clients:
            client.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._clients) >= MOST_CONNECTIONS:
            return writer.close()
        self._clients.add(client := asyncio.create_task(self._serve(reader, writer)))
        client.add_done_callback(self._clients.discard)
        return client.add_done_callback(lambda _: writer.transport.abort())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        http = h11.Connection(h11.SERVER)
        with contextlib.suppress(h11.ProtocolError, OSError, EOFError):
            while True:
                head, body = await _read(http, reader)
                headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
                post = Post(head.target.decode().partition("?")[0], headers, body)
                # MCP clients take 405 to mean that the server has no stream of its own.
                answer = await self._handle(post) if head.method == b"POST" else HttpAnswer(405)
                sent = [("Content-Type", answer.type), ("Content-Length", str(len(answer.body)))]
                events = (
                    h11.Response(status_code=answer.status, headers=sent),
                    h11.Data(answer.body),
                    h11.EndOfMessage(),
                )
                writer.write(b"".join(http.send(event) or b"" for event in events))
                await writer.drain()
                if http.our_state is h11.MUST_CLOSE:
                    writer.close()
                    return await writer.wait_closed()
                http.start_next_cycle()


async def _read(http: h11.Connection, reader: asyncio.StreamReader) -> tuple[h11.Request, bytes]:
    head, body = None, bytearray()
    while len(body) <= LARGEST_REQUEST:
        match event := http.next_event():
            case h11.Request():
                head = event
            case h11.Data():
                body += event.data
            case h11.EndOfMessage() if head:
                return head, bytes(body)
            case h11.NEED_DATA:
                http.receive_data(await reader.read(2**16))
            case _:
                break
    raise EOFError

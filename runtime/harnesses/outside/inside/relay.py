"""Joins a container's loopback to two sockets of the host: `in` leads to the harness, and `out` to the proxy."""

import asyncio
import contextlib
import sys
from collections.abc import Awaitable, Callable
from functools import partial

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()


async def join(
    connect: Callable[[], Awaitable[Streams]], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with contextlib.suppress(OSError), contextlib.closing(writer):
        far_reader, far_writer = await connect()
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))


async def main(sockets: str, port: int, proxy_port: int) -> None:
    if proxy_port:
        outwards = partial(asyncio.open_unix_connection, f"{sockets}/out")
        await asyncio.start_server(partial(join, outwards), "127.0.0.1", proxy_port)
    inwards = partial(asyncio.open_connection, "127.0.0.1", port)
    await (await asyncio.start_unix_server(partial(join, inwards), f"{sockets}/in")).serve_forever()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))

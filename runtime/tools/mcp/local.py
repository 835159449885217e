"""A local server: a program in a sandbox, with a message on each line of its input and output."""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

import anyio
import mcp
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage

from runtime.sandbox.process import LONGEST_LINE, Process
from runtime.spec.tool_specs import McpSpec
from runtime.tools.kit import Kit
from runtime.tools.mcp.launchers import LAUNCHERS, launch
from runtime.tools.mcp.link import Link, client_on
from runtime.tools.tool import ToolFailed

TAIL = 1000
EXIT_SECONDS = 0.5


@contextlib.asynccontextmanager
async def local_client(kit: Kit, spec: McpSpec, link: Link) -> AsyncIterator[mcp.Client]:
    async with contextlib.AsyncExitStack() as stack:
        try:
            process = await _start(kit, spec, stack)
        except ToolFailed as failure:
            raise ToolFailed(f"cannot start. {failure}") from None
        stack.push_async_callback(_end, process, kit, link)
        async with client_on(_transport(process)) as client:
            yield client


async def _start(kit: Kit, spec: McpSpec, stack: contextlib.AsyncExitStack) -> Process:
    env = {name: kit.expand(value) for name, value in spec.env.items()}
    command, os_env = spec.command_line(kit.files), spec.os_env(kit.spec.os_env)
    if command[0] not in LAUNCHERS:
        return await kit.spawn(command, os_env, env)
    cache = tempfile.TemporaryDirectory(prefix="greenroom-packages-", ignore_cleanup_errors=True)
    stack.push_async_callback(asyncio.to_thread, cache.cleanup)
    launcher = launch(command[0], Path(cache.name))
    return await kit.spawn([*launcher.command, *command[1:]], os_env, launcher.env | env, launcher.mounts)


async def _end(process: Process, kit: Kit, link: Link) -> None:
    """Closing its input asks a server to leave. Then its sandbox goes, with all that it started."""
    try:
        process.stdin.transport.abort()
        await asyncio.wait([process.ended], timeout=EXIT_SECONDS)
        if not process.ended.done():
            await process.interrupt()
    finally:
        await process.close()
    if printed := kit.host.masked(process.ended.result().output).strip()[-TAIL:]:
        link.last_words += f"It printed: {printed}"


@contextlib.asynccontextmanager
async def _transport(
    process: Process,
) -> AsyncIterator[tuple[MemoryObjectReceiveStream[SessionMessage], MemoryObjectSendStream[SessionMessage]]]:
    to_client, from_server = anyio.create_memory_object_stream[SessionMessage]()
    to_server, from_client = anyio.create_memory_object_stream[SessionMessage]()
    with to_client, from_server, to_server, from_client:
        async with anyio.create_task_group() as group:
            group.start_soon(_read, process, to_client)
            group.start_soon(_write, process, from_client)
            yield from_server, to_server
            group.cancel_scope.cancel()


async def _read(process: Process, client: MemoryObjectSendStream[SessionMessage]) -> None:
    try:
        while line := await process.stdout.readline():
            if message := _parsed(line):
                await client.send(message)
            else:
                await asyncio.sleep(0)  # Lines that are already buffered come without a pause for anyone else.
    except ValueError:
        raise ToolFailed(f"sent a message of more than {LONGEST_LINE:,} bytes.") from None
    except anyio.BrokenResourceError:
        return
    except ConnectionError:
        pass
    await asyncio.wait([process.ended], timeout=EXIT_SECONDS)
    if not process.ended.done():
        raise ToolFailed("closed its output.")
    outcome = process.ended.result()
    raise ToolFailed(f"ended ({outcome.stopped or f'exit code {outcome.exit_code}'}).")


def _parsed(line: bytes) -> SessionMessage | None:
    """Anything else, such as a banner, is passed over."""
    try:
        return SessionMessage(mcp.types.jsonrpc_message_adapter.validate_json(line, by_name=False))
    except ValueError:
        return None


async def _write(process: Process, client: MemoryObjectReceiveStream[SessionMessage]) -> None:
    async for each in client:
        # The reader reports a server that has gone.
        with contextlib.suppress(ConnectionError):
            process.stdin.write(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
            await process.stdin.drain()

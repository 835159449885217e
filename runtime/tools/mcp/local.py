"""A local server: a program in a sandbox, with a message on each line of its input and output."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator

import anyio
import mcp
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage

from runtime.sandbox.grants import Mount
from runtime.sandbox.process import LONGEST_LINE, Process
from runtime.sandbox.sandbox import moves_paths
from runtime.sandbox.temporary import temporary_folder
from runtime.spec.tool_specs import McpSpec
from runtime.tools.kit import Kit
from runtime.tools.mcp.launchers import LAUNCHERS, PACKAGES, launch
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
    if command[0] in ("python", "python3") and _runs_no_script(command[1:]):
        # Otherwise a module that the agent writes in the working directory would run with the server's grants.
        command.insert(1, "-P")
    if command[0] not in LAUNCHERS:
        return await kit.spawn(command, os_env, env)
    packages = PACKAGES
    if not moves_paths(os_env, kit.host.place):
        held = contextlib.ExitStack()
        stack.push_async_callback(asyncio.to_thread, held.close)
        folder = held.enter_context(temporary_folder(kit.host.place.temporary))
        packages = Mount(folder, folder, writable=True)
    launcher = launch(command[0], command[1:], packages)
    return await kit.spawn(launcher.command, os_env, launcher.env | env, launcher.mounts)


def _runs_no_script(arguments: list[str]) -> bool:
    options = itertools.takewhile(lambda word: word.startswith("-"), arguments)
    return any(option.startswith(("-m", "-c")) for option in options)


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
    raise ToolFailed(f"ended ({outcome.how_it_ended}).")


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

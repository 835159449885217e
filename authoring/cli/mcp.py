import argparse
import asyncio
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from mcp.server.stdio import stdio_server

from authoring import home
from authoring.calling.mcp_files import FileAgents
from authoring.calling.mcp_relay import RelayedAgents
from authoring.calling.mcp_server import CallFailed, OfferedAgents, serving
from authoring.calling.offers import tool_name
from authoring.cli.exits import FAILED, SUCCESS, WRONG_SETUP, SetupError
from authoring.cli.hosting import folder_at, host_for, read
from authoring.cli.library import open_installation
from authoring.cli.printing import note
from authoring.cli.sync.remote import RemoteServer
from authoring.cli.trust import require_trust

ELSEWHERE = "Or set GREENROOM_URL and GREENROOM_TOKEN for another server, or name agent files to run them here."


def main(arguments: argparse.Namespace) -> int:
    with ExitStack() as stack:
        if arguments.paths:
            return serve_files(arguments, stack)
        if arguments.trust or arguments.workspace:
            raise SetupError("--trust and -w are only for files. A server has its own consent and workspaces.")
        if arguments.server or os.environ.get("GREENROOM_TOKEN"):
            if arguments.user:
                raise SetupError("--user is only for the local installation. Here GREENROOM_TOKEN says who calls.")
            remote = RemoteServer(arguments.server or os.environ.get("GREENROOM_URL") or local_address())
            server, token, through_proxy = str(remote.url).rstrip("/"), remote.token, remote.through_proxy
        else:
            server, token, through_proxy = local_address(), stack.enter_context(local_token(arguments.user)), False
        asyncio.run(serve(RelayedAgents(server, token, through_proxy, arguments.approvals, arguments.agent)))
    return SUCCESS


def serve_files(arguments: argparse.Namespace, stack: ExitStack) -> int:
    if arguments.server or arguments.user or arguments.agent or arguments.approvals == "wait":
        raise SetupError("--server, --user, --agent and --approvals wait are only for a server's agents.")
    workspace, offered = folder_at(arguments.workspace or Path()), {}
    for path in arguments.paths:
        reading = read(path, None)
        if (spec := reading.spec) is None or reading.blocking:
            return WRONG_SETUP if spec else FAILED
        if (name := tool_name(spec.name)) in offered:
            raise SetupError(f'Two of these agents are called "{name}". Rename one.')
        if not arguments.trust:
            require_trust(spec, path, str(workspace))
        offered[name] = spec, stack.enter_context(host_for(spec, workspace))

    async def serve_and_close() -> None:
        agents = FileAgents(offered)
        try:
            await serve(agents)
        finally:
            await agents.close()

    asyncio.run(serve_and_close())
    return SUCCESS


async def serve(agents: OfferedAgents) -> None:
    try:
        note(f"Offering over MCP: {', '.join(tool.name for tool in await agents.tools()) or 'no agents yet'}.")
    except CallFailed as failure:
        raise SetupError(str(failure)) from None
    server = serving(lambda context: agents)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def local_address() -> str:
    """Only while its server runs, since another program may have the port by now."""
    if os.environ.get("REDIS_URL"):
        if not os.environ.get("GREENROOM_URL"):
            raise SetupError("This installation runs on several machines. Set GREENROOM_URL to its address.")
        return home.address()
    if (lock := home.folder() / "serve.lock").exists():
        try:
            with FileLock(lock, timeout=0):
                pass
        except Timeout:
            return home.served_at()[0]
    raise SetupError(f"No server is running on {home.folder()}. Start `greenroom serve`. {ELSEWHERE}")


@contextmanager
def local_token(name: str | None) -> Iterator[str]:
    """It lasts as long as the command, and is never shown."""
    open_installation()
    from authoring.accounts.models import Person
    from authoring.accounts.tokens import forget_token, new_token
    from authoring.audit.trail import record

    present = list(Person.objects.filter(is_active=True)[:2])
    person = Person.objects.named(name) if name else present[0] if len(present) == 1 else None
    if person is None or not person.is_active:
        raise SetupError(f'Nobody here is called "{name}".' if name else "Say whose agents to offer: --user NAME.")
    record(None, "people", f"offered the agents of {person.name} over MCP on the command line")
    token = new_token(person, "greenroom mcp")
    try:
        yield token
    finally:
        forget_token(token)

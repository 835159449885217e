import argparse
import asyncio
import tempfile
from functools import partial
from pathlib import Path

from authoring import home
from authoring.cli.exits import FAILED, SUCCESS, WRONG_SETUP, SetupError
from authoring.cli.library import find
from authoring.cli.models import catalog_with
from authoring.cli.printing import note
from authoring.cli.terminal import Terminal
from authoring.cli.trust import require_trust
from runtime.agent import Agent
from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.network import Reach
from runtime.sandbox.grants import Place
from runtime.spec.schema import AgentSpec


def main(arguments: argparse.Namespace) -> int:
    workspace = arguments.workspace.resolve()
    if not workspace.is_dir():
        raise SetupError(f"The workspace {workspace} is not a folder.")
    if arguments.prompt is not None and not arguments.prompt.strip():
        raise SetupError("The message after -p is empty.")
    overrides = {key: value for key in ("harness", "model") if (value := getattr(arguments, key))}
    reading = find(arguments.path, overrides)
    for problem in reading.problems:
        if not (arguments.unsandboxed and problem.path == "os_env.sandbox.type" and problem.severity == "warning"):
            note(str(problem))
    if reading.spec is None or reading.blocking:
        return WRONG_SETUP if reading.spec else FAILED
    spec = reading.spec
    if arguments.unsandboxed and not (spec.os_env and spec.os_env.sandbox.type == "none"):
        raise SetupError("--unsandboxed is only for a file that sets os_env.sandbox.type to none.")
    if not arguments.trust:
        require_trust(spec, arguments.path, workspace)
    place = Place(workspace, workspace, [home.folder()], True, Reach(["*"]), may_opt_out=arguments.unsandboxed)
    with tempfile.TemporaryDirectory() as results:
        host = Host(catalog_with(spec.executor.model), MemoryLedger(), place, Path(results))
        return asyncio.run(converse(spec, host, arguments))


async def converse(spec: AgentSpec, host: Host, arguments: argparse.Namespace) -> int:
    terminal, agent = Terminal(arguments.yes, arguments.json), Agent.of(spec)
    work = partial(agent.run, terminal.log, host)
    went_well = True
    try:
        if arguments.prompt is not None:
            went_well = await terminal.turn(arguments.prompt.encode(errors="replace").decode(), work)
        else:
            note(f"Talking to {spec.name}. Ctrl-C stops a reply, and Ctrl-D ends the chat.")
            while text := await terminal.next_message():
                went_well = await terminal.turn(text, work)
    finally:
        await agent.close()
        await host.catalog.close()
    terminal.show_spend()
    return SUCCESS if went_well else FAILED

import argparse
import asyncio
import sys
from functools import partial
from pathlib import Path

from authoring.cli.exits import FAILED, SUCCESS, WRONG_SETUP, SetupError
from authoring.cli.hosting import folder_at, host_for, read
from authoring.cli.printing import ask, note
from authoring.cli.terminal import Terminal
from authoring.cli.trust import require_trust
from runtime.agent import AgentRunner
from runtime.attachments import taking
from runtime.events import Attachment, Message, Started
from runtime.host import Host
from runtime.spec.params import parse_params
from runtime.spec.schema import AgentSpec, ParamValue


def main(arguments: argparse.Namespace) -> int:
    workspace = folder_at(arguments.workspace)
    if arguments.prompt is not None and not (arguments.prompt.strip() or arguments.attach):
        raise SetupError("The message after -p is empty.")
    reading = read(arguments.path, arguments.model, arguments.harness, arguments.unsandboxed)
    if reading.spec is None or reading.blocking:
        return WRONG_SETUP if reading.spec else FAILED
    spec = reading.spec
    if arguments.unsandboxed and not (spec.os_env and spec.os_env.sandbox.type == "none"):
        raise SetupError("--unsandboxed is only for a file that sets os_env.sandbox.type to none.")
    if not arguments.trust:
        require_trust(spec, arguments.path, str(workspace), unsandboxed=arguments.unsandboxed)
    params = ask_params(spec, arguments.param)
    with host_for(spec, workspace, arguments.unsandboxed) as host:
        return asyncio.run(converse(spec, params, host, arguments))


def ask_params(spec: AgentSpec, pairs: list[str]) -> dict[str, ParamValue]:
    given = {name: value for name, _, value in (pair.partition("=") for pair in pairs)}
    for name, param in spec.params.items():
        if name not in given and param.default is None and sys.stdin.isatty():
            given[name] = ask(f"{name}{f' ({param.description})' if param.description else ''}:")
    try:
        return parse_params(spec, given)
    except ValueError as error:
        raise SetupError(f"{error} Pass --param NAME=VALUE.") from error


async def attach(paths: list[Path], spec: AgentSpec, host: Host) -> list[Attachment]:
    def read_file(path: Path) -> bytes:
        with path.open("rb") as file:
            return file.read(taking.LARGEST + 1)

    try:
        taking.check_count(len(paths))
        return [await taking.take(host.results, spec, path.name, read_file(path)) for path in paths]
    except taking.CannotAttach as fault:
        raise SetupError(str(fault)) from fault
    except OSError as error:
        raise SetupError(f"{error.filename} cannot be attached: {error.strerror}.") from error


async def converse(spec: AgentSpec, params: dict[str, ParamValue], host: Host, arguments: argparse.Namespace) -> int:
    terminal, agent = Terminal(arguments.yes, arguments.json), AgentRunner.of(spec)
    work = partial(agent.run, terminal.log, host)
    if params:
        terminal.log.append(Started(params=params))
    went_well = True
    try:
        files = await attach(arguments.attach, spec, host)
        if arguments.prompt is not None:
            text = arguments.prompt.encode(errors="replace").decode()
            went_well = await terminal.turn(Message(text=text, attachments=files), work)
            if terminal.log.transcript.tree.timers:
                note("The agent set a timer, which ends with this command. Leave out -p to keep it.")
        else:
            note(f"Talking to {spec.name}. Ctrl-C stops a reply, and Ctrl-D ends the chat.")
            while message := await terminal.next_message():
                message.attachments, files = files, []
                went_well = await terminal.turn(message, work)
    finally:
        await agent.close()
        await host.catalog.close()
    terminal.show_spend()
    return SUCCESS if went_well else FAILED

import argparse
import asyncio
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from authoring import home
from authoring.cli.exits import FAILED, SUCCESS, WRONG_SETUP, SetupError
from authoring.cli.library import find
from authoring.cli.models import catalog_with, settings_for
from authoring.cli.printing import ask, note
from authoring.cli.terminal import Terminal
from authoring.cli.trust import require_trust
from runtime.agent import Agent
from runtime.events import Message, Started
from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.models.auth import model_name
from runtime.needs import needs
from runtime.network import Reach
from runtime.sandbox.grants import Place
from runtime.spec.params import parse_params
from runtime.spec.schema import AgentSpec, ParamValue
from runtime.spec.wants import secrets_of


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
    settings, params = settings_for(spec), ask_params(spec, arguments.param)
    catalog = catalog_with(model_name(spec.executor, settings), needed=spec.executor.auth is None)
    if lacking := [finding.message for finding in needs(spec, catalog, settings)]:
        raise SetupError(" ".join(lacking))
    with tempfile.TemporaryDirectory() as results:
        hidden = [home.folder(), Path(results)]
        place = Place(workspace, workspace, hidden, True, Reach(["*"]), arguments.unsandboxed, home.temporary())
        host = Host(catalog, MemoryLedger(), place, Path(results), secrets_from_environment(spec), lambda: settings)
        return asyncio.run(converse(spec, params, host, arguments))


def secrets_from_environment(spec: AgentSpec) -> dict[str, str]:
    names = list(dict.fromkeys(use.name for use in secrets_of(spec)))
    if unset := [name for name in names if not os.environ.get(name)]:
        raise SetupError(f"The agent needs these variables, which are not set: {', '.join(unset)}.")
    return {name: os.environ[name] for name in names}


def ask_params(spec: AgentSpec, pairs: list[str]) -> dict[str, ParamValue]:
    given = {name: value for name, _, value in (pair.partition("=") for pair in pairs)}
    for name, param in spec.params.items():
        if name not in given and param.default is None and sys.stdin.isatty():
            given[name] = ask(f"{name}{f' ({param.description})' if param.description else ''}:")
    try:
        return parse_params(spec, given)
    except ValueError as error:
        raise SetupError(f"{error} Pass --param NAME=VALUE.") from error


async def converse(spec: AgentSpec, params: dict[str, ParamValue], host: Host, arguments: argparse.Namespace) -> int:
    terminal, agent = Terminal(arguments.yes, arguments.json), Agent.of(spec)
    work = partial(agent.run, terminal.log, host)
    if params:
        terminal.log.append(Started(params=params))
    went_well = True
    try:
        if arguments.prompt is not None:
            went_well = await terminal.turn(Message(text=arguments.prompt.encode(errors="replace").decode()), work)
            if terminal.log.transcript.tree.timers:
                note("The agent set a timer, which ends with this command. Leave out -p to keep it.")
        else:
            note(f"Talking to {spec.name}. Ctrl-C stops a reply, and Ctrl-D ends the chat.")
            while message := await terminal.next_message():
                went_well = await terminal.turn(message, work)
    finally:
        await agent.close()
        await host.catalog.close()
    terminal.show_spend()
    return SUCCESS if went_well else FAILED

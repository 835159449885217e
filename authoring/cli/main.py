"""The `greenroom` command. Each subcommand is a module that is imported only when it runs."""

import argparse
import gc
import importlib
import io
import sys
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from pathlib import Path

from authoring.cli.exits import INTERRUPTED, WRONG_SETUP, SetupError
from runtime.money import as_number

AN_AGENT = "a file, folder or archive, or the name of an agent in this installation"


def usd(text: str) -> Decimal:
    try:
        if 0 <= (amount := Decimal(as_number(text))) <= 10**9:
            return amount
    except InvalidOperation:
        pass
    raise argparse.ArgumentTypeError(f'"{text}" is not an amount in dollars, such as 2.50')


def count_up_to(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if text.isdecimal() and 1 <= int(text) <= most:
            return int(text)
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number from 1 to {most}')

    return count


class ShowVersion(argparse.Action):
    """Looks it up only when asked, which keeps that off every other command's start."""

    def __call__(self, parser: argparse.ArgumentParser, *given: object, **named: object) -> None:
        from importlib.metadata import version

        print(f"greenroom {version('greenroom')}")
        parser.exit()


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="greenroom", description="Describe an AI agent, test it, and run it safely.")
    top.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    serve = commands.add_parser("serve", help="start the web app")
    serve.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets colleagues on your network in")
    serve.add_argument("--port", type=int, default=8000, help="0 picks a free one")
    serve.add_argument("--no-open", action="store_true", help="do not open a browser")

    new = commands.add_parser("new", help="have the builder write an agent")
    new.add_argument("description")
    new.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: NAME.yaml")
    new.add_argument("--yes", action="store_true", help="allow whatever the builder asks")

    validate = commands.add_parser("validate", help="check agent files")
    validate.add_argument("paths", nargs="+", metavar="PATH")
    validate.add_argument("--json", action="store_true", help="print one object a line")

    run = commands.add_parser("run", help="talk to an agent")
    run.add_argument("path", metavar="PATH", help=AN_AGENT)
    run.add_argument("-p", "--prompt", metavar="TEXT", help="send one message and exit")
    run.add_argument("-w", "--workspace", type=Path, default=Path(), metavar="DIR", help="default: this folder")
    run.add_argument("--harness", metavar="H")
    run.add_argument("--model", metavar="M")
    run.add_argument("--param", action="append", default=[], metavar="NAME=VALUE", help="one of the agent's params")
    run.add_argument("--attach", action="append", default=[], type=Path, metavar="FILE", help="with the first message")
    run.add_argument("--yes", action="store_true", help="allow every approval")
    run.add_argument("--trust", action="store_true", help="accept the permission card")
    run.add_argument("--unsandboxed", action="store_true", help="honour the file's sandbox type of none")
    run.add_argument("--json", action="store_true", help="print events, one a line")

    evals = commands.add_parser("eval", help="run an agent's evals")
    evals.add_argument("path", metavar="PATH", help=AN_AGENT)
    evals.add_argument("--case", action="append", default=[], metavar="NAME", help="only the cases with these names")
    evals.add_argument("--tag", action="append", default=[], help="only the cases with one of these tags")
    evals.add_argument("-w", "--workspace", type=Path, metavar="DIR", help="each case starts with a copy of it")
    evals.add_argument("--harness", action="append", default=[], metavar="H", help="repeat it to compare several")
    evals.add_argument("--model", metavar="M", help="for the agent, and not for the judge")
    evals.add_argument("--parallel", type=count_up_to(100), metavar="N", help="default: 8, 3 on a vendor, 1 if local")
    evals.add_argument("--repeat", type=count_up_to(1000), default=1, metavar="N", help="each case must pass N times")
    evals.add_argument("--trust", action="store_true", help="accept the permission card")
    evals.add_argument("--json", action="store_true", help="print the report as one object")
    evals.add_argument("--junit", type=Path, metavar="FILE", help="also write the report as JUnit XML")

    convert = commands.add_parser("convert", help="write an agent in another format")
    convert.add_argument("path", metavar="PATH", help=AN_AGENT)
    convert.add_argument("--to", required=True, choices=("greenroom", "omnigent", "adl", "markdown"))
    convert.add_argument("-o", "--output", metavar="PATH", help="a new file, folder or .zip; default: standard output")
    convert.add_argument("--yes", action="store_true", help="accept the loss of a restriction")

    push = commands.add_parser("push", help="send this folder's agents to a server")
    push.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: every agent in this folder")
    push.add_argument("--publish", action="store_true", help="also publish each one")
    push.add_argument("--force", action="store_true", help="replace what has changed on the server")
    pull = commands.add_parser("pull", help="fetch a server's agents into this folder")
    pull.add_argument("names", nargs="*", metavar="NAME", help="or an id; default: those here, and all you may edit")
    pull.add_argument("--force", action="store_true", help="replace what has changed here")
    mcp = commands.add_parser("mcp", help="offer agents as tools to an MCP host, over stdio")
    mcp.add_argument("paths", nargs="*", metavar="PATH", help="run these with no server; default: a server's agents")
    mcp.add_argument("-w", "--workspace", type=Path, metavar="DIR", help="for files; default: this folder")
    mcp.add_argument("--trust", action="store_true", help="accept the files' permission cards")
    mcp.add_argument("--agent", action="append", default=[], metavar="NAME", help="only these of the server's agents")
    mcp.add_argument("--user", metavar="NAME", help="whose agents, on a local installation with several people")
    mcp.add_argument("--approvals", choices=("refuse", "wait"), default="refuse", help="wait: for your inbox")
    for command in (push, pull, mcp):
        command.add_argument("--server", metavar="URL", help="default: GREENROOM_URL. The token is GREENROOM_TOKEN.")

    harness = commands.add_parser("harness", help="show and install vendors' harnesses")
    actions = harness.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show each one's state").add_argument("--json", action="store_true")
    actions.add_parser("install", help="install one into the data folder").add_argument("name", metavar="NAME")
    actions.add_parser("remove", help="delete one from the data folder").add_argument("name", metavar="NAME")

    backup = commands.add_parser("backup", help="write the whole installation to one file, even while it runs")
    backup.add_argument("file", nargs="?", default=".", metavar="FILE", help="a new file, a folder, or - for a pipe")
    backup.add_argument("--no-workspaces", action="store_true", help="leave out the files that agents work on")
    restore = commands.add_parser("restore", help="fill this data folder and database from a backup")
    restore.add_argument("file", metavar="FILE", help="or - for a pipe")
    restore.add_argument(
        "--replace", action="store_true", help="replace what is there, which is kept in the data folder"
    )

    commands.add_parser("worker", help="run turns, evals and schedules, on several machines")
    commands.add_parser("schema", help="print the JSON Schema of an agent file, for editors")
    commands.add_parser("doctor", help="check this installation")

    actions = commands.add_parser("user", help="manage people").add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="add a person and print their one-time sign-in link")
    add.add_argument("--admin", action="store_true")
    add.add_argument("--daily-budget", type=usd, metavar="USD", help="default: the newcomers' limit")
    add.add_argument("--team", action="append", default=[], help="a team to join, which is made if need be")
    budget = actions.add_parser("budget", help="set a person's daily budget")
    token = actions.add_parser("token", help="print a new API token")
    link = actions.add_parser("link", help="print a new sign-in link, to set a new password")
    for action in (add, budget, token, link):
        action.add_argument("name", metavar="NAME")
    budget.add_argument("daily_budget", type=usd, metavar="USD")
    return top


def main() -> int:
    arguments = parser().parse_args(sys.argv[1:] or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Importing the server and an SDK makes half a million lasting objects, which there is no use in scanning.
    gc.set_threshold(600_000, 20, 20)
    try:
        return int(importlib.import_module(f"authoring.cli.{arguments.command}").main(arguments))
    except (SetupError, PermissionError, FileExistsError, NotADirectoryError) as error:
        print(f"greenroom: {error}", file=sys.stderr)
        return WRONG_SETUP
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        # Nor is there any need to scan them on the way out.
        gc.freeze()

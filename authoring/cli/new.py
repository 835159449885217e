import argparse
import asyncio
import sys
import tempfile
from functools import partial
from pathlib import Path

from authoring import home
from authoring.builder.builder import build
from authoring.builder.memory import MemoryDraft
from authoring.cli.exits import FAILED, SUCCESS, SetupError
from authoring.cli.models import catalog_with, settings_for
from authoring.cli.printing import note
from authoring.cli.terminal import Terminal
from authoring.secrets.naming import without_keys
from runtime.events import Message
from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.needs import needs
from runtime.sandbox.grants import Place
from runtime.spec.card import card_text
from runtime.spec.reader import read_agent


def main(arguments: argparse.Namespace) -> int:
    output: Path | None = arguments.output
    if not arguments.description.strip():
        raise SetupError("The description is empty.")
    if output and output.exists():
        raise SetupError(f"{output} exists already. Name another file, or remove it.")
    if output and not output.parent.is_dir():
        raise SetupError(f"The folder {output.parent} does not exist.")
    settings, catalog = settings_for(None), catalog_with(None)
    draft = MemoryDraft(partial(needs, catalog=catalog, settings=settings, harnesses=home.harnesses()))
    with tempfile.TemporaryDirectory() as results:
        host = Host(
            catalog,
            MemoryLedger(),
            Place(Path.cwd(), hidden=[home.folder()], temporary=home.temporary()),
            Path(results),
            {},
            lambda: settings,
            harnesses=home.harnesses(),
        )
        went_well = asyncio.run(converse(draft, host, arguments))
    spec = read_agent(draft.saved.source).spec
    if spec is None:
        note("No agent was written.")
        return FAILED
    output = output or free_name(spec.name)
    with output.open("x", encoding="utf-8", newline="") as file:
        file.write(draft.saved.source)
    note(f'{card_text(spec)}\nTry it with: greenroom run {output} -p "Say hello"')
    print(output)
    return SUCCESS if went_well else FAILED


async def converse(draft: MemoryDraft, host: Host, arguments: argparse.Namespace) -> bool:
    """Go on until there is a draft, for as long as someone is there to answer the builder's questions."""
    terminal = Terminal(arguments.yes, replies=sys.stderr)
    work = partial(build, draft, terminal.log, host)
    try:
        went_well = await terminal.turn(to_builder(arguments.description), work)
        while went_well and not draft.saved.version and sys.stdin.isatty() and (more := await terminal.next_message()):
            went_well = await terminal.turn(to_builder(more.text), work)
    finally:
        await host.catalog.close()
    terminal.show_spend()
    return went_well


def to_builder(typed: str) -> Message:
    text, names = without_keys(typed.encode(errors="replace").decode())
    for name in names:
        note(f"A key in your message was replaced by ${{{name}}}. Set {name} in your environment to run the agent.")
    return Message(text=text)


def free_name(name: str) -> Path:
    path, number = Path(f"{name}.yaml"), 1
    while path.exists():
        number += 1
        path = Path(f"{name}-{number}.yaml")
    return path

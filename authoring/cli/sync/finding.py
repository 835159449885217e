"""The agents in the synced folder."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from authoring.cli.eval_folders import eval_folders
from authoring.cli.exits import SetupError
from authoring.cli.sync.checkout import Checkout
from authoring.cli.sync.remote import NotSynced
from authoring.cli.sync.state import SyncedAgent, digest
from runtime.formats.collection import MAIN_FILES, MANIFEST, WithManifest, read_file
from runtime.formats.disk import DiskFolder, read_path
from runtime.knowledge.pointer import pointers_in
from runtime.spec.own_files import Source
from runtime.spec.reader import Reading


def entries_at(checkout: Checkout, given: Path) -> list[SyncedAgent]:
    """Those that are in step with a server, and then new ones, which have version 0."""
    holder, chosen, name = str(given).partition("::")
    if chosen and not os.path.lexists(given):
        return _called(checkout, holder, name)
    path = Path(os.path.realpath(given))
    if not path.is_relative_to(checkout.root):
        raise SetupError(f"{given} is outside {checkout.root}. Run this in the folder that holds your agents.")
    if not os.path.lexists(path):
        raise SetupError(f"There is no {given}.")
    known = [entry for entry in checkout.agents.values() if (checkout.root / entry.path).is_relative_to(path)]
    taken = {entry.at(name) for entry in checkout.agents.values() for name in entry.digests}
    if not path.is_dir():
        in_plugin = path.suffix == ".md" and path.parent.name == "agents" and (path.parents[1] / MANIFEST).exists()
        own = path.parents[1] if in_plugin and path.parent != checkout.root else path.parent
        name = next((str(each.data.get("name")) for each in read_path(path)), "")
        return known or [
            SyncedAgent(name=name, folder=_inside(checkout, own), filename=path.relative_to(own).as_posix())
        ]
    return known + [entry for entry in _found_in(checkout, path) if entry.path not in taken]


def _called(checkout: Checkout, holder: str, name: str) -> list[SyncedAgent]:
    """For PATH::NAME, or the whole name of a plugin's agent."""
    place, name = (Path(holder), name) if os.path.lexists(holder) else (checkout.root, f"{holder}::{name}")
    if found := [entry for entry in entries_at(checkout, place) if name in (entry.name, entry.name.partition("::")[2])]:
        return found
    raise SetupError(f'{checkout.shown(_inside(checkout, place.resolve()))} has no agent "{name}".')


def read(checkout: Checkout, entry: SyncedAgent) -> tuple[Reading, dict[str, str], list[str]]:
    """With the text of each file that it names or had when it was last in step, and what it must go without."""
    kept = checkout.read(entry, [entry.filename, *entry.digests])
    if entry.filename not in kept:
        raise NotSynced("It is not a file.")
    folder = (checkout.root / entry.folder).resolve()
    beside: Source = DiskFolder(folder)
    if entry.filename.startswith("agents/") and not checkout.has(entry.at(MANIFEST)):
        beside = WithManifest(beside, _manifest_for(entry, folder.name))
    shown = checkout.shown(entry.folder)
    reading, *others = read_file(entry.filename, kept[entry.filename], beside, None, "" if shown == "." else shown)
    if others or reading.package.source not in ("", kept[entry.filename]):
        raise NotSynced("Each agent needs a file of its own. `greenroom convert --to greenroom` writes one.")
    fixtures, left = eval_folders(reading, folder)
    documents, afresh = pointers_in(reading.package.files), entry.model_copy(update={"digests": {}})
    named = checkout.read(afresh, [*reading.package.files, *fixtures], documents)
    # What the server holds as text stays text, so that it can still be merged.
    return reading, {**reading.package.files, **kept, **named, **{n: kept[n] for n in documents if n in kept}}, left


def _manifest_for(entry: SyncedAgent, folder: str) -> str:
    """A plugin without one is named after its folder, and keeps that name in a clone that is called otherwise."""
    manifest = json.dumps({"name": folder})
    if entry.digests.get(MANIFEST) in (None, digest(manifest)) or "::" not in entry.name:
        return manifest
    return json.dumps({"name": entry.name.partition("::")[0].removeprefix("plugin-")})


def _found_in(checkout: Checkout, folder: Path) -> Iterator[SyncedAgent]:
    """Its own agents, and unless it is a bundle, those of the bundles and plugins just below it."""
    places = [folder]
    if not any((folder / name).exists() for name in MAIN_FILES):
        inner = sorted(each for each in folder.iterdir() if not each.name.startswith(".") and not each.is_symlink())
        places += [each for each in inner if any(os.path.lexists(each / name) for name in (*MAIN_FILES, MANIFEST))]
    for place in places:
        named = {Path(each.filename): each.data.get("name") for each in read_path(place) if each.package.source}
        for file, name in named.items():
            # Only a plugin's agent, which is Markdown, looks for its files above agents/.
            own = place if file.suffix.lower() == ".md" else file.parent
            yield SyncedAgent(name=str(name), folder=_inside(checkout, own), filename=file.relative_to(own).as_posix())


def _inside(checkout: Checkout, folder: Path) -> str:
    return folder.relative_to(checkout.root).as_posix()

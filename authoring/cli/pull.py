import argparse
import itertools
import re
import shlex
from collections.abc import Mapping
from uuid import UUID

from authoring.cli.exits import FAILED, SUCCESS, SetupError
from authoring.cli.printing import note, plain
from authoring.cli.push import LOST
from authoring.cli.sync.checkout import Checkout
from authoring.cli.sync.finding import entries_at, read
from authoring.cli.sync.merging import merged
from authoring.cli.sync.remote import NotSynced, RemoteAgent, RemoteServer
from authoring.cli.sync.state import SyncedAgent, differing, digests
from runtime.formats.collection import MANIFEST
from runtime.knowledge.pointer import pointers_in
from runtime.spec.problems import did_you_mean

MOVE = "Move this agent into a folder of its own."


def main(arguments: argparse.Namespace) -> int:
    checkout, remote, status = Checkout(), RemoteServer(arguments.server), SUCCESS
    editable = [key for key, agent in remote.agents.items() if agent.editable]
    keys = [named(checkout, remote, name) for name in arguments.names] or [*checkout.agents, *editable]
    if not keys:
        note("The server has no agent that you may edit.")
    unplaced = any(key not in checkout.agents or not checkout.has(checkout.agents[key].path) for key in keys)
    new = [entry for entry in entries_at(checkout, checkout.root) if not entry.version] if unplaced else []
    for key in dict.fromkeys(keys):
        name = (remote.agents[key] if key in remote.agents else checkout.agents[key]).name
        try:
            if key in remote.agents:
                stored = remote.get(key)
                done = pull(checkout, remote, place_for(checkout, stored, new), stored, arguments.force)
            elif arguments.force and arguments.names:
                done = remove(checkout, key)
            else:
                # Another server, or another person's token, looks just like a deletion.
                raise NotSynced(f"{LOST} Its files stay. To remove them: greenroom pull --force {shlex.quote(name)}")
            print(plain(f"{name}: {done}"))
        except NotSynced as error:
            note(f"{name}: {error}")
            status = FAILED
    return status


def named(checkout: Checkout, remote: RemoteServer, name: str) -> UUID:
    here = [(key, entry.name) for key, entry in checkout.agents.items()]
    there = [(key, agent.name) for key, agent in remote.agents.items() if agent.version]
    for agents in (here, there):
        found = [key for key, each in agents if name in (each, str(key))]
        if len(found) > 1:
            raise SetupError(plain(f'Several agents are called "{name}". Give an id: {", ".join(map(str, found))}.'))
        if found:
            return found[0]
    raise SetupError(plain(f'The server has no agent "{name}". {did_you_mean(name, [each for _, each in there])}'))


def place_for(checkout: Checkout, stored: RemoteAgent, new: list[SyncedAgent]) -> SyncedAgent:
    """Where it is, or where a file with its name is, or else a folder of its own."""
    known = checkout.agents.get(stored.id)
    if known and checkout.has(known.path):
        return known
    if found := next((entry for entry in new if entry.name == stored.name), None):
        new.remove(found)
        return found.model_copy(update={"digests": known.digests}) if known else found
    if known:
        left = {name: each for name, each in known.digests.items() if checkout.has(known.at(name))}
        return known.model_copy(update={"digests": left})
    stem = re.sub(r"[^\w-]+", "-", stored.name)[:50]
    used = {entry.folder.casefold() for entry in checkout.agents.values()}
    folders = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    folder = next(each for each in folders if each.casefold() not in used and not checkout.has(each))
    return SyncedAgent(name=stored.name, folder=folder, filename=stored.filename or "")


def pull(checkout: Checkout, remote: RemoteServer, entry: SyncedAgent, stored: RemoteAgent, force: bool) -> str:
    if len({name.casefold() for name in stored.texts}) < len(stored.texts):
        raise NotSynced("Two of its files have names that differ only in case, which some systems cannot hold.")
    documents = pointers_in(stored.texts)
    texts = checkout.read(entry, {entry.filename, *entry.digests, *stored.texts}, documents)
    base, mine, theirs = entry.digests, digests(texts), digests(stored.texts)
    changes, clashes, joined = dict[str, str | bytes | None](), [], False
    named = named_by(checkout, entry)
    for name in differing(mine, theirs):
        if entry.version and name in mine and name not in (*base, *named):
            raise NotSynced(f"{checkout.shown(entry.at(name))} is here already, and is not this agent's. {MOVE}")
        if force or mine.get(name) == base.get(name):
            changes[entry.at(name)] = stored.texts.get(name)
        elif name == entry.filename and name not in base and name not in theirs:
            # The server has this agent under another file name, and both files cannot be it.
            clashes.append(checkout.shown(entry.path))
        elif theirs.get(name) == base.get(name):
            continue
        elif (text := merged(checkout.root, base.get(name), texts.get(name), stored.texts.get(name))) is not None:
            changes[entry.at(name)], joined = text, True
        else:
            clashes.append(checkout.shown(entry.at(name)))
    if clashes:
        raise NotSynced(
            f"Changed both here and on the server: {', '.join(clashes)}. Nothing was pulled.\n"
            f"  To keep this folder's: greenroom push --force {shlex.quote(checkout.shown(entry.path))}\n"
            f"  To take the server's: greenroom pull --force {shlex.quote(stored.name)}"
        )
    changes |= {entry.at(name): remote.download(stored, name) for name in documents if entry.at(name) in changes}
    apply(checkout, stored.id, entry, changes)
    checkout.record(entry.folder, stored)
    if reached := sorted(named_by(checkout, checkout.agents[stored.id]) - {*named, *theirs}):
        paths = ", ".join(checkout.shown(entry.at(name)) for name in reached)
        note(f"{stored.name} now names files that are only here. The next push sends them to its editors: {paths}")
    unpushed = [name for name in differing(mine, theirs) if entry.at(name) not in changes and name != MANIFEST]
    where = checkout.shown(checkout.agents[stored.id].path)
    done = f"{'merged' if joined else 'pulled'} version {stored.version} into {where}" if changes else "nothing new"
    return f"{done}; your changes are still to push" if unpushed or joined else done


def named_by(checkout: Checkout, entry: SyncedAgent) -> set[str]:
    """The files that a push would send."""
    try:
        return set(read(checkout, entry)[1])
    except NotSynced:
        return set()


def remove(checkout: Checkout, key: UUID) -> str:
    entry = checkout.agents[key]
    mine = digests(checkout.read(entry, entry.digests))
    changed = [checkout.shown(entry.at(name)) for name in mine if mine[name] != entry.digests[name]]
    apply(checkout, key, entry, {entry.at(name): None for name in mine if mine[name] == entry.digests[name]})
    checkout.forget(key)
    return f"removed, but for what changed here: {', '.join(changed)}" if changed else "removed"


def apply(checkout: Checkout, key: UUID, own: SyncedAgent, changes: Mapping[str, str | bytes | None]) -> None:
    """Agents can share a folder, and with it files that are not this one's to replace."""
    others = [entry for other, entry in checkout.agents.items() if other != key]
    shared = {entry.at(name) for entry in others for name in entry.digests}
    for path in (path for path, text in changes.items() if text is not None):
        if path in map(own.at, own.digests):
            continue
        if any(entry.path == path for entry in others):
            raise NotSynced(f"{path} is another agent's file. {MOVE}")
        if path == own.path:
            continue
        # A skill that is put there would become part of that agent, which other people may own.
        if any(path.startswith(f"{each.folder}/") and each.folder.startswith(own.at("")) for each in others):
            raise NotSynced(f"{path} would be a new file in another agent's folder. {MOVE}")
        # Such as .github/workflows, which would run what any editor of the agent wrote.
        if path.startswith(".") and path not in map(own.at, (MANIFEST, ".mcp.json")):
            raise NotSynced(f"{path} would be a new file in a hidden place at the top. {MOVE}")
    checkout.change({path: text for path, text in changes.items() if text is not None or path not in shared})

import argparse
import shlex
from uuid import UUID

from authoring.cli.exits import FAILED, SUCCESS, SetupError
from authoring.cli.printing import note, plain
from authoring.cli.sync.checkout import Checkout
from authoring.cli.sync.finding import entries_at, read
from authoring.cli.sync.remote import NotSynced, RemoteAgent, RemoteServer
from authoring.cli.sync.state import SyncedAgent, differing, digests
from runtime.knowledge.pointer import pointers_in

LOST = "The server does not have it, or no longer shows it to you."


def main(arguments: argparse.Namespace) -> int:
    checkout, status = Checkout(), SUCCESS
    entries = {entry.path: entry for path in arguments.paths or [checkout.root] for entry in entries_at(checkout, path)}
    if not entries:
        raise SetupError("There is no agent here. Name an agent's file or folder.")
    remote = RemoteServer(arguments.server)
    # The files that are gone come last, since they may only have moved.
    for entry in sorted(entries.values(), key=lambda entry: not checkout.has(entry.path)):
        shown = checkout.shown(entry.path)
        try:
            if checkout.has(entry.path) or not entry.version:
                print(plain(f"{shown}: {push(checkout, remote, entry, arguments.force, arguments.publish)}"))
            elif entry in checkout.agents.values():
                note(f"{shown} is gone. The agent stays on the server until you delete it there.")
        except NotSynced as error:
            note(f"{shown}: {error}")
            status = FAILED
    return status


def push(checkout: Checkout, remote: RemoteServer, entry: SyncedAgent, force: bool, publish: bool) -> str:
    reading, texts, left = read(checkout, entry)
    if reading.spec is None:
        errors = (str(problem) for problem in reading.problems if problem.severity == "error")
        raise NotSynced("\n".join(["It has errors, so it is not pushed.", *errors]))
    for sentence in left:
        note(f"{checkout.shown(entry.path)}: {sentence}")
    known = next((key for key, each in checkout.agents.items() if each.path == entry.path), None)
    if known and known not in remote.agents and not force:
        raise NotSynced(f"{LOST} Check the address and the token, or push it anew with --force.")
    key = known if known in remote.agents else namesake(checkout, remote, reading.spec.name)
    stored = remote.get(key) if key else None
    mine, theirs = digests(texts), digests(stored.texts) if stored else {}
    base = checkout.agents[key].digests if key in checkout.agents else {}
    if stored and mine == theirs:
        done = f"up to date at version {stored.version}"
    elif stored and theirs != base and not force:
        if mine == base and not publish:
            return f"the server has the newer version {stored.version}. Pull it."
        raise NotSynced(conflict(checkout, entry, stored, base, mine))
    else:
        # The server keeps its own line ends where nothing else differs.
        same = {name: text for name, text in (stored.texts if stored else {}).items() if mine.get(name) == theirs[name]}
        new = [name for name in pointers_in(texts) if mine[name] not in theirs.values()]
        receipts = [remote.upload(name, checkout.document(entry, name) or b"") for name in new]
        stored = remote.save(entry.filename, texts | same, stored, receipts)
        done = f"{'updated' if key else 'created'} {stored.name}, version {stored.version}"
    if known and known != stored.id:
        checkout.forget(known)
    checkout.record(entry.folder, stored)
    if publish and stored.published != stored.version:
        try:
            remote.publish(stored)
        except NotSynced as error:
            raise NotSynced(f"{done}, but not published. {error}") from error
    return f"{done}, published" if publish else done


def namesake(checkout: Checkout, remote: RemoteServer, name: str) -> UUID | None:
    """The agent that this file is, if it has moved or its entry was never committed."""
    alike = (key for key, agent in remote.agents.items() if agent.name == name and agent.editable)
    free = [key for key in alike if key not in checkout.agents or not checkout.has(checkout.agents[key].path)]
    found = [key for key in free if key in checkout.agents] or free
    if len(found) > 1:
        raise NotSynced(f'Several agents on the server are called "{name}". Pull yours by its id, or rename this one.')
    return found[0] if found else None


def conflict(
    checkout: Checkout, entry: SyncedAgent, stored: RemoteAgent, base: dict[str, str], mine: dict[str, str]
) -> str:
    def listed(names: list[str]) -> str:
        return ", ".join(checkout.shown(entry.at(name)) for name in names) or "nothing"

    theirs = digests(stored.texts)
    what = (
        f"Changed on the server: {listed(differing(base, theirs))}. Changed here: {listed(differing(base, mine))}."
        if base
        else f"The server already has an agent {stored.name}, which differs in {listed(differing(mine, theirs))}."
    )
    name, path = shlex.quote(stored.name), shlex.quote(checkout.shown(entry.path))
    return (
        f"{what} Nothing was pushed.\n"
        f"  To merge what can be merged: greenroom pull {name}\n"
        f"  To keep this folder's: greenroom push --force {path}\n"
        f"  To take the server's: greenroom pull --force {name}"
    )

"""From what a file asks for to the real folders that its sandbox receives."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from runtime.sandbox.proxy import Reach
from runtime.spec.schema import OsEnv, is_outside
from runtime.tools.tool import ToolFailed


@dataclass(frozen=True)
class Place:
    """Where an agent runs, and how far whoever runs it lets a file reach."""

    workspace: Path
    seen_as: Path = Path("/workspace")
    hidden: Sequence[Path] = ()
    """Folders that no grant reveals, such as Greenroom's own data."""
    outside_paths: bool = False
    reach: Reach | None = None
    """What `allow_network` opens. None keeps the network off whatever the file says."""
    may_opt_out: bool = False


@dataclass(frozen=True)
class Mount:
    source: Path
    target: Path
    writable: bool


def mounts_for(os_env: OsEnv, place: Place) -> list[Mount]:
    """The mounts, parents first. Missing folders and files that may be written are made."""
    files = [os_env.locate(path) for path in os_env.sandbox.write_files]
    wanted = [(path, False) for path in map(os_env.locate, (".", *os_env.sandbox.read_paths))]
    wanted += [(path, True) for path in (*os_env.writable, *files)]
    place.workspace.mkdir(parents=True, exist_ok=True)
    mounts: list[Mount] = []
    for path, writable in wanted:
        mount = _mount(path, writable, place)
        if path in files:
            mount.source.parent.mkdir(parents=True, exist_ok=True)
            mount.source.open("a").close()
        elif (writable or not mounts) and not mount.source.exists():
            mount.source.mkdir(parents=True)
        mounts.append(mount)
    kept: list[Mount] = []
    for mount in sorted(mounts, key=lambda mount: (len(mount.target.parts), not mount.writable)):
        # Nothing is mounted from inside a writable folder, where the agent could swap it for a link.
        if not any(mount.target.is_relative_to(other.target) and other.writable >= mount.writable for other in kept):
            kept.append(mount)
    return kept


def working_directory(os_env: OsEnv, place: Place) -> Path:
    return _mount(os_env.locate("."), False, place).target


def _mount(path: str, writable: bool, place: Place) -> Mount:
    workspace = place.workspace.resolve()
    source = (workspace / os.path.expanduser(path)).resolve()  # noqa: PTH111  # Path's own raises for unknown users.
    if source.is_relative_to(workspace):
        return Mount(source, place.seen_as / source.relative_to(workspace), writable)
    if not is_outside(path):
        raise ToolFailed(f"Nothing ran: {path} is a link that leads out of the workspace.")
    if not place.outside_paths or any(source.is_relative_to(folder.resolve()) for folder in place.hidden):
        raise ToolFailed(f"Nothing ran: {path} is outside the workspace, and cannot be granted here.")
    return Mount(source, source, writable)

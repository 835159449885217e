"""From what a file asks for to the real folders that its sandbox receives."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from runtime.network import Reach
from runtime.sandbox.pinning import pin
from runtime.sandbox.room import Size
from runtime.spec.base import leads_out
from runtime.spec.os_env import OsEnv
from runtime.tools.tool import ToolFailed

OWN_FILES = Path("/agent")


@dataclass(frozen=True)
class GrantedFolder:
    """A folder of the host that a file may name. Its path was resolved when it was granted, and never is again."""

    path: Path
    writable: bool

    def covers(self, path: Path, writable: bool) -> bool:
        return path.is_relative_to(self.path) and self.writable >= writable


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
    temporary: Path | None = None
    """Where the folders that are lent to sandboxes go. Inside a hidden one, no grant can reach them."""
    own_files: Path | None = None
    """A copy of the agent's own files, seen at `OWN_FILES`."""
    borrowed: Sequence["Mount"] = ()
    """What Greenroom itself lends to a lasting program, such as its Python packages."""
    folders: Sequence[GrantedFolder] = ()
    """Without `outside_paths`, the only places outside the workspace that a file can have."""
    most: Size | None = None
    """What the workspace and the writable folders that are lent may hold together."""


@dataclass(frozen=True)
class Mount:
    source: Path
    target: Path
    writable: bool
    memory_bytes: int = 0
    """If given, the target is an empty folder of this size in memory, and nothing of the host's."""


def mounts_for(os_env: OsEnv, place: Place) -> list[Mount]:
    """The mounts, parents first. Missing folders and files that may be written are made."""
    files = [os_env.locate(path) for path in os_env.sandbox.write_files]
    wanted = [(path, False) for path in map(os_env.locate, (".", *os_env.sandbox.read_paths))]
    wanted += [(path, True) for path in (*os_env.writable, *files)]
    place.workspace.mkdir(parents=True, exist_ok=True)
    root = place.workspace.resolve()
    kept: list[Mount] = []
    for path, writable in sorted(wanted, key=lambda grant: (len(_as_written(grant[0], root).parts), not grant[1])):
        written = _as_written(path, root)
        target = place.seen_as / written.relative_to(root) if written.is_relative_to(root) else written
        # Nothing inside a writable folder is mounted or opened: the agent may have swapped it for a link or a pipe.
        covered = any(target.is_relative_to(other.target) and other.writable >= writable for other in kept)
        if covered and (os.path.lexists(written) or written.resolve() != written):
            continue
        mount = _mount(path, writable, place)
        # Another sandbox, with a wider grant around this one, may have left the link.
        if mount.source != (_through_system_links(written) if leads_out(path) else written):
            raise ToolFailed(f"Nothing ran: {path} is a link, or lies behind one. Grant the real path instead.")
        _create(mount, path in files, needed=writable or path == wanted[0][0])
        kept += [] if covered else [mount]
    lent = [*([Mount(place.own_files, OWN_FILES, writable=False)] if place.own_files else []), *place.borrowed]
    kept += [replace(mount, source=mount.source.resolve()) for mount in lent]
    return sorted(kept, key=lambda mount: len(mount.target.parts))


def _as_written(path: str, root: Path) -> Path:
    return Path(os.path.normpath(root / _expanded(path)))


def _through_system_links(path: Path) -> Path:
    """Follows only the links that no sandbox can have made, such as /tmp on macOS."""
    here, *rest = map(Path, path.parts)
    while rest and (here == here.parent or _is_anothers(here)):
        here = (here / rest.pop(0)).resolve()
    return here.joinpath(*rest)


def _is_anothers(folder: Path) -> bool:
    return folder.is_dir() and folder.stat().st_uid != os.geteuid() and not os.access(folder, os.W_OK)


def _create(mount: Mount, is_file: bool, needed: bool) -> None:
    if needed and not mount.source.exists():
        os.close(pin(mount.source, make="file" if is_file else "folder"))
    elif is_file and not mount.source.is_file():
        raise ToolFailed(f"Nothing ran: {mount.target} is in write_files, and is not a file.")


def _expanded(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111  # Path's own raises for an unknown user.


def working_directory(os_env: OsEnv, place: Place) -> Path:
    return _mount(os_env.locate("."), False, place).target


def _mount(path: str, writable: bool, place: Place) -> Mount:
    workspace = place.workspace.resolve()
    source = (workspace / _expanded(path)).resolve()
    inside = source.is_relative_to(workspace)
    hidden = [folder for folder in map(Path.resolve, place.hidden) if not (inside and workspace.is_relative_to(folder))]
    if any(source.is_relative_to(folder) for folder in hidden):
        raise ToolFailed(f"Nothing ran: {path} is in Greenroom's own data, and cannot be granted.")
    if inside:
        return Mount(source, place.seen_as / source.relative_to(workspace), writable)
    if not leads_out(path):
        raise ToolFailed(f"Nothing ran: {path} is a link that leads out of the workspace.")
    # It is the resolved path that counts, so a link inside a granted folder leads to nothing outside it.
    granted = path.startswith("/") and any(folder.covers(source, writable) for folder in place.folders)
    if not (place.outside_paths or granted):
        use = "writing" if writable else "reading"
        raise ToolFailed(f"Nothing ran: {path} is outside the workspace, and is not granted here for {use}.")
    return Mount(source, source, writable)

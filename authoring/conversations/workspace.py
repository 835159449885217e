"""Listing, copying and removing a workspace.

An agent can plant links here, and swap one in at any moment. So every step of a path is opened without following one.
"""

import contextlib
import os
import stat
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from authoring.refusals import Refused
from runtime.workspace_files import open_regular

MOST_LISTED = 500
DEEPEST_LISTED = 20
MOST_COPIED_BYTES = 200_000_000
MOST_COPIED = 10_000
DEEPEST_COPIED = 50


@dataclass(frozen=True)
class Listed:
    name: str
    size: int


def listing(workspace: Path) -> Iterator[Listed]:
    if not workspace.is_dir():
        return
    count = 0
    for folder, folders, names, descriptor in os.fwalk(workspace):
        inside = Path(folder).relative_to(workspace)
        folders[:] = sorted(folders) if len(inside.parts) < DEEPEST_LISTED else []
        for name in sorted(names):
            with contextlib.suppress(OSError):
                details = os.stat(name, dir_fd=descriptor, follow_symlinks=False)
                if stat.S_ISREG(details.st_mode) and str(inside / name).isprintable():
                    yield Listed(str(inside / name), details.st_size)
                    count += 1
            if count == MOST_LISTED:
                return


class Copier:
    """Copies folders within one allowance. Links stay links, and pipes and sockets are left out."""

    def __init__(self) -> None:
        self._bytes, self._entries = 0, 0

    def copy(self, source: Path, target: Path, only: Container[str] | None = None) -> None:
        if not source.is_dir():
            return
        try:
            self._folder(str(source), None, target, only, 0)
        except OSError as error:
            name = Path(error.filename or "a file").name
            raise Refused(f"The workspace could not be copied, because of {name!r}: {error.strerror}.") from error

    def _folder(self, name: str, parent: int | None, target: Path, only: Container[str] | None, depth: int) -> None:
        folder = os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
        try:
            target.mkdir(parents=True)
            for each in os.listdir(folder):  # noqa: PTH208  # A descriptor has no Path.
                if only is not None and each not in only:
                    continue
                self._count(entries=1, depth=depth)
                # A turn that is still running may remove what was just listed.
                with contextlib.suppress(FileNotFoundError):
                    mode = os.stat(each, dir_fd=folder, follow_symlinks=False).st_mode
                    if stat.S_ISLNK(mode):
                        (target / each).symlink_to(os.readlink(each, dir_fd=folder))
                    elif stat.S_ISDIR(mode):
                        self._folder(each, folder, target / each, None, depth + 1)
                    elif stat.S_ISREG(mode):
                        self._file(each, folder, target / each)
        finally:
            os.close(folder)

    def _file(self, name: str, folder: int, target: Path) -> None:
        with open_regular(name, folder) as source, target.open("xb") as copy:
            details = os.fstat(source.fileno())
            self._count(size=details.st_size)
            left = details.st_size
            while chunk := source.read(min(left, 2**20)):
                left -= copy.write(chunk)
        target.chmod(details.st_mode & 0o777)
        os.utime(target, ns=(details.st_atime_ns, details.st_mtime_ns))

    def _count(self, entries: int = 0, size: int = 0, depth: int = 0) -> None:
        self._entries, self._bytes = self._entries + entries, self._bytes + size
        if self._entries > MOST_COPIED or self._bytes > MOST_COPIED_BYTES or depth > DEEPEST_COPIED:
            raise Refused(
                f"The workspace is too large to copy. A fork takes up to {MOST_COPIED_BYTES // 10**6} MB "
                f"in {MOST_COPIED:,} files, {DEEPEST_COPIED} folders deep."
            )


def remove(folder: Path) -> None:
    """Also what an agent has made read-only, or nested without end. Nothing may be running in it."""
    with contextlib.suppress(FileNotFoundError):
        _empty(folder)
        folder.rmdir()


def _empty(folder: Path) -> None:
    folder.chmod(0o700)
    pending = [folder]
    while pending:
        each = pending.pop()
        for entry in list(each.iterdir()):
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
            else:
                # Moved to the top, so that no path grows too long.
                entry.chmod(0o700)
                pending.append(entry.rename(folder / uuid4().hex))
        if each != folder:
            each.rmdir()

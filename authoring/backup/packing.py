"""Putting a folder in a backup while agents change it. No step of a path is opened through a link."""

import os
import stat
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, TypeVar

from authoring.backup.archive import BackupError, Writer
from runtime.workspace_files import open_regular

T = TypeVar("T")

DEEPEST = 100
LONGEST_PATH = 3000
"""With the data folder's own path in front, it must still be one that the system takes."""
LARGEST_HOLE = 2**30


class Unreadable(Exception):
    pass


class Packer:
    def __init__(self, archive: Writer, warn: Callable[[str], None]) -> None:
        self._archive, self._warn = archive, warn
        self._hard_linked: dict[tuple[int, ...], str] = {}

    def pack(self, folder: Path) -> None:
        # The folder itself is the admin's, who may have linked it to another disk.
        if folder.exists():
            self._entry(str(folder.resolve()), None, folder.name)

    def _entry(self, name: str, parent: int | None, path: str) -> None:
        try:
            if path.count("/") > DEEPEST or len(os.fsencode(path)) > LONGEST_PATH:
                raise Unreadable("it is nested too deeply")
            details = _read(lambda: os.stat(name, dir_fd=parent, follow_symlinks=False))
            entry = tarfile.TarInfo(path)
            entry.mode, entry.mtime = details.st_mode & 0o777, int(details.st_mtime)
            if stat.S_ISLNK(details.st_mode):
                entry.type, entry.linkname = tarfile.SYMTYPE, _read(lambda: os.readlink(name, dir_fd=parent))
                self._archive.add(entry)
            elif stat.S_ISDIR(details.st_mode):
                self._folder(_read(lambda: os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)), entry)
            elif stat.S_ISREG(details.st_mode) and parent is not None:
                with _read(lambda: open_regular(name, parent)) as source:
                    self._file(source, entry)
        except Unreadable as error:
            if isinstance(error.__cause__, FileNotFoundError):
                return
            # An agent must not be able to stop the backups, but all else is Greenroom's own, and has to be whole.
            if not path.startswith("workspaces/"):
                raise BackupError(f"Cannot read {path!r} in the data folder: {error}.") from error
            self._warn(f"{path[:200]!r} is not in the backup as it stands: {error}.")

    def _folder(self, folder: int, entry: tarfile.TarInfo) -> None:
        try:
            entry.type = tarfile.DIRTYPE
            self._archive.add(entry)
            if entry.name.count("/") == 1:
                self._hard_linked.clear()
            for name in sorted(_read(lambda: os.listdir(folder))):  # A descriptor has no Path.
                self._entry(name, folder, f"{entry.name}/{name}")
        finally:
            os.close(folder)

    def _file(self, source: IO[bytes], entry: tarfile.TarInfo) -> None:
        details = os.fstat(source.fileno())
        if _mostly_holes(source, details):
            raise Unreadable("it has over 1 GB of holes")
        if details.st_nlink > 1:
            identity = (details.st_dev, details.st_ino, details.st_ctime_ns)
            if (first := self._hard_linked.setdefault(identity, entry.name)) != entry.name:
                entry.type, entry.linkname = tarfile.LNKTYPE, first
                return self._archive.add(entry)
        entry.size = details.st_size
        self._archive.add(entry, padded := Padded(source))
        if padded.fault:
            raise Unreadable(padded.fault)
        return None


class Padded:
    """The archive states a file's size before its bytes, so one that ends early is filled up with zeros."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source, self.fault = source, ""

    def read(self, size: int) -> bytes:
        data = b""
        try:
            if not self.fault and len(data := self._source.read(size)) < size:
                self.fault = "it shrank while it was read"
        except OSError as error:
            self.fault = error.strerror or str(error)
        return data.ljust(size, b"\0")


def _mostly_holes(source: IO[bytes], details: os.stat_result) -> bool:
    """A sparse terabyte costs an agent nothing. A compressed file also has few blocks, but no hole."""
    if details.st_size - details.st_blocks * 512 <= LARGEST_HOLE:
        return False
    first_hole = _read(lambda: os.lseek(source.fileno(), 0, os.SEEK_HOLE))
    os.lseek(source.fileno(), 0, os.SEEK_SET)
    return first_hole < details.st_size


def _read(step: Callable[[], T]) -> T:
    """Tells a failure to read from a failure to write the archive."""
    try:
        return step()
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from error

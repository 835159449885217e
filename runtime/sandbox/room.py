"""How much a sandbox's lasting folders may hold. It is measured from outside, without following a link."""

import asyncio
import contextlib
import os
import stat
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

POLL_SECONDS = 0.1
RECOUNT_SECONDS = 5
DEEPEST = 100


@dataclass(frozen=True)
class Size:
    bytes: int = 0
    files: int = 0
    hidden: bool = False
    """Some folder could not be looked into, and may hold anything."""

    def __add__(self, other: "Size") -> "Size":
        return Size(self.bytes + other.bytes, self.files + other.files, self.hidden or other.hidden)

    def passes(self, other: "Size") -> bool:
        return self.bytes > other.bytes or self.files > other.files or self.hidden > other.hidden


class Room:
    """A count reads every folder. So it is made only once the disk has lost enough space to have filled them."""

    def __init__(self, folders: Sequence[Path], most: Size) -> None:
        self.folders, self.most = folders, most
        self.used = Size()
        self._free = self._free_on_disk()
        self._lost = Size()
        self._recount_at: float | None = None
        self._counting = asyncio.Lock()

    @property
    def full(self) -> bool:
        return self.used.passes(self.most)

    def takes_no_writes(self, lasting: bool) -> bool:
        """A lasting program may need to write before it can delete anything."""
        return self.used.passes(self.most + self.most if lasting else self.most)

    async def look(self) -> None:
        """Before and after a command."""
        await self._look(self.most)

    async def outgrown(self) -> None:
        """Returns once the folders have grown past the limit or, if they began beyond it, by a tenth of it."""
        ceiling = self._ceiling()
        while not self.used.passes(ceiling):
            if not self.full or not self._ceiling().passes(ceiling):
                ceiling = self._ceiling()
            await asyncio.sleep(POLL_SECONDS)
            await self._look(ceiling)

    def complaint(self) -> str:
        if self.used.hidden:
            return (
                f"the workspace counts as full, since a folder in it cannot be listed or is over {DEEPEST} deep. "
                "Nothing can be written until you make it readable with chmod, or delete it"
            )
        return (
            f"the workspace is full: it holds {self.used.bytes / 10**6:,.1f} MB in {self.used.files:,} files, and may "
            f"hold {self.most.bytes // 10**6:,} MB in {self.most.files:,}. Delete files before you write any more"
        )

    def _ceiling(self) -> Size:
        if not self.full:
            return self.most
        grown = self.used + Size(self.most.bytes // 10, self.most.files // 10)
        return Size(max(grown.bytes, self.most.bytes), max(grown.files, self.most.files), grown.hidden)

    async def _look(self, ceiling: Size) -> None:
        async with self._counting:
            before, self._free = self._free, self._free_on_disk()
            self._lost += Size(max(0, before.bytes - self._free.bytes), max(0, before.files - self._free.files))
            began = time.monotonic()
            # What others delete can hide what is written here, so it is also counted now and then.
            due = self._recount_at is None or (began > self._recount_at and self._lost != Size())
            if due or (self.used + self._lost).passes(ceiling):
                self.used, self._lost = await asyncio.to_thread(size_of, self.folders), Size()
                self._recount_at = began + max(RECOUNT_SECONDS, 20 * (time.monotonic() - began))

    def _free_on_disk(self) -> Size:
        try:
            disk = os.statvfs(self.folders[0])
        except OSError:
            return Size()
        return Size(disk.f_bfree * disk.f_frsize, disk.f_ffree)


def size_of(folders: Sequence[Path]) -> Size:
    linked: set[int] = set()
    return sum((_size(str(folder), None, 0, linked) for folder in folders), Size())


def _size(name: str, parent: int | None, depth: int, linked: set[int]) -> Size:
    if depth > DEEPEST:
        return Size(hidden=True)
    size, files, inner = 0, 0, []
    try:
        folder = os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    except OSError as error:
        # Otherwise it has gone, or has become a link.
        return Size(hidden=isinstance(error, PermissionError))
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    details = entry.stat(follow_symlinks=False)
                    files += 1
                    size += 0 if details.st_ino in linked else details.st_blocks * 512
                    if stat.S_ISDIR(details.st_mode):
                        inner.append(entry.name)
                    elif details.st_nlink > 1:
                        linked.add(details.st_ino)
        return sum((_size(each, folder, depth + 1, linked) for each in inner), Size(size, files))
    except OSError as error:
        return Size(hidden=isinstance(error, PermissionError))
    finally:
        os.close(folder)

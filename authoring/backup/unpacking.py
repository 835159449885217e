"""Reading a backup into an empty folder, and checking it on the way. Nothing in it can lead outside that folder."""

import os
import shutil
import tarfile
from pathlib import Path
from typing import IO

from authoring.backup.archive import END, LARGEST_NOTE, SECRET_KEY, TABLES, Damaged, End, Entries, Manifest


def unpack(entries: Entries, manifest: Manifest, target: Path) -> End:
    (target / TABLES).mkdir()
    # An entry may only go in a folder that was made here, and replaces nothing, so none is written through a link.
    open_folders: list[tarfile.TarInfo] = []
    for entry, content in entries:
        parent, _, name = entry.name.rpartition("/")
        while open_folders and open_folders[-1].name != parent:
            _finish(open_folders.pop(), target)
        if entry.name == END:
            if not (target / SECRET_KEY).is_file():
                raise Damaged("it has no secret key")
            return End.model_validate_json(content.read(LARGEST_NOTE))
        own = entry.isreg() and (entry.name == SECRET_KEY or parent == TABLES)
        if name in ("", ".", "..") or not (own or open_folders or (entry.isdir() and entry.name in manifest.folders)):
            raise Damaged(f"{entry.name!r} has no place in a data folder")
        try:
            _make(entry, content, target)
        except FileExistsError as error:
            raise Damaged(f"it has {entry.name!r} twice") from error
        if entry.isdir():
            open_folders.append(entry)
    raise Damaged("its end is missing")


def _make(entry: tarfile.TarInfo, content: IO[bytes], target: Path) -> None:
    path = target / entry.name
    if entry.isdir():
        path.mkdir(mode=0o700)
    elif entry.isreg():
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
        _finish(entry, target)
    elif entry.issym():
        path.symlink_to(entry.linkname)
    elif entry.islnk() and _is_beside(entry, target):
        path.hardlink_to(target / entry.linkname)
    else:
        raise Damaged(f"{entry.name!r} is no file or folder of its own")


def _is_beside(link: tarfile.TarInfo, target: Path) -> bool:
    """Whether a hard link is to a file of the same workspace."""
    first = target / link.linkname
    within = link.linkname.split("/")[:2] == link.name.split("/")[:2]
    return within and os.path.realpath(first) == str(first) and first.is_file()


def _finish(entry: tarfile.TarInfo, target: Path) -> None:
    """A folder gets its mode last, since that may forbid writing in it."""
    os.utime(target / entry.name, (entry.mtime, entry.mtime))
    (target / entry.name).chmod(entry.mode & 0o777)

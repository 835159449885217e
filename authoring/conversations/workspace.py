"""The files of a workspace, as the server reaches them.

An agent can plant links here, and swap one in at any moment. So every step of a path is opened without following one.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

MOST_LISTED = 500
DEEPEST_LISTED = 20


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


def open_file(workspace: Path, name: str) -> IO[bytes]:
    with _parent(workspace, name) as (folder, last):
        descriptor = os.open(last, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise FileNotFoundError(name)
    return os.fdopen(descriptor, "rb")


def add_file(workspace: Path, name: str, content: IO[bytes]) -> None:
    """Store an upload. It takes a numbered name rather than replace a file."""
    workspace.mkdir(parents=True, exist_ok=True)
    with _parent(workspace, name, create=True) as (folder, last):
        free, number = last, 1
        while True:
            try:
                descriptor = os.open(free, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder)
                break
            except FileExistsError:
                number += 1
                free = f"{Path(last).stem}-{number}{Path(last).suffix}"
    with os.fdopen(descriptor, "wb") as target:
        shutil.copyfileobj(content, target)


@contextlib.contextmanager
def _parent(workspace: Path, name: str, create: bool = False) -> Iterator[tuple[int, str]]:
    *steps, last = name.split("/")
    if ".." in (*steps, last) or "\0" in name:
        raise FileNotFoundError(name)
    with contextlib.ExitStack() as opened:
        folder = os.open(workspace, os.O_DIRECTORY)
        opened.callback(os.close, folder)
        for step in steps:
            if create:
                with contextlib.suppress(FileExistsError):
                    os.mkdir(step, dir_fd=folder)
            folder = os.open(step, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            opened.callback(os.close, folder)
        yield folder, last

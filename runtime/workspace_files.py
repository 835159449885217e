"""Opening and adding a workspace's files from outside the sandbox.

An agent can plant links there, and swap one in at any moment. So every step of a path is opened without following one.
"""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO


def open_file(workspace: Path, name: str) -> IO[bytes]:
    with _parent(workspace, name) as (folder, last):
        return open_regular(last, folder)


def add_copy(workspace: Path, name: str, source: Path) -> str:
    """Returns the last part of its name, which is numbered rather than replace a file that differs."""
    workspace.mkdir(parents=True, exist_ok=True)
    with _parent(workspace, name, create=True) as (folder, last):
        free, number = last, 1
        while True:
            try:
                descriptor = os.open(free, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder)
                break
            except FileExistsError:
                if _is_copy(free, folder, source):
                    return free
                number += 1
                free = f"{Path(last).stem}-{number}{Path(last).suffix}"
    with os.fdopen(descriptor, "wb") as target, source.open("rb") as content:
        shutil.copyfileobj(content, target)
    return free


def _is_copy(name: str, folder: int, source: Path) -> bool:
    with contextlib.suppress(OSError), open_regular(name, folder) as there:
        size = source.stat().st_size
        return os.fstat(there.fileno()).st_size == size and there.read(size) == source.read_bytes()
    return False


def open_regular(name: str, folder: int) -> IO[bytes]:
    descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise FileNotFoundError(name)
    return os.fdopen(descriptor, "rb")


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

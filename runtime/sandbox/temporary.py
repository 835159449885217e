"""Folders that Greenroom lends to a sandbox. Each is locked while in use, so those of a killed process can be told."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from runtime.tools.tool import ToolFailed

UNLOCKED_SECONDS = 10
"""A folder is made before it is locked, so a new one is left alone."""


@contextlib.contextmanager
def temporary_folder(parent: Path | None) -> Iterator[Path]:
    try:
        if parent:
            make_private(parent)
            _sweep_once(parent)
        made = tempfile.TemporaryDirectory(prefix="greenroom-", dir=parent, ignore_cleanup_errors=True)
    except OSError as error:
        raise ToolFailed(f"Nothing ran: Greenroom cannot make a folder in its own data ({error.strerror}).") from error
    with made as folder, _locked(Path(folder)):
        yield Path(folder)


def make_private(folder: Path) -> None:
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)


def sweep(parent: Path) -> None:
    for folder in parent.glob("greenroom-*"):
        with contextlib.suppress(OSError, RecursionError), _locked(folder) as abandoned:
            if abandoned and time.time() - folder.stat().st_mtime > UNLOCKED_SECONDS:
                shutil.rmtree(folder)


_sweep_once = cache(sweep)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    import fcntl  # Windows lacks it, and still runs agents that need no sandbox.

    descriptor, taken = os.open(folder, os.O_RDONLY | os.O_DIRECTORY), False
    try:
        with contextlib.suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            taken = True
        yield taken
    finally:
        os.close(descriptor)

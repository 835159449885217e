"""Open a path that has been checked, while other sandboxes may be changing the folders on the way to it."""

import contextlib
import os
import stat
from pathlib import Path
from typing import Literal

from runtime.tools.tool import ToolFailed


def pin(path: Path, make: Literal["folder", "file"] | None = None) -> int:
    """A descriptor for a resolved path, reached one step at a time. Any link on the way is new, and is refused."""
    flags = getattr(os, "O_PATH", os.O_RDONLY | os.O_NONBLOCK) | os.O_NOFOLLOW
    here = os.open("/", flags)
    try:
        for depth, name in enumerate(path.parts[1:], start=2):
            try:
                following = os.open(name, flags, dir_fd=here)
            except FileNotFoundError:
                if make is None:
                    raise
                _make(name, here, is_file=make == "file" and depth == len(path.parts))
                following = os.open(name, flags, dir_fd=here)
            os.close(here)
            here = following
            if stat.S_ISLNK(os.fstat(here).st_mode):
                raise ToolFailed(f"Nothing ran: {name} is a link, and was not when its grant was checked.")
        return os.dup(here)
    except PermissionError as error:
        raise ToolFailed(f"Nothing ran: Greenroom itself may not open or make {error.filename}.") from error
    finally:
        os.close(here)


def _make(name: str, folder: int, is_file: bool) -> None:
    with contextlib.suppress(FileExistsError):
        if is_file:
            os.close(os.open(name, os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder))
        else:
            os.mkdir(name, dir_fd=folder)

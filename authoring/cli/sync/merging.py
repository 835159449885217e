"""Both sides' edits to one file, joined when git still has the text that they began from."""

import os
import re
import subprocess
from pathlib import Path

from authoring.cli.sync.state import digest, with_lf
from runtime.text.changes import merge


def merged(root: Path, base: str | None, mine: str | None, theirs: str | None) -> str | None:
    """`base` is a digest. None when the edits overlap, or a side has no such file."""
    if base is None or mine is None or theirs is None or (before := _from_git(root, base)) is None:
        return None
    result = merge(before, with_lf(mine), with_lf(theirs))
    if not result.clean:
        return None
    return result.text.replace("\n", "\r\n") if "\r\n" in mine else result.text


def _from_git(root: Path, name: str) -> str | None:
    if not re.fullmatch("[0-9a-f]{40}", name):
        return None
    environment = {"PATH": os.environ.get("PATH", os.defpath), "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        command = ["git", "cat-file", "blob", name]
        text = subprocess.check_output(command, cwd=root, env=environment, stderr=subprocess.DEVNULL).decode()
    except (OSError, subprocess.CalledProcessError, UnicodeDecodeError):
        return None
    return text if digest(text) == name else None

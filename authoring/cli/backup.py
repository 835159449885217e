import argparse
import os
import sys
from datetime import UTC, datetime
from pathlib import Path

from authoring import home, startup
from authoring.backup.archive import FOLDERS
from authoring.cli.exits import SUCCESS, SetupError
from authoring.cli.printing import note
from authoring.cli.unmigrated import database_as_it_is


def main(arguments: argparse.Namespace) -> int:
    startup.refuse_half_restored()
    # Loading the settings would make a new key, and a backup with that could not read its own secrets.
    if not home.secret_key_file().exists() or not home.is_installation():
        raise SetupError(
            f"No installation is in {home.folder()}. Set GREENROOM_HOME and DATABASE_URL as the server has them."
        )
    # To say that it has them, and to have none, would make a restore move the live ones aside.
    with_workspaces = not arguments.no_workspaces and home.workspaces().is_dir()
    if not (with_workspaces or arguments.no_workspaces):
        warn(f"{home.workspaces()} does not exist, so this backup is one without workspaces.")
    folders = [name for name in FOLDERS if with_workspaces or name != "workspaces"]
    path = _target(arguments.file)
    with database_as_it_is():
        from authoring.backup import making

        if path:
            making.write_file(path, folders, warn)
            print(path)
        else:
            making.write(sys.stdout.buffer, folders, warn)
            sys.stdout.buffer.flush()
    return SUCCESS


def warn(text: str) -> None:
    note(f"warning: {text}")


def _target(given: str) -> Path | None:
    """None stands for standard output."""
    if given == "-":
        if sys.stdout.isatty():
            raise SetupError("A backup is not text. Send it to a file or a pipe.")
        return None
    path = Path(given)
    if path.is_dir() or given.endswith("/"):
        path /= f"greenroom-{datetime.now(UTC):%Y%m%d-%H%M%S}.tar.gz"
    if os.path.lexists(path):
        raise SetupError(f"{path} exists, and a backup overwrites nothing. Choose another name, or give a folder.")
    if not path.parent.is_dir():
        raise SetupError(f"There is no folder {path.parent}.")
    return path

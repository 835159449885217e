import argparse
import sys
from pathlib import Path
from shlex import quote

from authoring import home
from authoring.cli.backup import warn
from authoring.cli.exits import SUCCESS, SetupError
from authoring.cli.unmigrated import database_as_it_is


def main(arguments: argparse.Namespace) -> int:
    if Path(arguments.file).is_dir():
        raise SetupError(f"{arguments.file} is a folder. Name the .tar.gz file that `greenroom backup` wrote.")
    try:
        source = sys.stdin.buffer if arguments.file == "-" else Path(arguments.file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise SetupError(f"Cannot read {arguments.file}: {error.strerror}.") from error
    had_key = home.secret_key_file().exists()
    with source, database_as_it_is():
        from authoring.audit.trail import record
        from authoring.backup.restoring import restore

        manifest, aside = restore(source, arguments.replace, had_key, warn)
        what = f"the backup of {manifest.created:%Y-%m-%d %H:%M} UTC"
        record(None, "settings", f"restored {what} on the command line")
    print(f"Restored {what} into {home.folder()}.")
    if aside.exists():
        print(f"What was there before is in {aside}.{_way_back(aside)}")
    return SUCCESS


def _way_back(aside: Path) -> str:
    if (backup := aside / "backup.tar.gz").exists():
        return f" To go back to it:\n  greenroom restore {quote(str(backup))} --replace"
    if (aside / home.database().name).exists():
        backing_up = f"GREENROOM_HOME={quote(str(aside))} DATABASE_URL= REDIS_URL= greenroom backup -"
        return f" To go back to it:\n  {backing_up} | greenroom restore - --replace"
    return ""

"""Restoring a backup. All of it is unpacked and loaded beside what is there, and only then takes its place."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Q
from django.utils import timezone
from filelock import FileLock, Timeout

from authoring import home, startup
from authoring.backup import archive, making
from authoring.backup.archive import FOLDERS, SECRET_KEY, TABLES, BackupError, Manifest
from authoring.backup.loading import load
from authoring.backup.schema import Schema
from authoring.backup.unpacking import unpack
from authoring.budgets.ledger import settle_abandoned
from authoring.conversations.workspace import remove
from authoring.evals.records import close_abandoned

STOP_IT = "Stop it first, or restore beside it, with another GREENROOM_HOME and database."
OTHER_TABLES = (
    "The backup's tables are not those of its migrations. Restore it with the versions of Django and django-allauth "
    "that made it."
)


def restore(source: IO[bytes], replace: bool, had_key: bool, warn: Callable[[str], None]) -> tuple[Manifest, Path]:
    """Also returns where it keeps what was there, a folder that exists only if there was something."""
    staging, aside = home.folder() / "restore.partial", _name_for_aside()
    with _alone():
        _check_folder()
        occupied = _has_files() or _has_people()
        if occupied and not replace:
            raise BackupError(f"{home.folder()} holds an installation. Add --replace, which keeps that aside.")
        if occupied and connection.vendor == "sqlite" and not home.database().exists():
            warn("This data folder had no SQLite database. If it is used with PostgreSQL, set DATABASE_URL and repeat.")
        remove(staging)
        staging.mkdir(mode=0o700)
        try:
            with archive.reading(source) as entries:
                manifest = archive.read_manifest(entries)
                schema = Schema(manifest.migrations, f"The backup, made by Greenroom {manifest.greenroom},")
                if schema.columns() != manifest.columns:
                    raise BackupError(OTHER_TABLES)
                end = unpack(entries, manifest, staging)
            with _new_database(staging, aside, manifest, warn):
                load(schema, staging / TABLES, end, warn)
                _swap(staging, aside, manifest)
            home.unfinished_restore().unlink()
            if not (occupied or had_key):
                remove(aside)
        finally:
            remove(staging)
            # Nothing has been moved, so it holds at most a copy.
            if not home.unfinished_restore().exists() and not (aside / SECRET_KEY).exists():
                remove(aside)
    settings.SECRET_KEY = home.secret_key()
    startup.open_database()
    # Here and not at the next start, where a new worker could have the number of the one that held them.
    settle_abandoned(Q())
    close_abandoned(Q())
    return manifest, aside


def _name_for_aside() -> Path:
    return home.folder() / f"replaced-{timezone.now():%Y%m%d-%H%M%S-%f}"


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(FileLock(home.running_lock(), timeout=0))
        except Timeout:
            raise BackupError(f"Greenroom is running on this data folder. {STOP_IT}") from None
        held.enter_context(FileLock(home.folder() / "migrate.lock"))
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(
                    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND usename = user "
                    "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
                )
                if others := cursor.fetchone()[0]:
                    raise BackupError(f"A server or worker is using this database ({others} connections). {STOP_IT}")
        yield


def _check_folder() -> None:
    if os.geteuid() == 0 != home.folder().stat().st_uid:
        raise BackupError(f"Run this as the owner of {home.folder()}, who could not read files that root restores.")
    for folder in (home.folder() / name for name in FOLDERS):
        if folder.is_symlink() or folder.is_mount():
            raise BackupError(
                f"{folder} is a link or a mount, which cannot be swapped. Restore into a new data folder."
            )


def _has_files() -> bool:
    if connection.vendor != "sqlite" and home.database().exists():
        return True
    return any(any((home.folder() / name).glob("*")) for name in FOLDERS)


def _has_people() -> bool:
    if connection.vendor == "sqlite" and not home.database().exists():
        return False
    try:
        people = Schema.of_database().tables.get("accounts_person")
        return bool(people and people._base_manager.exists())
    except (DatabaseError, BackupError):
        # A file can be moved aside even if it is damaged or too new, and those are two reasons to restore.
        if connection.vendor == "sqlite":
            return True
        raise


@contextlib.contextmanager
def _new_database(staging: Path, aside: Path, manifest: Manifest, warn: Callable[[str], None]) -> Iterator[None]:
    """Inside, Django sees an empty database. A failure leaves the old one as it was."""
    if connection.vendor == "sqlite":
        connection.close()
        draft = staging / home.database().name
        draft.touch(mode=0o600)
        connection.settings_dict["NAME"] = draft
        try:
            yield
        finally:
            connection.close()
            connection.settings_dict["NAME"] = home.database()
        return
    if _has_people():
        aside.mkdir(mode=0o700)
        making.write_file(aside / "backup.tar.gz", manifest.folders, warn)
    with transaction.atomic():
        Schema.of_database().drop()
        yield


def _swap(staging: Path, aside: Path, manifest: Manifest) -> None:
    if connection.vendor == "sqlite":
        # Closing moves the write-ahead log into the file.
        connection.close()
    # What is about to be renamed must be on the disk first.
    os.sync()
    database = home.database().name
    names = [SECRET_KEY, database, f"{database}-wal", f"{database}-shm", *manifest.folders]
    aside.mkdir(mode=0o700, exist_ok=True)
    home.unfinished_restore().touch()
    for source, target in ((home.folder(), aside), (staging, home.folder())):
        for name in names:
            if (source / name).exists():
                (source / name).rename(target / name)

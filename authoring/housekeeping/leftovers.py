"""Removes what nothing refers to any more. Each chore returns how many things it removed."""

import asyncio
import contextlib
import math
import os
import re
import time
from pathlib import Path
from uuid import UUID

from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import connection
from django.utils import timezone

from authoring import home
from authoring.accounts.models import Cached, Invite, SignInLink
from authoring.connections.models import Record
from authoring.conversations import workspace
from authoring.conversations.models import Conversation
from authoring.documents.holding import RECEIPT_SECONDS, forget_unused, store
from authoring.documents.models import Held, PendingDocument
from authoring.secrets.models import PastedKey
from authoring.storage.database import in_database
from runtime.sandbox import temporary

GRACE_SECONDS = 2 * RECEIPT_SECONDS
"""A file is written before the row that refers to it, and an upload's receipt may still be handed in."""
ROW_FOLLOWS_FILE_SECONDS = 600
NOTE = "database_in_use"
STARTED = time.time()


async def delete_expired() -> int:
    now = timezone.now()
    expired = [kind.objects.filter(expires__lt=now) for kind in (SignInLink, Invite, Cached, Record, PastedKey)]
    return sum(
        [(await in_database(rows.delete))[0] for rows in (*expired, Session.objects.filter(expire_date__lt=now))]
    )


async def remove_unused_documents() -> int:
    from runtime.knowledge import index

    await asyncio.to_thread(index.prune, store())
    unused = await _unused_originals(await _all_known_since(), time.time() - GRACE_SECONDS)
    for original in unused:
        await in_database(forget_unused, [original.parent.name])
    return len(unused)


async def remove_orphaned_folders() -> int:
    await asyncio.to_thread(temporary.sweep, home.temporary())
    orphans = await _orphaned_folders(await _all_known_since(), time.time() - GRACE_SECONDS)
    for folder in orphans:
        await asyncio.to_thread(workspace.remove, folder)
    return len(orphans)


async def _unused_originals(after: float, before: float) -> list[Path]:
    from runtime.knowledge import index

    found = await _written_between(after, before, home.documents(), "[0-9a-f]{64}", "original")
    # Text in an agent's file, and what the command line ran, have no row. They stay while an index has them.
    kept = await asyncio.to_thread(index.indexed_documents, store()) | await in_database(_referred_to)
    return [original for original in found if original.parent.name not in kept]


async def _orphaned_folders(after: float, before: float) -> list[Path]:
    parents = home.workspaces(), home.results()
    found = [each for parent in parents for each in await _written_between(after, before, parent, "[0-9a-f]{32}")]
    known = await in_database(lambda: set(Conversation.objects.values_list("id", flat=True))) if found else set()
    return [folder for folder in found if UUID(folder.name) not in known]


async def _all_known_since() -> float:
    """Anything older may be another database's. A wrong DATABASE_URL must not cost anyone their files."""
    if (marked := _last_marked()) < STARTED:
        # A copy that was taken after the last mark, and put back while Greenroom was stopped, has that mark too.
        # What it knows nothing of is dated back, which spares it.
        for unknown in (_unused_originals, _orphaned_folders):
            for path in await unknown(marked - ROW_FOLLOWS_FILE_SECONDS, STARTED):
                with contextlib.suppress(FileNotFoundError):
                    os.utime(path, (0, 0))
    return (await in_database(note_of_database)).stat().st_mtime


def _last_marked() -> float:
    try:
        return int((home.folder() / NOTE).read_text().partition(" ")[0]) / 1e9
    except (FileNotFoundError, ValueError):
        return math.inf


def _referred_to() -> set[str]:
    return {sha256 for kind in (Held, PendingDocument) for sha256 in kind.objects.values_list("sha256", flat=True)}


def note_of_database() -> Path:
    """The file's own time says since when the database has known of all that is in this data folder.

    Each call leaves a new mark, the time, in both. Another database, or an older copy of this one, lacks the last.
    """
    note, mark, tables = home.folder() / NOTE, time.time_ns(), _identity_of_tables()
    unbroken = note.exists() and note.read_text() == f"{cache.get(note.name)} {tables}"
    since = note.stat().st_mtime if unbroken else time.time()
    cache.set(note.name, mark, timeout=None)
    note.write_text(f"{mark} {tables}")
    os.utime(note, (since, since))
    return note


def _identity_of_tables() -> int:
    """pg_restore makes them anew, which gives away even a dump that has the last mark."""
    if connection.vendor != "postgresql":
        return 0
    with connection.cursor() as cursor:
        cursor.execute("SELECT %s::regclass::oid", [Conversation._meta.db_table])
        return int(cursor.fetchone()[0])


async def _written_between(after: float, before: float, parent: Path, name: str, inside: str = "") -> list[Path]:
    def is_between(path: Path) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return after < path.stat().st_mtime < before
        return False

    ours = (each / inside for each in parent.glob("*") if re.fullmatch(name, each.name) and not each.is_symlink())
    return await asyncio.to_thread(lambda: list(filter(is_between, ours)))

"""Removes what nothing refers to any more. Each chore returns how many things it removed."""

import asyncio
import contextlib
import os
import re
import time
from pathlib import Path
from uuid import UUID, uuid4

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


async def delete_expired() -> int:
    now = timezone.now()
    expired = [kind.objects.filter(expires__lt=now) for kind in (SignInLink, Invite, Cached, Record, PastedKey)]
    return sum(
        [(await in_database(rows.delete))[0] for rows in (*expired, Session.objects.filter(expire_date__lt=now))]
    )


async def remove_unused_documents() -> int:
    from runtime.knowledge import index

    await asyncio.to_thread(index.prune, store())
    old = await _left_behind(home.documents(), "[0-9a-f]{64}", "original")
    # Text in an agent's file, and what the command line ran, have no row. They stay while an index has them.
    kept = await asyncio.to_thread(index.indexed_documents, store()) | await in_database(_referred_to)
    unused = {folder.name for folder in old} - kept
    for sha256 in unused:
        await in_database(forget_unused, [sha256])
    return len(unused)


async def remove_orphaned_folders() -> int:
    await asyncio.to_thread(temporary.sweep, home.temporary())
    old = [
        each for parent in (home.workspaces(), home.results()) for each in await _left_behind(parent, "[0-9a-f]{32}")
    ]
    known = await in_database(lambda: set(Conversation.objects.values_list("id", flat=True))) if old else set()
    orphans = [folder for folder in old if UUID(folder.name) not in known]
    for folder in orphans:
        await asyncio.to_thread(workspace.remove, folder)
    return len(orphans)


def _referred_to() -> set[str]:
    return {sha256 for kind in (Held, PendingDocument) for sha256 in kind.objects.values_list("sha256", flat=True)}


def note_of_database() -> Path:
    """The file's own time says since when the database has known of all that is in this data folder.

    Each call leaves a new mark in both. Another database, or an older copy of this one, lacks the last.
    """
    note, mark, tables = home.folder() / "database_in_use", uuid4().hex, _identity_of_tables()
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


async def _left_behind(parent: Path, name: str, dated_by: str = "") -> list[Path]:
    """Anything older than the note may be another database's. A wrong DATABASE_URL must not cost anyone their files."""
    since = (await in_database(note_of_database)).stat().st_mtime

    def is_old(folder: Path) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return since < (folder / dated_by).stat().st_mtime < time.time() - GRACE_SECONDS
        return False

    ours = (each for each in parent.glob("*") if re.fullmatch(name, each.name) and not each.is_symlink())
    return await asyncio.to_thread(lambda: list(filter(is_old, ours)))

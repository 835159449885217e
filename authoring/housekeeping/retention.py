"""Deletes what is older than an admin wants to keep. Each chore returns how many things it removed."""

import asyncio
import contextlib
from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from uuid import UUID, uuid4

from asgiref.sync import sync_to_async
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from authoring import home
from authoring.audit.models import Entry
from authoring.conversations import live, stopping, workspace
from authoring.conversations.deleting import clear_up_after
from authoring.conversations.models import Conversation
from authoring.conversations.revoking import rights_changed
from authoring.conversations.routing import where_it_runs
from authoring.installation.server_settings import server_settings
from authoring.refusals import Conflict
from authoring.schedules.models import OPEN, Run
from authoring.storage.database import in_database
from runtime.events import Context, Notice

BATCH = 50
"""Small, so that no turn waits long for the database."""
MOST_EMPTIED = 200
"""In one round, since each loads its log."""


async def delete_conversations_of_people() -> int:
    return await _delete_idle(Q(origin=""), await _cutoff("conversations"))


async def delete_automatic_runs() -> int:
    return await _delete_idle(~Q(origin=""), await _cutoff("automatic_runs"))


async def delete_schedule_history() -> int:
    cutoff = await _cutoff("automatic_runs")
    ended = Run.objects.exclude(status__in=OPEN).filter(conversation=None)
    return await _delete_rows(ended.filter(due__lt=cutoff)) if cutoff else 0


async def delete_audit_entries() -> int:
    cutoff = await _cutoff("audit_entries")
    return await _delete_rows(Entry.objects.filter(created__lt=cutoff)) if cutoff else 0


async def empty_idle_workspaces() -> int:
    if not (cutoff := await _cutoff("workspaces")):
        return 0
    idle = _idle(cutoff, await _in_use())
    ids = await in_database(lambda: list(idle.values_list("id", flat=True)))
    filled = filter(_has_files, (Conversation(id=id) for id in ids))
    emptied = 0
    for each in await asyncio.to_thread(lambda: list(islice(filled, MOST_EMPTIED))):
        with contextlib.suppress(Conflict):  # Its owner has just deleted it.
            if conversation := await in_database(idle.select_related("agent", "version").filter(id=each.id).first):
                emptied += await empty_workspace(conversation, cutoff)
    return emptied


@where_it_runs
async def empty_workspace(conversation: Conversation, cutoff: datetime) -> bool:
    """Where its turns run, so that none can begin between the last look and the move."""
    held = await live.get(conversation)
    seen = len(held.log.events)
    still_idle = await in_database(_idle(cutoff, set()).filter(id=conversation.id).exists)
    if not still_idle or held.has_something_ahead or held.followers or len(held.log.events) != seen:
        return False
    # If this process dies now, the folder is an orphan, and goes as one.
    moved = conversation.workspace.rename(home.workspaces() / uuid4().hex)
    since = f"{timezone.localdate(conversation.active):%Y-%m-%d}"
    told = f"The files in this conversation's workspace were deleted, because it had been idle since {since}."
    held.log.append(Notice(text=f"{told} An admin has set how long they are kept."))
    held.log.append(Context(text=told))
    await held.log.flush()
    if not (held.has_something_ahead or held.followers):
        await live.forget(conversation.id)
    await asyncio.to_thread(workspace.remove, moved)
    return True


async def _cutoff(what: str) -> datetime | None:
    days = getattr((await in_database(server_settings)).retention, what)
    return timezone.now() - timedelta(days=days) if days else None


async def _in_use() -> set[UUID]:
    return {each.id for each in await stopping.active()}


def _idle(cutoff: datetime, in_use: set[UUID]) -> QuerySet[Conversation]:
    resting = Conversation.objects.filter(active__lt=cutoff, awake=False)
    return resting.exclude(id__in=in_use).exclude(scheduled_run__status__in=OPEN)


def _has_files(conversation: Conversation) -> bool:
    try:
        return any(conversation.workspace.iterdir())
    except OSError:
        return False


async def _delete_idle(which: Q, cutoff: datetime | None) -> int:
    deleted = 0
    # In a thread of its own, since deleting calls back into the loop, which needs the database's threads.
    delete = sync_to_async(_delete_some, thread_sensitive=False)
    while cutoff and (count := await delete(_idle(cutoff, await _in_use()).filter(which))):
        deleted += count
    return deleted


def _delete_some(conversations: QuerySet[Conversation]) -> int:
    try:
        # Storing a message writes to the same row. So either the message comes first and keeps it, or is refused.
        with transaction.atomic():
            batch = list(conversations.select_for_update(of=["self"])[:BATCH])
            Conversation.objects.filter(id__in=[each.id for each in batch]).delete()
        if batch:
            clear_up_after(batch)
            rights_changed()
        return len(batch)
    finally:
        connection.close()


async def _delete_rows(rows: QuerySet[Any]) -> int:
    deleted = 0
    while count := (await in_database(rows.model.objects.filter(id__in=rows.values("id")[: 20 * BATCH]).delete))[0]:
        deleted += count
    return deleted

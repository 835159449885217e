"""Housekeeping. One machine calls it from a loop, and several from a periodic job."""

import asyncio
import logging

from filelock import FileLock, Timeout

from authoring import home
from authoring.housekeeping import leftovers, retention
from authoring.refusals import Conflict

logger = logging.getLogger(__name__)

EVERY_MINUTES = 10
FIRST_SECONDS = 60
CHORES = {
    "conversations": retention.delete_conversations_of_people,
    "automatic_runs": retention.delete_automatic_runs,
    "schedule_history": retention.delete_schedule_history,
    "audit_entries": retention.delete_audit_entries,
    "workspaces": retention.empty_idle_workspaces,
    "expired": leftovers.delete_expired,
    "documents": leftovers.remove_unused_documents,
    "folders": leftovers.remove_orphaned_folders,
}


async def run() -> list[str]:
    """Returns the chores that failed. None keeps the others from running."""
    try:
        lock = FileLock(home.folder() / "chores.lock", thread_local=False).acquire(timeout=0)
    except Timeout:
        raise Conflict("A clean-up is under way already.") from None
    removed, failed = {}, []
    with lock:
        for name, chore in CHORES.items():
            try:
                removed[name] = await chore()
            except Exception:
                logger.exception("Cleaning up %s failed", name)
                failed.append(name)
    if any(removed.values()):
        logger.info("Cleaned up", extra={"fields": removed})
    return failed


async def run_unattended() -> None:
    try:
        await run()
    except (Conflict, OSError) as error:
        logger.warning("The clean-up waits for its next time: %s", error)


async def keep_running() -> None:
    await asyncio.sleep(FIRST_SECONDS)
    while True:
        await run_unattended()
        await asyncio.sleep(EVERY_MINUTES * 60)

"""How a process gives its conversations up when it stops, and how the next takes them up."""

import asyncio
import contextlib
import logging
from uuid import UUID

from django.conf import settings
from django.db import Error

from authoring.conversations.live import get, loaded, winding_down
from authoring.conversations.models import Conversation
from authoring.evals import running as evals
from authoring.storage.database import in_database
from runtime.log import LogBroken
from runtime.running import INTERRUPTED, RunningTurn

logger = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 10


async def wind_down() -> None:
    """Give running turns time to finish. End the rest, so that each is billed for what it used."""
    winding_down.set()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(settings.STOP_SECONDS):
            while _under_way() or evals.going():
                await asyncio.sleep(0.05)
    for running in (unfinished := _under_way()):
        running.stop("interrupted", INTERRUPTED)
    ends = [asyncio.create_task(evals.interrupt_all()), *(running.ended for running in unfinished)]
    await asyncio.wait(ends, timeout=SHUTDOWN_SECONDS)


async def hand_back(conversation_id: UUID) -> bool:
    """Let another worker have it, unless its turn is under way. True if it has a question or a timer to see to."""
    live = loaded.get(conversation_id)
    if live is None or live.under_way:
        return False
    await live.abandon()
    return live.has_something_ahead


async def abandon_all() -> None:
    await asyncio.gather(evals.interrupt_all(), *(live.abandon() for live in list(loaded.values())))


def _under_way() -> list[RunningTurn]:
    return [live.running for live in loaded.values() if live.running and live.under_way]


async def recover_all() -> None:
    """End the turns that the last process left unfinished, and take up its timers."""
    unfinished = Conversation.objects.filter(awake=True).select_related("agent", "version")
    for conversation in await in_database(lambda: list(unfinished)):
        await take_up(conversation)


async def take_up(conversation: Conversation) -> None:
    """One log that cannot be read or mended must not hold up the others."""
    try:
        await (await get(conversation)).log.flush()
    except Error:
        raise
    except LogBroken:
        pass  # Its keeper reports it, and tries again.
    except Exception:
        logger.exception("The log of %s cannot be read", conversation.id)
        await in_database(Conversation.objects.filter(id=conversation.id).update, awake=False)

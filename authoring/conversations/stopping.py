"""Stopping many conversations and runs of evals at once, wherever they run."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any
from uuid import UUID

from django.conf import settings

from authoring.cluster import here
from authoring.cluster.orders import order
from authoring.conversations import live
from authoring.conversations.models import Conversation
from authoring.evals import running as evals
from authoring.refusals import Unavailable
from authoring.storage.database import in_database


async def active() -> list[Conversation]:
    """Among them is every conversation that works, waits for an answer, has a timer or keeps a sandbox."""
    if not settings.SEVERAL_MACHINES:
        return live.in_memory()
    from authoring.cluster.queue import attended

    rows = Conversation.objects.select_related("agent", "version")
    return await in_database(lambda: list(rows.filter(id__in=attended()) | rows.filter(awake=True)))


async def stop_all(chosen: Callable[[Conversation], bool], reason: str) -> None:
    """Returns once their turns have ended, and their sandboxes and servers are gone."""
    turns = [_tell(each.id, live.put_down, reason) for each in await active() if chosen(each)]
    await asyncio.gather(*turns, evals.stop_all(chosen, reason))


async def close_all(conversation_ids: set[UUID]) -> None:
    """Before they are deleted."""
    await asyncio.gather(*(_tell(each.id, live.forget) for each in await active() if each.id in conversation_ids))


async def _tell(conversation_id: UUID, function: Callable[..., Awaitable[None]], *arguments: Any) -> None:
    if here.runs(conversation_id):
        return await function(conversation_id, *arguments)
    # With no worker nothing runs, and the first one to start finds the order.
    with contextlib.suppress(Unavailable):
        await order(conversation_id, function, conversation_id, *arguments, lasting=True)
    return None

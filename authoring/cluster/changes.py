"""Keeps what each process holds in memory, such as the settings, in step with the database."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

from django.conf import settings
from django.db import Error, transaction
from django.db.models import F

from authoring.cluster import bells
from authoring.cluster.models import Stamp
from authoring.storage.database import in_database

logger = logging.getLogger(__name__)

Topic = Literal["settings", "models", "rights", "runs", "schedules"]
Reaction = TypeVar("Reaction", bound=Callable[[], Awaitable[None]])
BELL = "changes"
POLL_SECONDS = 1

_reactions: dict[str, Callable[[], Awaitable[None]]] = {}
_seen: dict[str, int] = {}
_following: list[asyncio.AbstractEventLoop] = []
_catching_up = asyncio.Lock()


def reacts_to(topic: Topic) -> Callable[[Reaction], Reaction]:
    def register(reaction: Reaction) -> Reaction:
        _reactions[topic] = reaction
        return reaction

    return register


def announce(topic: Topic) -> None:
    """This process has dealt with a change, and the others must too."""
    if settings.SEVERAL_MACHINES:
        Stamp.objects.bulk_create([Stamp(topic=topic)], ignore_conflicts=True)
        Stamp.objects.filter(topic=topic).update(count=F("count") + 1)
        transaction.on_commit(_ring)


async def catch_up() -> None:
    async with _catching_up:
        for topic, count in await in_database(lambda: list(Stamp.objects.values_list("topic", "count"))):
            if _seen.get(topic) != count and topic in _reactions:
                await _reactions[topic]()
                _seen[topic] = count


async def follow() -> None:
    _following.append(asyncio.get_running_loop())
    async with bells.listening(BELL) as bell:
        while True:
            try:
                await catch_up()
            except Error as error:
                logger.warning("The database did not answer (%s).", type(error).__name__)
            except Exception:
                # Giving up would leave this process with old settings and rights for as long as it runs.
                logger.exception("Following a change failed")
            await bells.rejoin()
            await bell.wait(POLL_SECONDS)


def _ring() -> None:
    """A command has no loop that follows, and the others find its change within a second."""
    for loop in _following:
        loop.call_soon_threadsafe(bells.ring, BELL)

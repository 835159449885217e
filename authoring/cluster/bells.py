"""Tells other processes to look at the database now. They look every so often anyway, so a lost ring only delays."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from channels.layers import get_channel_layer
from django.conf import settings

logger = logging.getLogger(__name__)

REDIS_SECONDS = 1

_due: dict[str, None] = {}
_listeners: dict[str, set["Bell"]] = {}
_channel: list[str] = []
"""The one on which this process hears every topic, once it has it."""
_opening = asyncio.Lock()
_tasks: dict[str, asyncio.Task[Any]] = {}


class Bell:
    def __init__(self) -> None:
        self.rung, self.connected = asyncio.Event(), False

    async def wait(self, seconds: float) -> bool:
        """False when the time ran out first."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.rung.wait()
        rung = self.rung.is_set()
        self.rung.clear()
        return rung


def ring(topic: str) -> None:
    """It never waits and never fails. Rings that queue up for one topic become one."""
    if settings.SEVERAL_MACHINES:
        _due[topic] = None
        _keep_running("ring", _ring_all)


@contextlib.asynccontextmanager
async def listening(topic: str) -> AsyncIterator[Bell]:
    _listeners.setdefault(topic, set()).add(bell := Bell())
    try:
        await _join(topic)
        yield bell
    finally:
        _listeners[topic].discard(bell)
        if not _listeners[topic]:
            del _listeners[topic]
            for channel in _channel:
                await _trying(partial(_leave, topic, channel))


async def rejoin() -> None:
    """Listen for whatever could not be listened for while Redis was away."""
    for topic in [topic for topic, bells in _listeners.items() if not all(bell.connected for bell in bells)]:
        if not await _join(topic):
            return


async def _join(topic: str) -> bool:
    async def join(layer: Any) -> None:
        async with _opening:
            if not _channel:
                _channel.append(await layer.new_channel())
        _keep_running("hear", _hear)
        await layer.group_add(topic, _channel[0])

    joined = await _trying(join)
    for bell in _listeners.get(topic, ()):
        bell.connected = joined
    return joined


async def _leave(topic: str, channel: str, layer: Any) -> None:
    await layer.group_discard(topic, channel)


async def _hear() -> None:
    layer: Any = get_channel_layer()
    while True:
        for bell in _listeners.get((await layer.receive(_channel[0]))["topic"], ()):
            bell.rung.set()


async def _ring_all() -> None:
    while _due:
        del _due[topic := next(iter(_due))]
        if not await _trying(partial(_send, topic)):
            _due.clear()


async def _send(topic: str, layer: Any) -> None:
    await layer.group_send(topic, {"topic": topic})


async def _trying(step: Callable[[Any], Awaitable[None]]) -> bool:
    from redis import RedisError

    try:
        async with asyncio.timeout(REDIS_SECONDS):
            await step(get_channel_layer())
    except (RedisError, OSError) as error:
        logger.warning("Redis did not answer (%s). Until it does, processes poll the database.", type(error).__name__)
        return False
    return True


def _keep_running(name: str, work: Callable[[], Any]) -> None:
    if name not in _tasks or _tasks[name].done():
        _tasks[name] = asyncio.create_task(work())

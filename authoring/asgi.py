import asyncio
import importlib
import os
from typing import Any

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "authoring.settings")
django.setup(set_prefix=False)

from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402  # These need Django loaded.
from channels.sessions import CookieMiddleware  # noqa: E402

from authoring.calling.mcp_endpoint import with_mcp  # noqa: E402
from authoring.cluster import changes  # noqa: E402
from authoring.conversations.handover import recover_all, wind_down  # noqa: E402
from authoring.conversations.urls import socket_patterns  # noqa: E402
from authoring.housekeeping import chores  # noqa: E402
from authoring.installation.catalog import warm_up  # noqa: E402
from authoring.installation.health import sandbox_health  # noqa: E402
from authoring.limits.bodies import bound_bodies  # noqa: E402
from authoring.limits.rate import Limited  # noqa: E402
from authoring.observing import metrics  # noqa: E402
from authoring.schedules.ticking import clock  # noqa: E402
from authoring.serving.handler import Handler  # noqa: E402
from authoring.serving.memory import keep_collecting  # noqa: E402

FIRST_PAGE_SECONDS = 0.1


class Application:
    """Daphne has no lifespan events. `greenroom serve` calls `start`, and under another server a connection does."""

    def __init__(self) -> None:
        router = ProtocolTypeRouter(
            {"http": metrics.timed(with_mcp(Handler())), "websocket": CookieMiddleware(URLRouter(socket_patterns))}
        )
        self.router = Limited(router)
        bound_bodies()
        self.started: asyncio.Future[Any] | None = None
        self.warming: asyncio.Task[None] | None = None
        self.ticking: asyncio.Task[None] | None = None

    def start(self) -> asyncio.Future[Any]:
        if self.started is None:
            catching_up = changes.catch_up() if settings.SEVERAL_MACHINES else recover_all()
            self.started = asyncio.gather(catching_up, sandbox_health.check(), asyncio.to_thread(load_views))
            self.warming = asyncio.create_task(warm(self.started))
            self.ticking = asyncio.create_task(keep_time(self.started))
        return self.started

    async def stop(self) -> None:
        if self.ticking:
            self.ticking.cancel()
        await wind_down()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if not (started := self.start()).done():
            await asyncio.wait([started])
        await self.router(scope, receive, send)


async def keep_time(started: asyncio.Future[Any]) -> None:
    await asyncio.wait([started])
    await (changes.follow() if settings.SEVERAL_MACHINES else asyncio.gather(clock.run(), chores.keep_running()))


def load_views() -> None:
    importlib.import_module(settings.ROOT_URLCONF)


async def warm(started: asyncio.Future[Any]) -> None:
    """A page that is waiting goes first. A process that leaves turns to workers needs no model."""
    await asyncio.wait([started])
    await asyncio.sleep(FIRST_PAGE_SECONDS)
    if not settings.SEVERAL_MACHINES:
        await warm_up()
    await keep_collecting()


application = Application()

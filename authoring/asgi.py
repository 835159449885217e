import asyncio
import contextlib
import os
from typing import Any

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "authoring.settings")
http = get_asgi_application()

from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402  # These need Django loaded.
from channels.sessions import CookieMiddleware  # noqa: E402

from authoring.calling.mcp_endpoint import with_mcp  # noqa: E402
from authoring.conversations.live import interrupt_all, recover_all  # noqa: E402
from authoring.conversations.urls import socket_patterns  # noqa: E402
from authoring.installation.catalog import current_catalog  # noqa: E402
from authoring.installation.health import sandbox_health  # noqa: E402
from authoring.schedules.ticking import clock  # noqa: E402
from runtime.events import EndTurn  # noqa: E402


class Application:
    """Daphne has no lifespan events. `greenroom serve` calls `start`, and under another server a connection does."""

    def __init__(self) -> None:
        self.router = ProtocolTypeRouter(
            {"http": with_mcp(http), "websocket": CookieMiddleware(URLRouter(socket_patterns))}
        )
        self.started: asyncio.Future[Any] | None = None
        self.warming: asyncio.Task[None] | None = None
        self.ticking: asyncio.Task[None] | None = None

    def start(self) -> asyncio.Future[Any]:
        if self.started is None:
            self.started = asyncio.gather(recover_all(), sandbox_health.check())
            self.ticking = asyncio.create_task(keep_time(self.started))
        return self.started

    async def stop(self) -> None:
        if self.ticking:
            self.ticking.cancel()
        await interrupt_all()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.warming = self.warming or asyncio.create_task(warm_up())
        if not (started := self.start()).done():
            await asyncio.wait([started])
        await self.router(scope, receive, send)


async def keep_time(started: asyncio.Future[Any]) -> None:
    await asyncio.wait([started])
    await clock.run()


async def warm_up() -> None:
    """Load the model's SDK and prices once the first page is out, so that the first message need not."""
    await asyncio.sleep(0.2)
    with contextlib.suppress(EndTurn):
        await (await (await current_catalog()).model(None)).prepare()


application = Application()

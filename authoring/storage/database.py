"""Database work from the event loop."""

import asyncio
import os
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from django.db import Error, connection

from authoring.storage import outages

P = ParamSpec("P")
T = TypeVar("T")

LONG_WAIT_SECONDS = 5
IDLE_SECONDS = 1

# SQLite has one writer at a time, so one thread with one lasting connection is the quickest way in.
THREADS = 4 if settings.DATABASE_URL else 1

_threads = ThreadPoolExecutor(THREADS, thread_name_prefix="database")
_this_thread = threading.local()
_last_timeout: deque[tuple[float, Error]] = deque(maxlen=1)


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    call = partial(work, *args, **kwargs)
    return await asyncio.get_running_loop().run_in_executor(_threads, _run, call, time.monotonic())


def _run(work: Callable[[], T], asked: float) -> T:
    began = time.monotonic()
    # Work that stood in line behind a timeout shares it. Otherwise the hundredth would wait for a hundred timeouts.
    for when, timeout in list(_last_timeout):
        if when - asked > LONG_WAIT_SECONDS:
            raise type(timeout)(*timeout.args) from timeout.__cause__
    try:
        # PostgreSQL may have restarted while this thread rested, and the next message must not fail for that.
        rested, _this_thread.used = began - getattr(_this_thread, "used", began), began
        if rested > IDLE_SECONDS and connection.connection and not connection.is_usable():
            connection.close()
        if _OneFile.identity:
            with connection.wrap_database_errors:
                _OneFile.check()
        return work()
    except Error as error:
        if time.monotonic() - began > LONG_WAIT_SECONDS and outages.cause_of(error):
            _last_timeout.append((time.monotonic(), error))
        # SQLite's stays open: it keeps the index file that readers need, and a full disk has no room for a new one.
        if connection.vendor != "sqlite":
            connection.close()
        raise


def keep_to_this_file() -> None:
    """SQLite would go on writing to a file that was deleted, and begin an empty one for each new connection."""
    if connection.vendor == "sqlite":
        _OneFile.path = Path(connection.settings_dict["NAME"])
        _OneFile.identity = _OneFile.path.stat()
        connection.settings_dict["OPTIONS"]["factory"] = _OneFile


def let_go_if_gone() -> None:
    """Close this thread's connection to a file that is gone, so that its next query says so."""
    try:
        if _OneFile.identity:
            _OneFile.check()
    except outages.FileGone:
        connection.close()


class _OneFile(sqlite3.Connection):
    path: Path
    identity: os.stat_result | None = None

    def __init__(self, *args: Any, **options: Any) -> None:
        self.check()
        super().__init__(*args, **options)

    @classmethod
    def check(cls) -> None:
        try:
            same = cls.identity and os.path.samestat(cls.identity, cls.path.stat())
        except OSError:
            same = False
        if not same:
            raise outages.FileGone(f"{cls.path} was moved, deleted or replaced")

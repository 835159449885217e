"""Database work from the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import Error, connection

P = ParamSpec("P")
T = TypeVar("T")

# SQLite has one writer at a time, so one thread with one lasting connection is the quickest way in.
_threads = ThreadPoolExecutor(4 if settings.DATABASE_URL else 1, thread_name_prefix="database")


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_threads, _run, partial(work, *args, **kwargs))


def _run(work: Callable[[], T]) -> T:
    try:
        return work()
    except Error:
        connection.close()
        raise

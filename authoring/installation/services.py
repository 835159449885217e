"""Whether PostgreSQL, Redis and the workers answer, for `greenroom doctor`."""

import os
from collections.abc import Iterator

import psycopg
from django.conf import settings

from authoring.observing.logs import scrubbed
from authoring.startup import open_database

WAIT_SECONDS = 5

Finding = tuple[str, str, str | None]
"""The part, what was found, and what is wrong."""


def findings() -> Iterator[Finding]:
    os.environ["DJANGO_SETTINGS_MODULE"] = "authoring.settings"
    yield (database := _postgres())
    if not database[2]:
        open_database()
    if settings.SEVERAL_MACHINES:
        yield _redis()
        if not database[2]:
            yield _workers()


def _postgres() -> Finding:
    """Not through the pool, which only says that it timed out."""
    try:
        with psycopg.connect(settings.DATABASE_URL, connect_timeout=WAIT_SECONDS) as connection:
            return "PostgreSQL", f"version {connection.info.parameter_status('server_version')}", None
    except psycopg.Error as error:
        return "PostgreSQL", "", _fault(error, "DATABASE_URL")


def _redis() -> Finding:
    from redis import Redis, RedisError

    try:
        with Redis.from_url(settings.REDIS_URL, socket_timeout=WAIT_SECONDS, retry=None) as redis:
            redis.ping()
    except (RedisError, ValueError) as error:
        return "Redis", "", _fault(error, "REDIS_URL")
    return "Redis", "it answers", None


def _workers() -> Finding:
    from authoring.cluster.queue import living_workers

    count = living_workers().count()
    return "Workers", f"{count} running", None if count else "None is running. Start one with: greenroom worker"


def _fault(error: Exception, variable: str) -> str:
    first_line = str(error).partition("\n")[0].rstrip(".")
    return f"{scrubbed(first_line)}. Check that it runs, and check {variable}."

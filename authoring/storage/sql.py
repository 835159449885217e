"""Plain SQL for the steps of every turn. The ORM takes several times as long to build those as they take to run."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection


def run(statement: str, values: Sequence[object]) -> int:
    """Returns the number of rows that it changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, list[Any](values))
        return int(cursor.rowcount)


def select(statement: str, values: Sequence[object]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, list[Any](values))
        return list(cursor.fetchall())


def marks(count: int, mark: str = "%s") -> str:
    return ", ".join([mark] * count)


def key(id: UUID) -> str:
    """SQLite keeps a UUID in this form, and PostgreSQL reads it."""
    return id.hex


def moment(when: datetime) -> object:
    return connection.ops.adapt_datetimefield_value(when)

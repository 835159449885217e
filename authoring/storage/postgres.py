"""Makes PostgreSQL behave as SQLite does: it takes any text, and no lock outlasts its process."""

import json
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from django.conf import settings
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

LEAST_SILENT_SECONDS = 10
"""A busy machine may take seconds between two statements of a migration or an import."""

_limited: WeakSet[Any] = WeakSet()


class JsonText(models.JSONField):
    """Kept as text, because `jsonb` reorders keys and refuses a NUL. It cannot be queried by key."""

    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "text"

    def get_db_prep_value(self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False) -> str:
        return json.dumps(value)


@receiver(connection_created)
def _take_nuls(connection: BaseDatabaseWrapper, **_: object) -> None:
    if connection.vendor == "postgresql" and _without_nuls not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _without_nuls)


def _without_nuls(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: Any) -> Any:
    """Text cannot hold one. As the replacement character it is stored visibly, and a search for it finds nothing."""
    if isinstance(values, list | tuple) and not many:
        values = [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in values]
    return execute(sql, values, many, context)


@receiver(connection_created)
def _limit_silence(connection: BaseDatabaseWrapper, **_: object) -> None:
    """A machine that freezes or loses power in a transaction would keep its locks for hours, and stall all others."""
    if connection.vendor == "postgresql" and settings.SEVERAL_MACHINES and connection.connection not in _limited:
        seconds = max(settings.WORKER_TIMEOUT_SECONDS, LEAST_SILENT_SECONDS)
        connection.connection.execute(f"SET idle_in_transaction_session_timeout = '{seconds}s'")
        _limited.add(connection.connection)

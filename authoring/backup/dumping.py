"""The database's rows, as of one moment, in a form that belongs to neither SQLite nor PostgreSQL."""

import contextlib
import json
from base64 import b64encode
from collections.abc import Iterator

from django.db import connection, transaction
from django.db.models import JSONField, Model, TextField
from django.db.models.functions import Cast

from authoring.backup.archive import TABLES, Writer
from authoring.backup.schema import Schema, fields_of

PART_BYTES = 2**21
ROWS_AT_ONCE = 200
PASSING = {"cluster_order"}
"""Calls between processes, whose callers will be gone."""


@contextlib.contextmanager
def snapshot() -> Iterator[None]:
    """Writers go on meanwhile."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # Django's own transactions take the write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                connection.rollback()
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield


def dump_table(model: type[Model], archive: Writer) -> int:
    """Returns the number of rows."""
    table, count = model._meta.db_table, 0
    for number, lines in enumerate(() if table in PASSING else _parts(model)):
        archive.add_bytes(f"{TABLES}/{table}.{number:06}.jsonl", "".join(lines).encode())
        count += len(lines)
    return count


def _parts(model: type[Model]) -> Iterator[list[str]]:
    # As text, JSON's null stays apart from SQL's.
    columns = [Cast(f.attname, TextField()) if isinstance(f, JSONField) else f.attname for f in fields_of(model)]
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    lines, size = [], 0
    for row in model._base_manager.order_by().values_list(*columns).iterator(ROWS_AT_ONCE):
        lines.append(encode(row) + "\n")
        if (size := size + len(lines[-1])) > PART_BYTES:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


def _as_text(value: object) -> str:
    """In the form that the field's `to_python` reads back exactly."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def last_ids(schema: Schema) -> dict[str, int]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
            return {table: last for table, last in cursor.fetchall() if table in schema.tables and last}
        found = {}
        for table, model in schema.tables.items():
            if field := model._meta.auto_field:
                cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table, field.column])
                found[table] = cursor.fetchone()[0]
        return {table: last for table, last in found.items() if last}

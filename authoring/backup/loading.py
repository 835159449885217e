"""Filling a new database from the tables of an unpacked backup."""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db import Error, connection, transaction
from django.db.models import CharField, IntegerField, JSONField, Model, TextField

from authoring.backup.archive import BackupError, Damaged, End
from authoring.backup.dumping import ROWS_AT_ONCE
from authoring.backup.schema import Schema, fields_of

Row = list[Any]


def load(schema: Schema, folder: Path, end: End, warn: Callable[[str], None]) -> None:
    schema.create()
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # A migration that adds a foreign key leaves it checked row by row, for the rest of the transaction.
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        # A migration may have made rows of its own.
        for table in schema.tables:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        for table, model in schema.tables.items():
            try:
                _insert(model, _rows(model, sorted(folder.glob(f"{table}.*.jsonl")), warn))
            except (Error, ValueError, TypeError, LookupError, OverflowError, ValidationError) as error:
                raise BackupError(f"The database does not take a row of {table}: {error}") from error
            if model._base_manager.count() != end.rows.get(table):
                raise Damaged(f"rows of {table} are missing")
            if last := end.last_ids.get(table):
                _continue_ids(model, last)
        connection.check_constraints()


def _rows(model: type[Model], parts: list[Path], warn: Callable[[str], None]) -> Iterator[Row]:
    fields, database = fields_of(model), transaction.get_connection()
    plain = (CharField, TextField, IntegerField, JSONField)
    typed = [(place, field) for place, field in enumerate(fields) if not isinstance(field, plain)]
    takes_nul, changed = database.vendor == "sqlite", 0
    for part in parts:
        with part.open(encoding="utf-8") as lines:
            for line in lines:
                row = json.loads(line)
                if not takes_nul and "\\u0000" in line:
                    row, before = [each.replace("\0", "\ufffd") if isinstance(each, str) else each for each in row], row
                    changed += row != before
                for place, field in typed:
                    row[place] = field.get_db_prep_save(field.to_python(row[place]), database)
                yield row
    if changed:
        warn(f"PostgreSQL cannot store NUL, so it is now U+FFFD in {model._meta.db_table} (rows: {changed}).")


def _insert(model: type[Model], rows: Iterator[Row]) -> None:
    """Not through the ORM, which would give `auto_now` fields today's date."""
    quote = connection.ops.quote_name
    columns = [quote(str(field.column)) for field in fields_of(model)]
    table = f"{quote(model._meta.db_table)} ({', '.join(columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            # Django's cursor keeps every row that one call gives it.
            while batch := list(islice(rows, ROWS_AT_ONCE)):
                cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", batch)
        else:
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)


def _continue_ids(model: type[Model], last: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, model._meta.pk.column, last])

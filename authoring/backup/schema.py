"""The tables as they were after some set of migrations, which need not be the newest."""

from typing import Any

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Field, Model

from authoring.backup.archive import UPGRADE, BackupError
from authoring.startup import from_newer_version

Migration = tuple[str, str]

QUEUE = "procrastinate"
"""Workers fill their queue again from the other tables, and it exists only on several machines."""


class Schema:
    def __init__(self, migrations: list[Migration], of: str) -> None:
        loader = MigrationLoader(None)
        if newer := from_newer_version(set(migrations) - loader.graph.nodes.keys()):
            raise BackupError(f"{of} is from a newer version or another program: it has {newer[0]}. {UPGRADE}")
        self.migrations = known = sorted(each for each in migrations if each in loader.graph.nodes)
        models = loader.project_state(known).apps.get_models(include_auto_created=True) if known else []
        self.tables: dict[str, type[Model]] = {
            model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy
        }

    @classmethod
    def of_database(cls) -> "Schema":
        return cls(
            [each for each in MigrationRecorder(connection).applied_migrations() if each[0] != QUEUE], "The database"
        )

    def columns(self) -> dict[str, list[str]]:
        return {table: [str(field.column) for field in fields_of(model)] for table, model in self.tables.items()}

    def create(self) -> None:
        executor = MigrationExecutor(connection)
        graph = executor.loader.graph
        in_order = dict.fromkeys(step for each in self.migrations for step in graph.forwards_plan(each))
        executor.migrate(self.migrations, plan=[(graph.nodes[step], False) for step in in_order])

    def drop(self) -> None:
        """On PostgreSQL. Whatever else the database holds stays."""
        if self.tables:
            with connection.cursor() as cursor:
                cursor.execute(f"DROP TABLE {', '.join(map(connection.ops.quote_name, self.tables))}")
            MigrationRecorder(connection).migration_qs.exclude(app=QUEUE).delete()


def fields_of(model: type[Model]) -> "list[Field[Any, Any]]":
    stored = (field for field in model._meta.local_fields if field.column and not field.generated)
    return sorted(stored, key=lambda field: str(field.column))

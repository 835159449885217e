"""The database as `backup` and `restore` need it."""

import contextlib
import os
from collections.abc import Iterator

import django

from authoring.backup.archive import BackupError
from authoring.cli.exits import SetupError


@contextlib.contextmanager
def database_as_it_is() -> Iterator[None]:
    """Loads Django without migrating, and turns what goes wrong inside into a message."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "authoring.settings"
    from django.conf import settings
    from django.db import Error, connection

    # With one connection of our own, any other is somebody else's.
    settings.DATABASES["default"].get("OPTIONS", {}).pop("pool", None)
    django.setup()
    try:
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0")
        yield
    except BackupError as error:
        raise SetupError(str(error)) from error
    except Error as error:
        raise SetupError(f"The database failed: {error}") from error
    except OSError as error:
        raise SetupError(f"{error.filename or 'Cannot write'}: {error.strerror or error}.") from error
    finally:
        connection.close()

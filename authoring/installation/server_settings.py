"""The server's current settings, and changes to them."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from django.db import connections, transaction

from authoring.cluster import changes
from authoring.installation.models import StoredSettings
from authoring.installation.stored_settings import Settings
from authoring.storage.database import in_database

_settings: list[Settings] = []
_changing = threading.RLock()


def server_settings() -> Settings:
    """Kept in memory, since every verdict asks."""
    if not _settings:
        _read()
    return _settings[0]


async def load_settings() -> None:
    if not _settings:
        await in_database(server_settings)


def settings_on_loop() -> Settings:
    """For the event loop, where Django makes no query. Only a turn that comes before any page has to wait."""
    if not _settings:
        with ThreadPoolExecutor(1) as thread:
            loading = thread.submit(server_settings)
            thread.submit(connections.close_all)
            loading.result()
    return _settings[0]


@contextmanager
def changing_settings() -> Iterator[dict[str, Any]]:
    """The settings as plain data, to change in place. Two admins' changes take turns, so neither is lost."""
    with _changing:
        with transaction.atomic():
            row, _ = StoredSettings.objects.select_for_update().get_or_create(id=1)
            data = Settings.from_stored(row.data).model_dump()
            yield data
            changed = Settings.model_validate(data)
            row.data = changed.to_store(row.data)
            row.save()
        _settings[:] = [changed]
    changes.announce("settings")


def _read() -> None:
    with _changing:
        _settings[:] = [Settings.from_stored((StoredSettings.objects.first() or StoredSettings()).data)]


@changes.reacts_to("settings")
async def _reload_settings() -> None:
    await in_database(_read)

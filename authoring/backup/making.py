"""Making a backup. It changes nothing, so it can be made before the first start of a new version."""

import os
import tempfile
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import IO

from django.conf import settings
from django.utils import timezone

from authoring import home
from authoring.backup import archive, dumping
from authoring.backup.archive import BackupError, End, Folder, Manifest
from authoring.backup.packing import Packer
from authoring.backup.schema import Schema


def write_file(path: Path, folders: Sequence[Folder], warn: Callable[[str], None]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    descriptor, draft = tempfile.mkstemp(".partial", ".greenroom-", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            write(file, folders, warn)
            file.flush()
            os.fsync(file)
        Path(draft).rename(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write(target: IO[bytes], folders: Sequence[Folder], warn: Callable[[str], None]) -> None:
    with archive.writing(target) as writer:
        with dumping.snapshot():
            schema = Schema.of_database()
            if not schema.tables:
                raise BackupError("The database holds no installation, so there is nothing to back up.")
            manifest = Manifest(
                format=archive.FORMAT,
                greenroom=version("greenroom"),
                created=timezone.now(),
                migrations=schema.migrations,
                columns=schema.columns(),
                folders=list(folders),
            )
            writer.add_bytes(archive.MANIFEST, manifest.model_dump_json().encode())
            writer.add_bytes(archive.SECRET_KEY, str(settings.SECRET_KEY).encode())
            rows = {table: dumping.dump_table(model, writer) for table, model in schema.tables.items()}
            end = End(rows=rows, last_ids=dumping.last_ids(schema))
        # A file is stored before the row that names it, so in this order none is missed.
        for name in folders:
            Packer(writer, warn).pack(home.folder() / name)
        writer.add_bytes(archive.END, end.model_dump_json().encode())

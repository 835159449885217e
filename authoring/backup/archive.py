"""The format of a backup: a tar.gz that is written, and read, from start to end.

In order, it holds `manifest.json`, `secret_key`, `tables/NAME.N.jsonl`, the data folder's own folders, and `end.json`.
"""

import contextlib
import gzip
import io
import tarfile
import time
import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any, Literal

from pydantic import BaseModel, ValidationError

FORMAT = 1
MANIFEST, SECRET_KEY, TABLES, END = "manifest.json", "secret_key", "tables", "end.json"
LARGEST_NOTE = 10_000_000
UPGRADE = "Upgrade Greenroom, and try again."

Folder = Literal["documents", "results", "workspaces"]
FOLDERS: tuple[Folder, ...] = ("documents", "results", "workspaces")


class BackupError(Exception):
    """Why a backup cannot be made or restored."""


class Damaged(BackupError):
    def __init__(self, detail: object) -> None:
        super().__init__(f"The file is damaged, cut short or no Greenroom backup ({detail}).")


class Stamped(BaseModel):
    """What the manifest of every format has."""

    format: int
    greenroom: str


class Manifest(Stamped):
    created: datetime
    migrations: list[tuple[str, str]]
    columns: dict[str, list[str]]
    folders: list[Folder]


class End(BaseModel):
    rows: dict[str, int]
    last_ids: dict[str, int]
    """Also of rows since deleted. Budgets name people and teams by id, so none may be given out twice."""


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar: Any = tar

    def add(self, entry: tarfile.TarInfo, content: object = None) -> None:
        self._tar.addfile(entry, content)
        # tarfile remembers every entry, which a stream has no use for.
        self._tar.members.clear()

    def add_bytes(self, name: str, data: bytes) -> None:
        entry = tarfile.TarInfo(name)
        entry.size, entry.mode, entry.mtime = len(data), 0o600, int(time.time())
        self.add(entry, io.BytesIO(data))


@contextlib.contextmanager
def writing(target: IO[bytes]) -> Iterator[Writer]:
    with (
        gzip.GzipFile("", "wb", compresslevel=3, fileobj=target) as packed,
        tarfile.open(fileobj=packed, mode="w|", encoding="utf-8") as tar,
    ):
        yield Writer(tar)


Entries = Iterator[tuple[tarfile.TarInfo, IO[bytes]]]


@contextlib.contextmanager
def reading(source: IO[bytes]) -> Iterator[Entries]:
    """Leaving the block verifies the checksum of the whole."""
    try:
        with gzip.GzipFile(fileobj=source) as packed, tarfile.open(fileobj=packed, mode="r|", encoding="utf-8") as tar:
            yield _entries(tar)
            while packed.read(2**20):
                pass
    except ValidationError as error:
        raise Damaged("its description cannot be read") from error
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, OverflowError) as error:
        raise Damaged(error) from error


def _entries(tar: Any) -> Entries:
    while entry := tar.next():
        yield entry, tar.extractfile(entry) if entry.isreg() else io.BytesIO()
        tar.members.clear()


def read_manifest(entries: Entries) -> Manifest:
    first = next(entries, None)
    if not first or first[0].name != MANIFEST:
        raise Damaged(f"it does not begin with {MANIFEST}")
    text = first[1].read(LARGEST_NOTE)
    if (stamp := Stamped.model_validate_json(text)).format > FORMAT:
        raise BackupError(f"The backup has format {stamp.format}, from the newer version {stamp.greenroom}. {UPGRADE}")
    return Manifest.model_validate_json(text)

"""Agents on disk: a file with what it names beside it, a folder, or an archive."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from runtime.formats import archives
from runtime.formats.collection import NO_AGENT, PLACES, ExecutorKeys, read_file, read_tree, read_upload
from runtime.knowledge.pointer import LARGEST, MOST_DOCUMENTS
from runtime.spec.own_files import decoded
from runtime.spec.reader import Reading, unreadable
from runtime.spec.yaml_text import MAX_BYTES


def read_path(path: Path, executor: ExecutorKeys = None) -> list[Reading]:
    """At least one."""
    try:
        if os.path.isdir(path):  # noqa: PTH112  # Path.is_dir raises on a name that is too long.
            names = [str(each.relative_to(path)) for pattern in PLACES for each in path.glob(pattern)]
            readings = read_tree(names, DiskFolder(path.resolve()), path.resolve().name, executor, str(path))
            is_empty = any(problem.message == NO_AGENT for problem in readings[0].problems)
            # Such as the top of a repository that `pull` has filled.
            if is_empty and (below := sorted(str(each.parent) for each in path.glob("*/agent.yaml"))):
                return [unreadable(str(path), f"Name one agent's folder: {', '.join(below[:20])}.")]
            return readings
        data = _bytes_of(path, MAX_BYTES)
        if archives.is_archive(data):
            return read_upload({path.name: _bytes_of(path, archives.LARGEST_WITH_DOCUMENTS)}, executor, str(path))
        folder = str(path.parent) if len(path.parts) > 1 else ""
        return read_file(path.name, decoded(path.name, data), DiskFolder(path.parent.resolve()), executor, folder)
    except ValueError as error:
        return [unreadable(str(path), str(error))]


class DiskFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, path: str) -> str | None:
        return decoded(path, _bytes_of(self.root / path, MAX_BYTES)) if self._holds(self.root / path) else None

    def document(self, path: str) -> bytes | None:
        return _bytes_of(self.root / path, LARGEST) if self._holds(self.root / path) else None

    def names_in(self, folder: str) -> Iterable[str]:
        inside = (path.relative_to(self.root) for path in (self.root / folder).rglob("*") if self._holds(path))
        kept = (path for path in inside if not any(part.startswith((".", "__pycache__")) for part in path.parts))
        return map(str, itertools.islice(kept, MOST_DOCUMENTS + 1))

    def _holds(self, path: Path) -> bool:
        return path.is_file() and path.resolve().is_relative_to(self.root)


def _bytes_of(path: Path, limit: int) -> bytes:
    """One byte more than the limit shows that the file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise ValueError(f"Cannot read {path.name}: {error.strerror}.") from error

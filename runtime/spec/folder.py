"""Read an agent from disk, with the files beside it."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from runtime.spec.own_files import MOST_FILES
from runtime.spec.reader import Reading, read_agent, unreadable
from runtime.spec.yaml_text import MAX_BYTES


def read_path(path: Path, executor: dict[str, str] | None = None) -> Reading:
    try:
        source = _text_of(path)
    except ValueError as error:
        return unreadable(str(path), str(error))
    return read_agent(source, str(path), Folder(path.parent.resolve()), executor)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, path: str) -> str | None:
        return _text_of(self.root / path) if self._holds(self.root / path) else None

    def names_in(self, folder: str) -> Iterable[str]:
        inside = (path.relative_to(self.root) for path in (self.root / folder).rglob("*") if self._holds(path))
        kept = (path for path in inside if not any(part.startswith((".", "__pycache__")) for part in path.parts))
        return map(str, itertools.islice(kept, MOST_FILES + 1))

    def _holds(self, path: Path) -> bool:
        return path.is_file() and path.resolve().is_relative_to(self.root)


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"Cannot read {path.name}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise ValueError(f"{path.name} is larger than {MAX_BYTES:,} bytes.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error

"""Read an agent from disk, with the files beside it."""

from functools import partial
from pathlib import Path

from runtime.spec.reader import Reading, read_agent, unreadable
from runtime.spec.yaml_text import MAX_BYTES


def read_path(path: Path, executor: dict[str, str] | None = None) -> Reading:
    try:
        source = _text_of(path)
    except ValueError as error:
        return unreadable(str(path), str(error))
    return read_agent(source, str(path), partial(_own_file, path.parent), executor)


def _own_file(folder: Path, name: str) -> str | None:
    path = (folder / name).resolve()
    return _text_of(path) if path.is_relative_to(folder.resolve()) and path.is_file() else None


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

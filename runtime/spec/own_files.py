"""The files that come with an agent: those written under `files`, and those beside it that it names."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from runtime.spec.base import is_outside
from runtime.spec.yaml_text import MAX_BYTES

MOST_FILES = 200
MOST_CHARACTERS = 5_000_000


class Source(Protocol):
    """Where an agent file came from. Raises ValueError for a file that is there and cannot be read."""

    def read(self, path: str) -> str | None: ...

    def names_in(self, folder: str) -> Iterable[str]:
        """The paths of the files under a folder, at any depth."""


class Given:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files

    def read(self, path: str) -> str | None:
        return self.files.get(path)

    def names_in(self, folder: str) -> Iterable[str]:
        return (path for path in self.files if path.startswith(f"{folder}/"))


class Recorded:
    """Keeps each file that is read just as it is, and gives it out as if it had been saved without a BOM or CRLF."""

    def __init__(self, source: Source) -> None:
        self.source, self.files = source, dict[str, str]()

    def read(self, path: str) -> str | None:
        if not is_path(path) or (text := self.source.read(path)) is None:
            return None
        self.files[path] = text
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    def names_in(self, folder: str) -> Iterable[str]:
        return self.source.names_in(folder) if is_path(folder) else ()


class OwnFiles:
    """Whatever is read through here becomes part of the agent, and is all that its sandboxes see of its folder."""

    def __init__(self, inline: Mapping[str, str], source: Source) -> None:
        self.taken, self._source = dict(inline), source

    def read(self, name: str) -> str | None:
        path = posixpath.normpath(name)
        if path not in self.taken:
            if not is_path(path) or (text := self._source.read(path)) is None:
                return None
            self.taken[path] = text
            if len(self.taken) > MOST_FILES or sum(map(len, self.taken.values())) > MOST_CHARACTERS:
                del self.taken[path]
                raise ValueError(f"An agent has at most {MOST_FILES} files and {MOST_CHARACTERS:,} characters in them.")
        return self.taken[path]

    def names_in(self, name: str) -> list[str]:
        folder = posixpath.normpath(name)
        beside = self._source.names_in(folder) if is_path(folder) else ()
        return sorted({*Given(self.taken).names_in(folder), *beside})


@dataclass(frozen=True)
class SeenFrom:
    """The agent's files as a script or a sub-agent finds them: the first of these folders that has a path wins."""

    folders: Sequence[str]
    files: Source

    def read(self, path: str) -> str | None:
        texts = (self.files.read(posixpath.join(folder, path)) for folder in self.folders)
        return next((text for text in texts if text is not None), None)

    def names_in(self, folder: str) -> list[str]:
        found = ((start, name) for start in self.folders for name in self.files.names_in(posixpath.join(start, folder)))
        return [name.removeprefix(f"{start}/") for start, name in found]


def seen_from(folders: Sequence[str], files: Mapping[str, str]) -> dict[str, str]:
    """The same, for files that have all been read."""
    inside = (
        (start, path) for start in reversed(folders) for path in files if not start or path.startswith(f"{start}/")
    )
    return {path.removeprefix(f"{start}/"): files[path] for start, path in inside}


def decoded(name: str, data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise ValueError(f"{name} is larger than {MAX_BYTES:,} bytes.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise ValueError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error


def is_path(path: str) -> bool:
    """Whether this names something inside the agent's folder, in its one plain spelling."""
    plain = path == posixpath.normpath(path) != "." and path.isprintable()
    return plain and len(path.encode()) <= 255 and not is_outside(path)

"""The files that come with an agent: those written under `files`, and those beside it that it names."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from runtime.knowledge.pointer import MOST_BYTES, MOST_DOCUMENTS, Pointer, refusal
from runtime.spec.base import leads_out
from runtime.spec.yaml_text import MAX_BYTES

MOST_FILES = 200
MOST_CHARACTERS = 5_000_000
TOO_MANY_DOCUMENTS = f"An agent has at most {MOST_DOCUMENTS:,} documents, and {MOST_BYTES // 10**6} MB of them."


class Source(Protocol):
    """Where an agent file came from. Raises ValueError for a file that is there and cannot be read."""

    def read(self, path: str) -> str | None: ...

    def document(self, path: str) -> str | bytes | None:
        """Its bytes where they are at hand, or else its pointer or its text."""

    def names_in(self, folder: str) -> Iterable[str]:
        """The paths of the files under a folder, at any depth."""


class Given:
    def __init__(self, files: Mapping[str, str], contents: Mapping[str, bytes] | None = None) -> None:
        self.files, self.contents = files, contents or {}

    def read(self, path: str) -> str | None:
        return self.files.get(path)

    def document(self, path: str) -> str | bytes | None:
        return self.contents.get(path, self.files.get(path))

    def names_in(self, folder: str) -> Iterable[str]:
        return (path for path in {**self.files, **self.contents} if path.startswith(f"{folder}/"))


class Recorded:
    """Keeps each file that is read just as it is, and gives it out as if it had been saved without a BOM or CRLF."""

    def __init__(self, source: Source) -> None:
        self.source, self.files = source, dict[str, str]()
        self.originals: dict[Pointer, bytes] = {}

    def read(self, path: str) -> str | None:
        if not is_path(path) or (text := self.source.read(path)) is None:
            return None
        plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
        if Pointer.parse(plain):
            raise ValueError(f"{path} is a document, which only `knowledge` can name.")
        self.files[path] = text
        return plain

    def document(self, path: str) -> str | None:
        if not is_path(path) or (found := self.source.document(path)) is None:
            return None
        # A file that also serves as text, such as the instructions, stays text.
        if path in self.files or (isinstance(found, str) and not Pointer.parse(found)):
            return self.read(path)
        if isinstance(found, bytes):
            if reason := refusal(path, len(found)):
                raise ValueError(reason)
            pointer = Pointer.to(found)
            self.originals[pointer], found = found, str(pointer)
        self.files[path] = found
        return found

    def names_in(self, folder: str) -> Iterable[str]:
        return self.source.names_in(folder) if is_path(folder) else ()


class OwnFiles:
    """Whatever is read through here becomes part of the agent, and is all that its sandboxes see of its folder."""

    def __init__(self, inline: Mapping[str, str], source: Source) -> None:
        self.taken, self._source = dict(inline), source
        self._sizes: list[int] = []

    def read(self, name: str) -> str | None:
        path = posixpath.normpath(name)
        if path not in self.taken:
            if not is_path(path) or (text := self._source.read(path)) is None:
                return None
            self._take(path, text)
        return self.taken[path]

    def document(self, name: str) -> str | None:
        path = posixpath.normpath(name)
        if path not in self.taken:
            if not isinstance(text := self._source.document(path), str):
                return None
            self._take(path, text)
        return self.taken[path]

    def _take(self, path: str, text: str) -> None:
        if pointer := Pointer.parse(text):
            if len(self._sizes) == MOST_DOCUMENTS or sum(self._sizes) + pointer.size > MOST_BYTES:
                raise ValueError(TOO_MANY_DOCUMENTS)
            self._sizes.append(pointer.size)
        else:
            texts = [text, *(each for each in self.taken.values() if not Pointer.parse(each))]
            if len(texts) > MOST_FILES or sum(map(len, texts)) > MOST_CHARACTERS:
                raise ValueError(f"An agent has at most {MOST_FILES} files and {MOST_CHARACTERS:,} characters in them.")
        self.taken[path] = text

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

    def document(self, path: str) -> str | bytes | None:
        found = (self.files.document(posixpath.join(folder, path)) for folder in self.folders)
        return next((each for each in found if each is not None), None)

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
        text = data.decode()
    except UnicodeDecodeError as error:
        raise ValueError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    if Pointer.parse(text):
        raise ValueError(f"{name} holds a pointer to a document, and not the document.")
    return text


def is_path(path: str) -> bool:
    """Whether this names something inside the agent's folder, in its one plain spelling."""
    plain = path == posixpath.normpath(path) != "." and path.isprintable()
    return plain and len(path.encode()) <= 255 and not leads_out(path)

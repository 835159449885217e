"""What the folder and the server last had in common. It names no server and no person, so it is fit to commit."""

import hashlib
import posixpath
from collections.abc import Mapping
from uuid import UUID

from pydantic import BaseModel

from runtime.knowledge.pointer import Pointer

DOCUMENT = "sha256:"


class SyncedAgent(BaseModel):
    name: str
    folder: str
    """The agent's own, from the top of the synced one. Its file names are relative to this."""
    filename: str
    version: int = 0
    digests: dict[str, str] = {}

    @property
    def path(self) -> str:
        return self.at(self.filename)

    def at(self, name: str) -> str:
        return name if self.folder == "." else posixpath.join(self.folder, name)


class SyncState(BaseModel):
    agents: dict[UUID, SyncedAgent] = {}


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def digest(text: str) -> str:
    """Git's name for the text with LF line ends, by which a merge finds it again in the repository."""
    if pointer := Pointer.parse(text):
        return DOCUMENT + pointer.sha256
    data = with_lf(text).encode()
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def digests(texts: Mapping[str, str]) -> dict[str, str]:
    return {name: digest(texts[name]) for name in sorted(texts)}


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*one, *other} if one.get(name) != other.get(name))

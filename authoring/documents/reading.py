"""An uploaded file ends as ready, or as failed with the reason."""

import posixpath
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import UploadedFile

from authoring.agents.storable import fault_in
from authoring.documents.holding import forget_unused, store
from runtime.knowledge.extraction import MAY_PASS, ExtractedSection, Extraction, extract, extracted
from runtime.knowledge.pointer import MOST_DOCUMENTS, Pointer, refusal
from runtime.knowledge.store import DocumentStore
from runtime.spec.editing.knowledge_edits import FOLDER
from runtime.tools.tool import ToolFailed

# Reading one document can take 1.5 GB.
_readers = threading.BoundedSemaphore(2)


@dataclass(frozen=True)
class Document:
    path: str
    size: int
    status: Literal["reading", "ready", "failed"]
    summary: str = ""
    reason: str = ""
    pointer: Pointer | None = None

    @property
    def name(self) -> str:
        return self.path.removeprefix(FOLDER)


def take(upload: "UploadedFile[bytes]") -> Document:
    """Only the bytes of a ready one stay in the store."""
    name, size = upload.name or "", upload.size or 0
    path = FOLDER + name
    if reason := refusal(name, size) or fault_in("agent.yaml", {path: ""}):
        return Document(path, size, "failed", reason=reason)
    pointer = store().put(upload.read())
    document = described(path, str(pointer), read_now=True)
    if document.status == "failed":
        forget_unused([pointer.sha256])
    return document


def described(path: str, text: str, read_now: bool = False) -> Document:
    """Of one of an agent's files. An imported one is `reading` until somebody asks for it."""
    if (pointer := Pointer.parse(text)) is None:
        return Document(path, len(text.encode()), "ready", "Text")
    try:
        summary, reason = _outcome(store(), pointer, posixpath.basename(path))
    except LookupError:
        if not read_now:
            return Document(path, pointer.size, "reading", pointer=pointer)
        extraction = contents(path, text)
        summary, reason = extraction.summary, extraction.failure
    return Document(path, pointer.size, "failed" if reason else "ready", summary, reason, pointer)


def contents(path: str, text: str) -> Extraction:
    if (pointer := Pointer.parse(text)) is None:
        return Extraction(sections=[ExtractedSection(place="", text=text)])
    if known := extracted(store(), pointer, posixpath.basename(path)):
        return known
    try:
        with _readers:
            return async_to_sync(extract)(store(), pointer, posixpath.basename(path))
    except ToolFailed as failure:
        return Extraction(failure=str(failure))


@lru_cache(maxsize=2 * MOST_DOCUMENTS)
def _outcome(kept_in: DocumentStore, pointer: Pointer, name: str) -> tuple[str, str]:
    """A list would otherwise load the whole text of each. Raising keeps what can change out of the cache."""
    if (extraction := extracted(kept_in, pointer, name)) is None or extraction.failure in MAY_PASS:
        raise LookupError
    return extraction.summary, extraction.failure

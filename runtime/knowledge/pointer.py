"""Among an agent's files, a document is one line that names its bytes. Those live once, in the store."""

import hashlib
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

KINDS = {
    **{".pdf": "pdf", ".docx": "word", ".xlsx": "excel", ".csv": "csv", ".tsv": "csv"},
    **{".md": "markdown", ".markdown": "markdown", ".txt": "text", ".html": "html", ".htm": "html"},
}
KINDS_IN_WORDS = "PDF, Word (.docx), Excel (.xlsx), CSV, Markdown, text and HTML"
LARGEST = 50_000_000
MOST_DOCUMENTS = 1000
MOST_BYTES = 500_000_000
POINTER = re.compile(r"greenroom-document sha256:([0-9a-f]{64}) bytes:(0|[1-9][0-9]{0,11})\n")


@dataclass(frozen=True)
class Pointer:
    sha256: str
    size: int

    @classmethod
    def to(cls, data: bytes) -> Self:
        return cls(hashlib.sha256(data).hexdigest(), len(data))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        return cls(found[1], int(found[2])) if (found := POINTER.fullmatch(text)) else None

    def __str__(self) -> str:
        return f"greenroom-document sha256:{self.sha256} bytes:{self.size}\n"


def pointers_in(files: Mapping[str, str]) -> dict[str, Pointer]:
    return {path: pointer for path, text in files.items() if (pointer := Pointer.parse(text))}


def kind_of(name: str) -> str | None:
    return KINDS.get(posixpath.splitext(name)[1].lower())


def refusal(name: str, size: int) -> str | None:
    """Why a file cannot be a document, as far as its name and size tell."""
    if kind_of(name) is None:
        return (
            f"{name} is of a kind that cannot be read. Documents are {KINDS_IN_WORDS} files. Save it as .pdf or .docx."
        )
    return f"{name} is larger than {LARGEST // 10**6} MB. Split it." if size > LARGEST else None

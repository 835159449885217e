"""The bytes of documents, and what was made from them, in a folder that any number of processes may share."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from runtime.knowledge.pointer import Pointer, pointers_in
from runtime.sandbox.temporary import make_private


@dataclass(frozen=True)
class DocumentStore:
    """It checks no rights: whoever calls it must know that the pointer is theirs."""

    folder: Path

    def put(self, data: bytes) -> Pointer:
        pointer = Pointer.to(data)
        if self.has(pointer):
            os.utime(self.path(pointer))
        else:
            with self.writing(self.path(pointer)) as draft:
                draft.write_bytes(data)
        return pointer

    def has(self, pointer: Pointer) -> bool:
        return self.path(pointer).is_file() and self.path(pointer).stat().st_size == pointer.size

    def read(self, pointer: Pointer) -> bytes:
        return self.path(pointer).read_bytes()

    def path(self, pointer: Pointer) -> Path:
        """What was extracted lies in the same folder."""
        return self.folder / pointer.sha256 / "original"

    def real_files(self, files: Mapping[str, str]) -> dict[str, bytes]:
        """With each pointer replaced by its document. Raises ValueError if one is missing."""
        pointers = pointers_in(files)
        if missing := [path for path, pointer in pointers.items() if not self.has(pointer)]:
            raise ValueError(f"The contents of {missing[0]} are not here. Add the file again.")
        return {path: self.read(pointers[path]) if path in pointers else text.encode() for path, text in files.items()}

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Gives a draft to fill, so that the file appears whole or not at all."""
        make_private(self.folder)
        path.parent.mkdir(exist_ok=True)
        draft = path.with_name(f"{secrets.token_hex(8)}.draft")
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

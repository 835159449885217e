"""The synced folder. Paths come from a server and from a committed file, so each one is checked here."""

import os
import re
import secrets
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from uuid import UUID

from pydantic import ValidationError

from authoring.cli.exits import SetupError
from authoring.cli.sync.remote import NotSynced, RemoteAgent
from authoring.cli.sync.state import DOCUMENT, SyncedAgent, SyncState, digests
from runtime.formats.disk import DiskFolder
from runtime.knowledge.pointer import Pointer
from runtime.spec.own_files import is_path

T = TypeVar("T")
STATE_FILE = ".greenroom.json"
# With the other spellings by which macOS and Windows reach them.
OFF_LIMITS = re.compile(r"(^|/)(\.git|git~1|\.env[^/]*|\.greenroom\.json)[. ]*(/|$)|[\\:]", re.IGNORECASE)


class Checkout:
    def __init__(self) -> None:
        here = Path.cwd().resolve()
        nearest = next((p for p in (here, *here.parents) if (p / STATE_FILE).exists() or (p / ".git").exists()), here)
        self.root = nearest if (nearest / STATE_FILE).exists() else here
        self._file = self.root / STATE_FILE
        if self._file.is_symlink():
            raise SetupError(f"{self._file} is a link. Put the file itself there.")
        try:
            self.agents = SyncState.model_validate_json(self._file.read_bytes()).agents if self._file.exists() else {}
        except (ValidationError, OSError) as error:
            advice = "Restore it from git, or remove it: agents are then matched by name."
            raise SetupError(f"{self._file} cannot be read. {advice}") from error

    def record(self, folder: str, agent: RemoteAgent) -> None:
        entry = SyncedAgent(
            name=agent.name,
            folder=folder,
            filename=agent.filename or "",
            version=agent.version,
            digests=digests(agent.texts),
        )
        if self.agents.get(agent.id) != entry:
            self.agents[agent.id] = entry
            self._save()

    def forget(self, agent: UUID) -> None:
        del self.agents[agent]
        self._save()

    def shown(self, path: str) -> str:
        """As the person would type it."""
        return os.path.relpath(self.root / path)

    def has(self, path: str) -> bool:
        return is_path(path) and os.path.lexists(self.root / path)

    def read(self, entry: SyncedAgent, names: Iterable[str], documents: Container[str] = ()) -> dict[str, str]:
        """Those of an agent's files that are here. A document is given as its pointer.

        A file stays a document, or text, as it was when it was last in step. `documents` tells for the others.
        """
        texts = {}
        for name in names:
            if entry.digests[name].startswith(DOCUMENT) if name in entry.digests else name in documents:
                texts[name] = None if (data := self.document(entry, name)) is None else str(Pointer.to(data))
            else:
                texts[name] = self._from_disk(DiskFolder(self.root).read, entry.at(name))
        return {name: text for name, text in texts.items() if text is not None}

    def document(self, entry: SyncedAgent, name: str) -> bytes | None:
        return self._from_disk(DiskFolder(self.root).document, entry.at(name))

    def change(self, texts: Mapping[str, str | bytes | None]) -> None:
        """None removes a file. Every path is checked before any is touched."""
        written = {path.casefold() for path, text in texts.items() if text is not None}
        for path in texts:
            steps = [Path(self._checked(path)), *Path(path).parents[:-1]]
            if link := next((step for step in steps if (self.root / step).is_symlink()), None):
                raise NotSynced(f"{link} is a link, and nothing is written through one.")
            files = (s for s in steps[1:] if (self.root / s).is_file() or str(s).casefold() in written)
            if (self.root / path).is_dir() or (texts[path] is not None and any(files)):
                raise NotSynced(f"{path} cannot be written: a file and a folder would have the same name.")
        for path, text in sorted(texts.items(), key=lambda pair: pair[1] is not None):
            try:
                self._remove(path) if text is None else _replace(self.root / path, text)
            except OSError as error:
                raise NotSynced(f"Cannot write {path}: {error.strerror}.") from error

    def _from_disk(self, read: Callable[[str], T], path: str) -> T:
        try:
            return read(self._checked(path))
        except ValueError as error:
            raise NotSynced(str(error)) from error

    def _checked(self, path: str) -> str:
        if not is_path(path) or OFF_LIMITS.search(path):
            raise NotSynced(f"The path {path[:200]!r} is outside the folder, or one that is never synced.")
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root) or OFF_LIMITS.search(real.relative_to(self.root).as_posix()):
            raise NotSynced(f"{path} leads through a link to a place that is never synced.")
        return path

    def _remove(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self.root / parent).rmdir()

    def _save(self) -> None:
        in_order = dict(sorted(self.agents.items(), key=lambda pair: pair[1].path))
        _replace(self._file, SyncState(agents=in_order).model_dump_json(indent=2) + "\n")


def _replace(path: Path, content: str | bytes) -> None:
    """Whole or not at all, and with the mode that it had."""
    path.parent.mkdir(parents=True, exist_ok=True)
    new = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with new.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        if path.exists():
            new.chmod(path.stat().st_mode)
        new.replace(path)
    finally:
        new.unlink(missing_ok=True)

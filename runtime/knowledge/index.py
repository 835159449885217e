"""A full-text index for each set of documents. It is a file named after that set, so it is never out of date."""

import asyncio
import hashlib
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from filelock import AsyncFileLock

from runtime.knowledge.citations import Passage
from runtime.knowledge.extraction import EDITION, MAY_PASS, STOPPED, Extraction, extract, extracted
from runtime.knowledge.listed import CORRECTIONS
from runtime.knowledge.passages import passages_of
from runtime.knowledge.pointer import Pointer
from runtime.knowledge.store import DocumentStore
from runtime.knowledge.words import TOKENIZER, ask_different_things, indexed, terms_of
from runtime.sandbox.temporary import make_private
from runtime.tasks import side_by_side
from runtime.tools.tool import ToolFailed

AT_ONCE = 4
MOST_RERANKED = 50
MOST_CHARACTERS = 200_000_000
KEPT_SECONDS, KEPT_BYTES = 7 * 86400, 2_000_000_000
TABLES = f"""
    PRAGMA journal_mode = OFF;
    CREATE TABLE originals (sha256);
    CREATE TABLE failures (file, reason);
    CREATE TABLE passages (id, file, place, text);
    CREATE VIRTUAL TABLE words USING fts5(title, text, content='', tokenize="{TOKENIZER}");
"""
BEST = """
    SELECT id, file, place, text FROM passages
    JOIN (SELECT rowid AS number, bm25(words) AS score FROM words WHERE words MATCH ? ORDER BY score LIMIT ?)
    ON passages.rowid = number ORDER BY score
"""

Documents = Mapping[str, str]
"""As `documents_of` gives them."""


async def search(store: DocumentStore, documents: Documents, question: str, limit: int = 8) -> list[Passage]:
    """The best first."""
    if not (terms := terms_of(question)):
        return []
    rank = partial(_best_with_corrections, question) if CORRECTIONS in documents else _best
    rows = await asyncio.to_thread(rank, await _index_of(store, documents), terms, limit)
    return [Passage(id=key, file=file, place=place, text=text) for key, file, place, text in rows]


def _best(index: Path, terms: list[str], limit: int, joint: str = " OR ") -> list[tuple[str, ...]]:
    return _ask(index, BEST, joint.join(terms), limit) if terms else []


def _best_with_corrections(question: str, index: Path, terms: list[str], limit: int) -> list[tuple[str, ...]]:
    """Being short, a correction would win on one shared word. It must hold each word that any passage holds."""
    known = [term for term in terms if _best(index, [term], 1)]
    holding_all = _best(index, known, MOST_RERANKED, " AND ")
    fitting = [row for row in holding_all if row[1] == CORRECTIONS and not ask_different_things(question, row[2])]
    others = sorted(_best(index, known, MOST_RERANKED), key=lambda row: row[1] == CORRECTIONS)
    return list(dict.fromkeys([*fitting, *others]))[:limit]


async def prepare(store: DocumentStore, documents: Documents) -> dict[str, str]:
    """Read and index them, unless that has been done. Returns those that cannot be read, each with the reason."""
    rows = await asyncio.to_thread(_ask, await _index_of(store, documents), "SELECT file, reason FROM failures")
    return {file: reason for file, reason in rows}  # noqa: C416  # mypy cannot tell that these are pairs.


def forget(store: DocumentStore, hashes: Collection[str]) -> None:
    """Remove these documents, what was extracted from them, and every index that holds their text."""
    for path, originals in _contents(store).items() if hashes else ():
        if not originals.isdisjoint(hashes):
            _remove(path)
    for sha256 in hashes:
        shutil.rmtree(store.path(Pointer(sha256, 0)).parent, ignore_errors=True)


def indexed_documents(store: DocumentStore) -> set[str]:
    return set().union(*_contents(store).values())


def _contents(store: DocumentStore) -> dict[Path, set[str]]:
    found = {}
    for path in store.folder.glob("indexes/*.sqlite3"):
        with suppress(sqlite3.OperationalError):  # It was pruned just now.
            found[path] = {sha256 for (sha256,) in _ask(path, "SELECT sha256 FROM originals")}
    return found


async def _index_of(store: DocumentStore, documents: Documents) -> Path:
    key = hashlib.sha256(json.dumps([EDITION, sorted(documents.items())]).encode()).hexdigest()
    path = store.folder / "indexes" / f"{key}.sqlite3"
    if await asyncio.to_thread(_is_usable, store, documents, path):
        return path
    try:
        make_private(path.parent)
        async with AsyncFileLock(path.with_suffix(".lock")):
            if not await asyncio.to_thread(_is_usable, store, documents, path):
                pointers = {name: Pointer.parse(text) or store.put(text.encode()) for name, text in documents.items()}
                await _extract_all(store, pointers)
                await asyncio.to_thread(_build, store, pointers, path)
                await asyncio.to_thread(prune, store)
    except (OSError, sqlite3.OperationalError) as error:
        raise ToolFailed(f"The documents cannot be indexed ({getattr(error, 'strerror', error)}).") from error
    return path


def _is_usable(store: DocumentStore, documents: Documents, path: Path) -> bool:
    """Not if it lacks a document that is due for another try, or has been read since."""
    try:
        os.utime(path)
        failures = _ask(path, "SELECT file, reason FROM failures WHERE reason IN (?, ?)", *MAY_PASS)
    except (OSError, sqlite3.DatabaseError):
        return False
    return all(
        extracted(store, Pointer.parse(documents[name]) or Pointer.to(documents[name].encode()), name)
        == Extraction(failure=reason)
        for name, reason in failures
    )


async def _extract_all(store: DocumentStore, pointers: Mapping[str, Pointer]) -> None:
    waiting = iter(pointers.items())

    async def work() -> None:
        for name, pointer in waiting:
            await extract(store, pointer, name)

    await side_by_side(work() for _ in range(min(AT_ONCE, os.cpu_count() or 1)))


def _build(store: DocumentStore, pointers: Mapping[str, Pointer], path: Path) -> None:
    room = MOST_CHARACTERS
    with store.writing(path) as draft, closing(sqlite3.connect(draft)) as index, index:
        index.executescript(TABLES)
        for name, pointer in pointers.items():
            extraction = extracted(store, pointer, name) or Extraction(failure=STOPPED)
            index.execute("INSERT INTO originals VALUES (?)", (pointer.sha256,))
            if extraction.failure:
                index.execute("INSERT INTO failures VALUES (?, ?)", (name, extraction.failure))
            if (room := room - sum(len(section.text) for section in extraction.sections)) < 0:
                raise ToolFailed(f"The documents hold over {MOST_CHARACTERS:,} characters. Remove some.")
            for each in passages_of(name, pointer, extraction):
                row = index.execute("INSERT INTO passages VALUES (?, ?, ?, ?)", (each.id, name, each.place, each.text))
                words = (row.lastrowid, indexed(f"{Path(name).stem} {each.place}"), indexed(each.text))
                index.execute("INSERT INTO words (rowid, title, text) VALUES (?, ?, ?)", words)
        index.execute("INSERT INTO words (words) VALUES ('optimize')")


def prune(store: DocumentStore) -> None:
    """Any index can be made again, so those that were used longest ago go."""
    room = KEPT_BYTES
    with suppress(FileNotFoundError):  # Another process is at it too.
        found = {path: path.stat() for path in store.folder.glob("indexes/*.sqlite3")}
        for path in sorted(found, key=lambda path: -found[path].st_mtime):
            if room < 0 or time.time() - found[path].st_mtime > KEPT_SECONDS:
                _remove(path)
            room -= found[path].st_size


def _remove(index: Path) -> None:
    for path in (index, index.with_suffix(".lock")):
        path.unlink(missing_ok=True)


def _ask(path: Path, statement: str, *values: object) -> list[tuple[str, ...]]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1&mode=ro", uri=True)) as index:
        return index.execute(statement, values).fetchall()

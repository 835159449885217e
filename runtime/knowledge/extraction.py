"""The text of a document. Each is read once, by a program in a sandbox that sees that one file."""

import asyncio
import shutil
import time
from pathlib import Path

from pydantic import BaseModel, ValidationError

from runtime.knowledge.pointer import Pointer, kind_of, refusal
from runtime.knowledge.store import DocumentStore
from runtime.sandbox.grants import Place
from runtime.sandbox.process import Process
from runtime.sandbox.python import Python
from runtime.sandbox.sandbox import Sandbox, moves_paths
from runtime.sandbox.temporary import temporary_folder
from runtime.tools.tool import ToolFailed

EDITION = 2
"""Raised when the readers change, so that documents are read and indexed again."""
READERS = Path(__file__).with_name("inside")
SECONDS = 120
MOST_OUTPUT = 100_000_000
TOO_SLOW = f"It took over {SECONDS} seconds to read. Split it into smaller files."
STOPPED = "It is damaged, or needs too much memory to read. Save it again, or split it."
MAY_PASS = (TOO_SLOW, STOPPED)
"""A busy machine causes these too, so they are believed only for a while."""
RETRY_SECONDS = 3600


class ExtractedSection(BaseModel):
    place: str
    """Such as `page 3`, a heading, or `Prices, rows 2-9`. It can be empty."""
    text: str


class Extraction(BaseModel):
    sections: list[ExtractedSection] = []
    failure: str = ""
    """Why it has no sections, in words for people. Empty when it is ready."""
    summary: str = ""
    """Such as `12 pages, 2 without text`."""

    @property
    def text(self) -> str:
        return "\n\n".join(f"[{each.place}]\n{each.text}" if each.place else each.text for each in self.sections)


def extracted(store: DocumentStore, pointer: Pointer, name: str) -> Extraction | None:
    """What an earlier `extract` found, without starting anything."""
    if reason := refusal(name, pointer.size):
        return Extraction(failure=reason)
    kept = _kept(store, pointer, name)
    try:
        found, age = Extraction.model_validate_json(kept.read_bytes()), time.time() - kept.stat().st_mtime
    except FileNotFoundError:
        return None
    return None if found.failure in MAY_PASS and age > RETRY_SECONDS else found


async def extract(store: DocumentStore, pointer: Pointer, name: str) -> Extraction:
    """Raises ToolFailed when the fault is not the document's, such as a sandbox that cannot start."""
    if known := await asyncio.to_thread(extracted, store, pointer, name):
        return known
    if not store.has(pointer):
        raise ToolFailed(f"The contents of {name} are not here. Add the file again.")
    extraction = await _read(store, pointer, name)
    await asyncio.to_thread(_keep, store, _kept(store, pointer, name), extraction)
    return extraction


def _kept(store: DocumentStore, pointer: Pointer, name: str) -> Path:
    return store.path(pointer).with_name(f"{kind_of(name)}.{EDITION}.json")


def _keep(store: DocumentStore, path: Path, extraction: Extraction) -> None:
    with store.writing(path) as draft:
        draft.write_bytes(extraction.model_dump_json().encode())


async def _read(store: DocumentStore, pointer: Pointer, name: str) -> Extraction:
    with temporary_folder(store.folder / "tmp") as workspace, temporary_folder(store.folder / "tmp") as environment:
        await asyncio.to_thread(shutil.copyfile, store.path(pointer), workspace / "document")
        python = Python.make(environment, READERS, moves_paths(None, Place(workspace)))
        place = Place(workspace, hidden=[store.folder], own_files=READERS, borrowed=python.mounts)
        command = python.command(["python", "/agent/read_document.py", str(kind_of(name)), "document"])
        process = await Process.start(Sandbox(None, place), command, python.env({}))
        try:
            async with asyncio.timeout(SECONDS):
                output = await _output_of(process)
        except TimeoutError:
            return Extraction(failure=TOO_SLOW)
        finally:
            await process.close()
    if not output.startswith(b"\n") or output.startswith(b'\n{"fault"'):
        cause = output.decode(errors="replace") or process.ended.result().output
        raise ToolFailed(f"The program that reads documents did not start. {cause[-500:].strip()}")
    try:
        return await asyncio.to_thread(Extraction.model_validate_json, output)
    except ValidationError:
        return Extraction(failure=STOPPED)


async def _output_of(process: Process) -> bytearray:
    output = bytearray()
    while len(output) < MOST_OUTPUT and (piece := await process.stdout.read(2**20)):
        output += piece
    if not output:
        await asyncio.wait([process.ended])
    return output

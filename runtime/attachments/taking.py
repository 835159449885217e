"""From a person's file to an attachment: an image, a text, or bytes that only file tools can open."""

import asyncio
import contextlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Literal

from runtime.attachments import pictures
from runtime.attachments.stored import StoredAttachment, new_id
from runtime.events import Attachment
from runtime.knowledge.extraction import extract
from runtime.knowledge.pointer import kind_of
from runtime.knowledge.store import DocumentStore
from runtime.spec.schema import AgentBody
from runtime.tools.tool import ToolFailed

LARGEST = 50_000_000
MOST_A_MESSAGE = 10
LONGEST_TEXT = 2_000_000
LONGEST_NAME_BYTES = 200
NEVER_PLAIN = ("pdf", "word", "excel", "html")
IMAGE_SUFFIXES = {"png": (".png",), "jpeg": (".jpg", ".jpeg")}
KINDS = "Attach an image (PNG, JPEG, GIF or WebP), a PDF, Word or Excel file, or text in UTF-8."

# A decoded image can take hundreds of megabytes, so they take turns.
_drawing = ThreadPoolExecutor(1, thread_name_prefix="images")


class CannotAttach(Exception):
    """The message names the file and says why."""


def check_size(name: str, size: int) -> None:
    if not size:
        raise CannotAttach(f"{plain_name(name)} is empty.")
    if size > LARGEST:
        raise CannotAttach(f"{plain_name(name)} is larger than {LARGEST // 10**6} MB.")


def check_count(count: int) -> None:
    if count > MOST_A_MESSAGE:
        raise CannotAttach(f"A message takes at most {MOST_A_MESSAGE} files.")


def plain_name(given: str) -> str:
    """One printable line that is no path, and fits any file system."""
    last = given.replace("\\", "/").rpartition("/")[2]
    name = " ".join("".join(letter if letter.isprintable() else " " for letter in last).split())
    name = name if name.strip(".") else "file"
    if len(name.encode()) <= LONGEST_NAME_BYTES:
        return name
    suffix = PurePosixPath(name).suffix[:10]
    return name.encode()[: LONGEST_NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix


async def take(results: Path, agent: AgentBody, name: str, data: bytes) -> Attachment:
    check_size(name, len(data))
    stored, name = StoredAttachment(results, new_id()), plain_name(name)
    stored.folder.mkdir(parents=True)
    try:
        if pictures.looks_like_one(data):
            attachment, data = await _image(stored, name, data)
        else:
            attachment = await _text_or_bytes(stored, agent, name, data)
        await asyncio.to_thread(stored.file.write_bytes, data)
        (draft := stored.about.with_suffix(".draft")).write_bytes(attachment.model_dump_json().encode())
        draft.replace(stored.about)
    except BaseException:
        shutil.rmtree(stored.folder, ignore_errors=True)
        raise
    return attachment


async def _image(stored: StoredAttachment, name: str, data: bytes) -> tuple[Attachment, bytes]:
    try:
        data, kind = await asyncio.get_running_loop().run_in_executor(_drawing, pictures.redrawn, data)
    except ValueError as fault:
        raise CannotAttach(f"{name} cannot be attached: {fault}.") from None
    if not name.lower().endswith(IMAGE_SUFFIXES[kind]):
        name = PurePosixPath(name).stem + IMAGE_SUFFIXES[kind][0]
    about = {"id": stored.id, "name": name, "size": len(data), "kind": "image", "media_type": f"image/{kind}"}
    return Attachment.model_validate(about), data


async def _text_or_bytes(stored: StoredAttachment, agent: AgentBody, name: str, data: bytes) -> Attachment:
    text, failure = await _text_of(stored, name, data)
    kind: Literal["text", "long", "file"] = "file" if failure else "long" if len(text) > LONGEST_TEXT else "text"
    if kind == "long":
        failure = f"It holds more than {LONGEST_TEXT:,} characters. Split it."
    if failure and not any(member.os_env for _, member in agent.family()):
        raise CannotAttach(f"{name} cannot be attached. {failure}")
    if kind != "file":
        await asyncio.to_thread(stored.text.write_bytes, text[:LONGEST_TEXT].encode())
    return Attachment(id=stored.id, name=name, size=len(data), kind=kind)


async def _text_of(stored: StoredAttachment, name: str, data: bytes) -> tuple[str, str]:
    """The text, or else why there is none."""
    if kind_of(name) not in NEVER_PLAIN and (text := await asyncio.to_thread(_decoded, data)) is not None:
        return text, ""
    if kind_of(name) is None:
        return "", f"This agent cannot read that kind of file. {KINDS}"
    store = DocumentStore(stored.folder / "reading")
    try:
        extraction = await extract(store, await asyncio.to_thread(store.put, data), name)
    except ToolFailed as failure:
        raise CannotAttach(f"{name} could not be read. {failure}") from failure
    finally:
        await asyncio.to_thread(shutil.rmtree, store.folder, ignore_errors=True)
    return extraction.text, extraction.failure


def _decoded(data: bytes) -> str | None:
    from bs4.dammit import EncodingDetector  # Slow to import.

    data, marked_as = EncodingDetector.strip_byte_order_mark(data)
    with contextlib.suppress(UnicodeDecodeError):
        text = data.decode(marked_as or "utf-8")
        return None if "\0" in text else text
    return None

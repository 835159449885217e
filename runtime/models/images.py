"""Providers limit the images in one request, and every request carries the whole history."""

from collections.abc import Iterator
from dataclasses import replace

from runtime.entries import Attached, HistoryEntry, in_words
from runtime.events import Image, ToolResult
from runtime.models.calls import Request

MOST_IMAGES = 20
LEFT_OUT_AT_ONCE = 5
MOST_BYTES = 20_000_000
NOTE = "\n[Its images are not shown.]"


def with_recent_images(request: Request) -> list[HistoryEntry]:
    """The history, less the images of older results and messages."""
    entries, count, size = list(request.transcript.history), 0, 0
    with_files = [index for index, entry in enumerate(entries) if entry.has_files]
    most = _most_shown([entries[index] for index in with_files])
    for index in reversed(with_files):
        for place, part in reversed(list(enumerate(entries[index].parts))):
            if isinstance(part, Attached | ToolResult) and part.images:
                count, size = count + len(part.images), size + sum(len(image.data) for image in part.images)
                if not request.takes_images or count > most or size > MOST_BYTES:
                    entries[index] = HistoryEntry(entries[index].role, list(entries[index].parts))
                    entries[index].parts[place] = _unseen(part)
    return entries


def _most_shown(entries: list[HistoryEntry]) -> int:
    """Leaving out an image rewrites the history, which loses the provider's cache. So several go at once."""
    counts = [sum(len(p.images) for p in entry.parts if isinstance(p, Attached | ToolResult)) for entry in entries]
    in_steps = MOST_IMAGES - (MOST_IMAGES - sum(counts)) % LEFT_OUT_AT_ONCE
    return min(MOST_IMAGES, max([in_steps, *counts[-1:]]))


def _unseen(part: Attached | ToolResult) -> Attached | ToolResult:
    if isinstance(part, Attached):
        return replace(part, text=part.text + NOTE, images=[])
    return part.model_copy(update={"output": part.output + NOTE, "images": []})


def as_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{image.data}"


def in_order(entry: HistoryEntry) -> Iterator[str | Image]:
    """A message of the person's, with each image after the words that name it."""
    for part in entry.parts:
        yield from [text] if (text := in_words(part)).strip() else []
        yield from part.images if isinstance(part, Attached) else []

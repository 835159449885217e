"""Providers limit the images in one request, and every request carries the whole history."""

from runtime.events import ToolResult
from runtime.models.calls import Request
from runtime.transcript import Entry

MOST_IMAGES = 20
MOST_BYTES = 20_000_000
NOTE = "\n[Its images are not shown.]"


def with_recent_images(request: Request) -> list[Entry]:
    """The history, less the images of older results."""
    entries, count, size = list(request.transcript.history), 0, 0
    for index in reversed([index for index, entry in enumerate(entries) if entry.role == "tool"]):
        for place, part in reversed(list(enumerate(entries[index].parts))):
            if isinstance(part, ToolResult) and part.images:
                count, size = count + len(part.images), size + sum(len(image.data) for image in part.images)
                if not request.takes_images or count > MOST_IMAGES or size > MOST_BYTES:
                    entries[index] = Entry("tool", list(entries[index].parts))
                    entries[index].parts[place] = part.model_copy(update={"output": part.output + NOTE, "images": []})
    return entries

"""From a server's result to the text and images that a model is given."""

import base64
import io
import json

import PIL.Image
from mcp import types

from runtime.attachments.pictures import FORMATS, NOT_WHOLE, without_broken_notes
from runtime.events import Image
from runtime.tools.tool import Output

MOST_IMAGES = 4
LARGEST_IMAGE = 3_750_000
"""In bytes. As base64 it is the most that providers take."""
LONGEST_SIDE = 8000


def output_of(result: types.CallToolResult) -> Output:
    texts, images = [], list[Image]()
    for block in result.content:
        if (data := _image_data(block)) is None:
            texts.append(_text_of(block))
        elif len(images) == MOST_IMAGES:
            texts.append(f"[An image is left out: a result has at most {MOST_IMAGES}.]")
        elif isinstance(image := _checked(data), str):
            texts.append(f"[An image is left out: {image}.]")
        else:
            images.append(image)
            texts.append(f"[Image {len(images)}]")
    if result.structured_content is not None and not any(block.type == "text" for block in result.content):
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return Output("\n".join(texts), images)


def _image_data(block: types.ContentBlock) -> str | None:
    match block:
        case types.ImageContent():
            return block.data
        case types.EmbeddedResource(resource=types.BlobResourceContents() as resource):
            return resource.blob if (resource.mime_type or "").startswith("image/") else None
    return None


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.ResourceLink():
            return f"[Resource {block.name}: {block.uri}]"
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"[Resource {resource.uri}]\n{resource.text}"
    return f"[A part is left out: {block.type} that is neither text nor an image.]"


def _checked(data: str) -> Image | str:
    """The image, or what is wrong with it. One that a provider refuses would fail every later request."""
    try:
        raw = base64.b64decode(data)
        if len(raw) > LARGEST_IMAGE:
            return f"it is larger than {LARGEST_IMAGE:,} bytes"
        raw = without_broken_notes(raw)
        with PIL.Image.open(io.BytesIO(raw), formats=FORMATS) as image:
            if max(image.size) > LONGEST_SIDE:
                return f"it has a side longer than {LONGEST_SIDE:,} pixels"
            image.verify()
            kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
    except (OSError, ValueError, SyntaxError, IndexError, PIL.Image.DecompressionBombError):
        return NOT_WHOLE
    return Image.model_validate({"media_type": f"image/{kind}", "data": base64.b64encode(raw).decode()})

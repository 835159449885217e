"""Images that every provider takes. One that a provider refuses would fail every later request."""

import io
import zlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
NOT_WHOLE = "it is not a whole PNG, JPEG, GIF or WebP"
PNG = b"\x89PNG\r\n\x1a\n"
MOST_PIXELS = 64_000_000
REDRAWN_SIDE = 2000
REDRAWN_BYTES = 1_400_000
"""As base64, ten of these fit in one request."""


def looks_like_one(data: bytes) -> bool:
    return data.startswith((PNG, b"\xff\xd8\xff", b"GIF87a", b"GIF89a")) or data[:4] + data[8:12] == b"RIFFWEBP"


def without_broken_notes(raw: bytes) -> bytes:
    """Browsers pass over a PNG's optional chunk with a wrong checksum, so real images have them. Others do not."""
    if not raw.startswith(PNG):
        return raw
    kept, start = [PNG], len(PNG)
    while start < len(raw):
        chunk = raw[start : start + 12 + int.from_bytes(raw[start : start + 4])]
        if not chunk[4:5].islower() or zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]):
            kept.append(chunk)
        start += len(chunk)
    return b"".join(kept)


def redrawn(data: bytes) -> tuple[bytes, str]:
    """Its pixels alone, upright and scaled down, and their format. Raises ValueError with what is wrong."""
    from PIL import Image, ImageOps

    too_large = f"it has more than {MOST_PIXELS // 10**6} million pixels"
    try:
        with Image.open(io.BytesIO(without_broken_notes(data)), formats=FORMATS) as source:
            photo = source.format in ("JPEG", "MPO")
            source.draft(None, (REDRAWN_SIDE, REDRAWN_SIDE))
            if source.width * source.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            # Converting 16 bits of grey would clip them, and leave a white picture.
            shallow = source.point(lambda level: level / 257) if source.mode == "I;16" else source
            image = shallow.convert("RGBA" if shallow.has_transparency_data else "RGB")
        image.thumbnail((REDRAWN_SIDE, REDRAWN_SIDE))
        ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError:
        raise ValueError(too_large) from None
    except (OSError, ValueError, SyntaxError, IndexError, TypeError):
        raise ValueError(NOT_WHOLE) from None
    image.info.clear()
    if not photo and len(lossless := _saved(image, "png")) <= REDRAWN_BYTES:
        return lossless, "png"
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    while len(lossy := _saved(flat, "jpeg")) > REDRAWN_BYTES:
        flat.thumbnail((max(flat.size) * 3 // 4,) * 2)
    return lossy, "jpeg"


def _saved(image: "Image", kind: str) -> bytes:
    image.save(saved := io.BytesIO(), kind, quality=88)
    return saved.getvalue()

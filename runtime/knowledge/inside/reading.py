"""What the readers of each kind share."""

import io
import re
import zipfile
from collections.abc import Iterable

Sections = Iterable[tuple[str, str]]
"""Each is a place and its text."""
Found = tuple[Sections, str]
"""With a summary. If that is empty, the words are counted."""

LOCKED = "It is locked with a password. Save a copy without one."
MOST_UNPACKED = 300_000_000
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


class Unreadable(Exception):
    pass


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def decoded(data: bytes, is_html: bool) -> tuple[str, str]:
    """The text, and its encoding. HTML may name its own, and means Windows-1252 when it says ISO-8859-1."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    named = is_html and EncodingDetector.find_declared_encoding(data, is_html=True)
    in_order = ["utf-8", named or "windows-1252", "windows-1252"]
    found = UnicodeDammit(data, user_encodings=in_order, exclude_encodings=["iso-8859-1"])
    text = found.unicode_markup or ""
    # Exports from databases have the odd NUL too.
    if text.rstrip("\0").count("\0") > 1 + len(text) // 1000 or text.startswith(("%PDF-", "PK\x03\x04")):
        raise Unreadable("It is not a text file, though its name says so. Save it as UTF-8.")
    return re.sub("\r{1,2}\n|[\r\x0c]", "\n", text), found.original_encoding or ""


def office_file(data: bytes) -> io.BytesIO:
    if data.startswith(OLD_OFFICE):
        locked = "EncryptedPackage".encode("utf-16-le") in data
        raise Unreadable(LOCKED if locked else "It is in an old Office format. Save it as .docx or .xlsx.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED:
            raise Unreadable(f"It unpacks to over {MOST_UNPACKED // 10**6} MB. Split it into smaller files.")
    return io.BytesIO(data)

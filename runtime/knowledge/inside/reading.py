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
FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4}")
OLD_OFFICE = b"\xd0\xcf\x11\xe0"


class Unreadable(Exception):
    pass


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def decoded(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or _is_binary(text):
        from charset_normalizer import from_bytes

        # Western text fits many code pages equally well, and a few stray signs fit anything.
        matches = from_bytes(data)
        match = next((each for each in matches if "cp1252" in each.could_be_from_charset), matches.best())
        is_sure = b"\0" in data or FOREIGN_WORD.search(data) or (match and match.coherence > 0.3 and len(data) > 200)
        text = str(match) if match and is_sure else data.decode("cp1252", errors="replace")
    if _is_binary(text) or text.startswith(("%PDF-", "PK\x03\x04")):
        raise Unreadable("It is not a text file, though its name says so.")
    return re.sub("\r{1,2}\n|[\r\x0c]", "\n", text.removeprefix("\ufeff"))


def _is_binary(text: str) -> bool:
    """Exports from databases have the odd NUL too."""
    return text.rstrip("\0").count("\0") > 1 + len(text) // 1000


def office_file(data: bytes) -> io.BytesIO:
    if data.startswith(OLD_OFFICE):
        locked = "EncryptedPackage".encode("utf-16-le") in data
        raise Unreadable(LOCKED if locked else "It is in an old Office format. Save it as .docx or .xlsx.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED:
            raise Unreadable(f"It unpacks to over {MOST_UNPACKED // 10**6} MB. Split it into smaller files.")
    return io.BytesIO(data)

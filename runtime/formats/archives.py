"""Zip and tar.gz files, read and written in memory. Nothing is unpacked to disk."""

import io
import posixpath
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO

from runtime.knowledge.pointer import MOST_BYTES, kind_of
from runtime.spec.own_files import is_path

LARGEST = 25_000_000
"""Unpacked, of all that is not a document."""
LARGEST_WITH_DOCUMENTS = LARGEST + MOST_BYTES
MOST_GROWTH = 50
"""Past `LARGEST`, documents may unpack to this many times the archive's size. So a small upload costs little memory."""
MOST_ENTRIES = 5000
TOO_MUCH = (
    f"An archive holds at most {LARGEST // 10**6} MB and {MOST_ENTRIES:,} entries. Documents may add "
    f"{MOST_BYTES // 10**6} MB, unless they are packed to less than 1/{MOST_GROWTH} of their size."
)
LONGEST_TAR_HEADER, MOST_TAR_HEADER_BYTES, MOST_GLOBAL_TAR_KEYS = 16_384, 2048 * MOST_ENTRIES, 20
HAS_UTF8_NAME = 0x800
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error),
    *(EOFError, OSError, RuntimeError, OverflowError, IndexError, UnicodeError),
)

Entry = tuple[str, int, IO[bytes] | None]


def is_archive(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b"))


def unpack(data: bytes) -> dict[str, bytes]:
    """Raises ValueError, with the cause."""
    if len(data) > LARGEST_WITH_DOCUMENTS:
        raise ValueError(f"The archive is larger than {LARGEST_WITH_DOCUMENTS // 10**6} MB.")
    files, room, room_for_others = dict[str, bytes](), _room_in(data), LARGEST
    try:
        for count, (name, size, file) in enumerate(_zip(data) if data.startswith(b"PK") else _tar(data), start=1):
            path = posixpath.normpath(name.replace("\\", "/"))
            if path != "." and (not is_path(path) or path[1:3] == ":/"):
                raise ValueError(f"The archive has a path that leads outside it, or cannot be stored: {name[:200]!r}.")
            room -= size
            room_for_others -= 0 if kind_of(path) else size
            if min(room, room_for_others) < 0 or count > MOST_ENTRIES:
                raise ValueError(TOO_MUCH)
            if file and path in files:
                raise ValueError(f"The archive has {path} twice.")
            if file:
                files[path] = file.read(size)
    except DAMAGE as error:
        raise ValueError("The archive is damaged, locked, or not a zip or tar.gz file.") from error
    return files


def pack(files: Mapping[str, str | bytes]) -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry, data = zipfile.ZipInfo(name), content.encode() if isinstance(content, str) else content
            entry.external_attr = (stat.S_IFREG | (0o755 if data.startswith(b"#!") else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _room_in(data: bytes) -> int:
    return min(LARGEST_WITH_DOCUMENTS, max(LARGEST, MOST_GROWTH * len(data)))


def _zip(data: bytes) -> Iterator[Entry]:
    # Opening it parses the whole table of contents. The rest leaves room for Office files, which are zip files too.
    if data.count(b"PK\x01\x02") > 2 * MOST_ENTRIES + min(len(data) // 1000, 10 * MOST_ENTRIES):
        raise ValueError(TOO_MUCH)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for entry in archive.infolist():
            name = entry.filename
            if not entry.flag_bits & HAS_UTF8_NAME:
                # macOS writes UTF-8 names without saying so.
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            if stat.S_ISLNK(entry.external_attr >> 16):
                raise _link(name)
            # The other methods expand a whole block at once, whatever size the entry claims.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("The archive uses an unusual compression. Make a plain zip file.")
            yield name, entry.file_size, None if name.endswith(("/", "\\")) else archive.open(entry)


def _tar(data: bytes) -> Iterator[Entry]:
    # A header can claim any length too, so the whole is expanded within the limit first.
    most = LARGEST + _room_in(data)
    plain = zlib.decompressobj(wbits=31).decompress(data, most)
    if len(plain) == most:
        raise ValueError(TOO_MUCH)
    with tarfile.open(fileobj=_Headers(plain), mode="r:") as archive:
        for entry in archive:
            if not (entry.isfile() or entry.isdir()):
                raise _link(entry.name)
            # Global keys are copied to every entry.
            if entry.issparse() or entry.size < 0 or len(archive.pax_headers) > MOST_GLOBAL_TAR_KEYS:
                raise tarfile.ReadError
            content = plain[entry.offset_data : entry.offset_data + entry.size]
            if entry.isfile() and len(content) < entry.size <= _room_in(data):
                raise EOFError
            yield entry.name, entry.size, io.BytesIO(content) if entry.isfile() else None


class _Headers(io.BytesIO):
    """What tarfile reads. It parses headers in Python, so a small archive of long ones would take minutes."""

    room = MOST_TAR_HEADER_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        self.room -= size or 0
        if size is None or not 0 <= size <= LONGEST_TAR_HEADER or self.room < 0:
            raise ValueError("The archive has headers that are too long. Pack it again, or make a zip file.")
        return super().read(size)


def _link(name: str) -> ValueError:
    return ValueError(f"The archive has a link, {name[:200]!r}. Pack the file itself.")

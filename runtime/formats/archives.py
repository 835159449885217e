"""Zip and tar.gz files, read and written in memory. Nothing is unpacked to disk."""

import io
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO

from runtime.spec.own_files import is_path

LARGEST = 25_000_000
"""Packed or unpacked."""
MOST_ENTRIES = 5000
HAS_UTF8_NAME = 0x800

Entry = tuple[str, int, IO[bytes] | None]


def is_archive(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b"))


def unpack(data: bytes) -> dict[str, bytes]:
    """Raises ValueError, with the cause."""
    if len(data) > LARGEST:
        raise ValueError(f"The archive is larger than {LARGEST // 10**6} MB.")
    files, room = dict[str, bytes](), LARGEST
    try:
        for count, (name, size, file) in enumerate(_zip(data) if data.startswith(b"PK") else _tar(data), start=1):
            path = posixpath.normpath(name.replace("\\", "/"))
            if path != "." and (not is_path(path) or path[1:3] == ":/"):
                raise ValueError(f"The archive has a path that leads outside it, or cannot be stored: {name[:200]!r}.")
            room -= size
            if room < 0 or count > MOST_ENTRIES:
                raise ValueError(f"An archive holds at most {LARGEST // 10**6} MB and {MOST_ENTRIES:,} entries.")
            if file and path in files:
                raise ValueError(f"The archive has {path} twice.")
            if file:
                files[path] = file.read(size)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise ValueError("The archive is damaged, locked, or not a zip or tar.gz file.") from error
    return files


def pack(files: Mapping[str, str]) -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if text.startswith("#!") else 0o644)) << 16
            archive.writestr(entry, text.encode(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _zip(data: bytes) -> Iterator[Entry]:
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
    plain = zlib.decompressobj(wbits=31).decompress(data, 2 * LARGEST)
    if len(plain) == 2 * LARGEST:
        raise ValueError(f"An archive holds at most {LARGEST // 10**6} MB.")
    with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as archive:
        for entry in archive:
            if not (entry.isfile() or entry.isdir()):
                raise _link(entry.name)
            yield entry.name, max(entry.size, 0), archive.extractfile(entry)


def _link(name: str) -> ValueError:
    return ValueError(f"The archive has a link, {name[:200]!r}. Pack the file itself.")

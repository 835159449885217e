"""Failures of the disk or the database, which pass, in words that name the cause."""

import contextlib
import errno
import sqlite3
from collections.abc import Iterator

from django import db

from authoring.refusals import Unavailable
from runtime.events import EndTurn
from runtime.log import LogBroken

DISK_FULL = "The server's disk is full, so Greenroom cannot store anything. An admin has to free some space."
DISK_FAILS = "Greenroom cannot write to the server's disk, which may be full or read-only. Tell an admin."
LOCKED = "Greenroom's database is locked by other work. Try again in a moment."
UNREACHABLE = "Greenroom cannot reach its database. Try again in a moment."
FILE_GONE = "Greenroom's database file is gone. An admin has to put it back, or restore a backup and restart Greenroom."
DAMAGED = "Greenroom's database is damaged. An admin has to restore a backup."
NOT_STORED = "Greenroom could not store that. Try again in a moment."

OF_THE_SYSTEM: dict[int | None, str] = {errno.ENOSPC: DISK_FULL, errno.EDQUOT: DISK_FULL, errno.EROFS: DISK_FAILS}
OF_SQLITE = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: DISK_FAILS,
    sqlite3.SQLITE_READONLY: DISK_FAILS,
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_CANTOPEN: UNREACHABLE,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}
# By the start of the SQLSTATE. A connection that fails has none.
OF_POSTGRES = {"53100": DISK_FULL, "25006": DISK_FAILS, "55P03": LOCKED, "40P01": LOCKED}
OF_POSTGRES |= dict.fromkeys(("08", "25P03", "53300", "57P"), UNREACHABLE)


class FileGone(sqlite3.OperationalError):
    pass


def cause_of(error: BaseException | None) -> str | None:
    """None for anything else, such as a bug."""
    match error:
        case LogBroken():
            return cause_of(error.__cause__) or NOT_STORED
        case OSError():
            return OF_THE_SYSTEM.get(error.errno)
        case FileGone():
            return FILE_GONE
        case sqlite3.Error():
            return OF_SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        case db.Error(__cause__=sqlite3.Error() as original):
            return cause_of(original)
        case db.Error() if state := getattr(error.__cause__, "sqlstate", None):
            return next((cause for start, cause in OF_POSTGRES.items() if state.startswith(start)), None)
        case db.OperationalError() | db.InterfaceError():
            return UNREACHABLE
    return None


@contextlib.contextmanager
def as_interruptions() -> Iterator[None]:
    """In a turn. One that is interrupted can be continued."""
    try:
        yield
    except (db.Error, OSError) as error:
        if cause := cause_of(error):
            raise EndTurn("interrupted", cause) from error
        raise


@contextlib.contextmanager
def as_refusals() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if cause := cause_of(error):
            raise Unavailable(cause) from error
        raise

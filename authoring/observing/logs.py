"""How a log record is written: as a line of JSON or as text, and in both without what is private."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from typing import Any

from authoring.secrets.spotting import keys_in

HIDDEN = "[hidden]"
LONGEST_ERROR = 300
PRIVATE_IN_ADDRESSES = re.compile(r"(/welcome/|/join/|/files/(?=[\w-]{20})|\?(?=[\w.%-]+=))[^\s'\">]+")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(entry_of(record), default=str)


class PlainText(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = entry_of(record)
        time, level, _, message = (entry.pop(name) for name in ("time", "level", "logger", "message"))
        trace = entry.pop("traceback", "")
        fields = (f"{name}={json.dumps(value, default=str)}" for name, value in entry.items())
        return " ".join([time, level.upper(), message, *fields]) + (trace and f"\n{trace}")


def entry_of(record: logging.LogRecord) -> dict[str, Any]:
    """Our own records bring more as `extra={"fields": …}`, which must hold only ids, numbers and fixed words."""
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": scrubbed(record.getMessage()),
        "process": record.process,
    }
    entry |= getattr(record, "fields", {}) | _about_request(record)
    if record.exc_info and record.exc_info[1]:
        entry["traceback"] = _trace(record.exc_info[1])
    return entry


def scrubbed(text: str) -> str:
    for key in keys_in(text):
        text = text.replace(key.value, HIDDEN)
    return PRIVATE_IN_ADDRESSES.sub(rf"\1{HIDDEN}", text)


def _about_request(record: logging.LogRecord) -> dict[str, Any]:
    """Django names the path, which can hold a one-time link or the name of a file. The route's pattern holds none."""
    request: Any = getattr(record, "request", None)
    if not hasattr(request, "resolver_match"):
        return {}
    route = f"/{request.resolver_match.route}" if request.resolver_match else None
    about = {"method": request.method[:20], "route": route, "status": getattr(record, "status_code", None)}
    as_logged = request.path.encode("unicode_escape").decode()
    return about | {"message": scrubbed(record.getMessage().replace(as_logged, route or HIDDEN))}


def _trace(error: BaseException, depth: int = 0) -> str:
    """Only an error's first line is kept: below it, pydantic and PostgreSQL quote the data that they refused."""
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    causes = [*filter(None, [earlier]), *getattr(error, "exceptions", ())[:3]] if depth < 5 else []
    said = scrubbed(str(error).partition("\n")[0][: 10 * LONGEST_ERROR])[:LONGEST_ERROR]
    own = f"Traceback:\n{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}: {said}"
    return "\n\n".join([*(_trace(cause, depth + 1) for cause in causes), own])

"""A program, run in a sandbox. Its arguments are a kind and a path, and it prints an Extraction as JSON."""

import json
import re
import resource
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from reading import Unreadable, counted, decoded

MEMORY_BYTES = 1536 * 2**20
MOST_CHARACTERS = 20_000_000
MODULES = {"pdf": "pages", "excel": "tables", "csv": "tables"}
MADE_OF_TEXT = ("text", "markdown", "html", "csv")
TOO_LARGE = "It is too large to read. Split it into smaller files."
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\xad\ud800-\udfff\ufeff\ufffe\uffff]")


def extraction_of(kind: str, data: bytes) -> dict[str, object]:
    if not data:
        raise Unreadable("The file is empty.")
    content, encoding = decoded(data, kind == "html") if kind in MADE_OF_TEXT else (data, "utf-8")
    found, summary = getattr(import_module(MODULES.get(kind, "prose")), f"read_{kind}")(content)
    sections, room = [], MOST_CHARACTERS
    for place, text in found:
        if (room := room - len(place) - len(text)) < 0:
            raise Unreadable(f"It holds over {MOST_CHARACTERS:,} characters. Split it into smaller files.")
        if text := UNPRINTABLE.sub("", text).strip():
            sections.append({"place": " ".join(UNPRINTABLE.sub("", place).split())[-200:], "text": text})
    if not any(character.isalnum() for section in sections for character in section["text"]):
        raise Unreadable("There is no text in it.")
    words = sum(len(section["text"].split()) for section in sections)
    # Nothing in a file says which older encoding it has.
    guess = "" if encoding.startswith("utf") else f", read as {encoding}"
    return {"sections": sections, "summary": (summary or counted(words, "word")) + guess}


def main(kind: str, path: str) -> None:
    # This shows that the program started, should a document make it crash.
    print(flush=True)
    with suppress(ValueError, OSError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    try:
        result = extraction_of(kind, Path(path).read_bytes())
    except Unreadable as reason:
        result = {"failure": str(reason)}
    except MemoryError:
        result = {"failure": TOO_LARGE}
    except ImportError as error:
        result = {"fault": str(error)}
    except Exception:  # Each library has errors of its own for a broken file.
        result = {"failure": "It is damaged, or is not the kind of file that its name says. Save it again."}
    sys.stdout.buffer.write(json.dumps(result, ensure_ascii=False).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])

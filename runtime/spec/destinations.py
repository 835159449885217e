"""Where a secret may go. A program's destination ends with a hash of its set-up, which people are never shown."""

import json
import re
from collections.abc import Collection, Iterable
from hashlib import sha256

SETUP = re.compile(r" \(set-up [0-9a-f]{20}\)\Z")
CHANGED = " (the program's code or settings have changed)"


def with_setup(destination: str, setup: object) -> str:
    return f"{destination} (set-up {sha256(json.dumps(setup, sort_keys=True).encode()).hexdigest()[:20]})"


def plain(destination: str) -> str:
    return SETUP.sub("", destination)


def only_setup_differs(destination: str, known: Collection[str]) -> bool:
    return destination not in known and plain(destination) in map(plain, known)


def in_words(destinations: Iterable[str], known: Collection[str] = ()) -> list[str]:
    """One that would read just like a known one says what is different."""
    return list(dict.fromkeys(plain(each) + CHANGED * only_setup_differs(each, known) for each in destinations))

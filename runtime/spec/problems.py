"""What is wrong with an agent file, and where."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "needs", "warning"]
Location = tuple[str | int, ...]


@dataclass(frozen=True)
class Finding:
    """A problem before it has been given its file and line."""

    severity: Severity
    location: Location
    message: str


@dataclass(frozen=True)
class Problem:
    severity: Severity
    file: str
    line: int
    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity}: {self.path + ': ' if self.path else ''}{self.message}"


def dotted(location: Location) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).removeprefix(".")


def closest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    matches = difflib.get_close_matches(word.lower()[:200], list(known), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    known = list(known)
    match = closest(word, known)
    return f'Did you mean "{match}"?' if match else f"Use one of: {', '.join(known)}."

"""Text from files, models and tools stays text in a terminal too."""

import re
import sys

STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Spell out the characters that would move the cursor, recolour or reorder."""
    return STEERING.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def note(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def ask(question: str) -> str:
    print(f"{plain(question)} ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def confirm(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")

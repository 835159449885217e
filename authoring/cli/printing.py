"""Text from files, models and tools stays text in a terminal too."""

import contextlib
import re
import sys
from collections.abc import Iterator

from runtime.installing import OnProgress, Progress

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


@contextlib.contextmanager
def progress_line() -> Iterator[OnProgress]:
    """One line that is rewritten in a terminal, and a line for each step in a log."""
    shown, in_terminal = "", sys.stderr.isatty()

    def rewrite(line: str) -> None:
        print(f"\r{'':<{len(shown)}}\r{line}", end="", file=sys.stderr, flush=True)

    def show(progress: Progress) -> None:
        nonlocal shown
        line = progress.step
        if progress.total and in_terminal:
            line += f" {100 * progress.done // progress.total}% of {progress.total / 1e6:,.0f} MB"
        if line != shown:
            (rewrite if in_terminal else note)(line)
            shown = line

    try:
        yield show
    finally:
        if in_terminal:
            rewrite("")

"""What a terminal shows, as plain text. The bytes come from a program in a sandbox, so every part is bounded."""

import contextlib
import re
from collections import deque
from collections.abc import Callable
from typing import Any

import pyte
from pyte.screens import wcwidth

SEQUENCE = re.compile(rb"(\x1b\[[0-?]*[ -/]*[@-~])")
LONGEST_SEQUENCE = 16_384
LONGEST_CELL = 8
MOST_SAVED_CURSORS = 8
# Kept above what can be read, so that a secret which the top line cuts in two is still recognised.
MARGIN_ROWS = 100


class Screen(pyte.Screen):
    def __init__(self, rows: int, columns: int, scrollback: int, answer: Callable[[str], None]) -> None:
        super().__init__(columns, rows)
        self._scrollback, self._answer = scrollback, answer
        self._above: deque[str] = deque(maxlen=scrollback + MARGIN_ROWS)
        self._drawing = False
        self._undrawn = 0
        self._stream = pyte.ByteStream(self)

    def feed(self, data: bytes) -> None:
        self._undrawn += len(data)
        if self._undrawn > LONGEST_SEQUENCE:
            self._stream, self._undrawn = pyte.ByteStream(self), 0
        for piece in SEQUENCE.split(data):
            # Colours are not shown. pyte raises for sequences that it half knows, and then drops the rest of its input.
            if not (piece.endswith(b"m") and SEQUENCE.fullmatch(piece)):
                with contextlib.suppress(TypeError, ValueError, UnboundLocalError, AssertionError):
                    self._stream.feed(piece)

    def skip(self) -> None:
        """Mark a gap in the output."""
        self._stream = pyte.ByteStream(self)
        self.feed(b"\r\n[Output came too fast, and some is left out here.]\r\n")

    def text(self, scrollback: int, masked: Callable[[str], str]) -> str:
        """The screen and some rows above it. A line that wrapped is whole again."""
        rows = [*self._above, *map(self._row, range(self.lines))]
        wanted = masked("".join(rows[-self.lines - min(scrollback, self._scrollback) :]))
        return masked("".join(rows))[-len(wanted) :].rstrip()

    def _row(self, y: int) -> str:
        cells = self.buffer[y]
        text = "".join(cells[x].data for x in range(min(self.columns, max(cells, default=-1) + 1)))
        # The mark is on the last cell, so that it goes when that is erased or drawn over.
        return text if cells[self.columns - 1].blink else f"{text.rstrip()}\n"

    def draw(self, data: str) -> None:
        self._undrawn, self._drawing = 0, True
        try:
            if data.isascii() and data.isprintable():
                return super().draw(data)
            # One at a time: pyte stops at the first character that it cannot draw.
            for character in data:
                before = self.buffer[self.cursor.y][self.cursor.x - 1].data
                if wcwidth(character) > 0 or (self.cursor.x and len(before) < LONGEST_CELL):
                    super().draw(character)
        finally:
            self._drawing = False

    def linefeed(self) -> None:
        if self._drawing:
            cells = self.buffer[self.cursor.y]
            cells[self.columns - 1] = cells[self.columns - 1]._replace(blink=True)
        super().linefeed()

    def index(self) -> None:
        top, bottom = self.margins or (0, self.lines - 1)
        if top == 0 and self.cursor.y == bottom:
            self._above.append(self._row(0))
        super().index()

    def save_cursor(self) -> None:
        super().save_cursor()
        del self.savepoints[:-MOST_SAVED_CURSORS]

    def write_process_input(self, data: str) -> None:
        self._answer(data)

    def select_graphic_rendition(self, *attrs: Any) -> None:
        """Plain text has no styles."""

    def alignment_display(self) -> None:
        """A test pattern, which costs a whole screen of work for three bytes."""

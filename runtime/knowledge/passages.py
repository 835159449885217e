"""Sections, cut into passages that are short enough to show several at once."""

import hashlib
from collections.abc import Iterator

from runtime.knowledge.citations import Passage
from runtime.knowledge.extraction import Extraction
from runtime.knowledge.pointer import Pointer

LONGEST = 1000
OVERLAP = 200
BREAKS = ("\n\n", ".\n", ". ", "。", "\n", " ")


def passages_of(name: str, pointer: Pointer, extraction: Extraction) -> Iterator[Passage]:
    for number, section in enumerate(extraction.sections):
        for text in pieces(section.text):
            digest = hashlib.sha256(f"{name} {pointer.sha256} {number} {text}".encode()).hexdigest()
            yield Passage(id=f"doc:{digest[:8]}", file=name, place=section.place, text=text)


def pieces(text: str) -> Iterator[str]:
    """Each begins with the last sentences of the one before, since a fact can lie across the cut."""
    start = 0
    while len(text) - start > LONGEST:
        end = _after_a_break(text, start + LONGEST // 2, start + LONGEST)
        yield from filter(None, [text[start:end].strip()])
        start = _after_a_break(text, end - OVERLAP, end - OVERLAP // 4)
    yield from filter(None, [text[start:].strip()])


def _after_a_break(text: str, earliest: int, latest: int) -> int:
    return next((at + len(mark) for mark in BREAKS if (at := text.rfind(mark, earliest, latest)) >= 0), latest)

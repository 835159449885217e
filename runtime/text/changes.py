"""Differences between texts, and the merge of two edits to one."""

import difflib
from dataclasses import dataclass


def diff(before: str, after: str) -> str:
    return "\n".join(list(difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=2))[2:])


@dataclass(frozen=True)
class Merge:
    text: str
    clean: bool
    """False when both edits touched the same lines. The text then holds both, between markers."""


@dataclass(frozen=True, order=True)
class _Change:
    start: int
    end: int
    mine: bool
    lines: list[str]


def merge(base: str, mine: str, theirs: str) -> Merge:
    if base in (mine, theirs) or mine == theirs:
        return Merge(theirs if base == mine else mine, clean=True)
    lines = _lines(base)
    merged: list[str] = []
    position, clean = 0, True
    for group in _overlapping(sorted([*_changes(lines, mine, True), *_changes(lines, theirs, False)])):
        start, end = group[0].start, max(change.end for change in group)
        sides = [_apply(lines, start, end, [c for c in group if c.mine == side]) for side in (True, False)]
        merged += lines[position:start]
        if sides[0] == sides[1] or lines[start:end] in sides:
            merged += sides[1] if sides[0] == lines[start:end] else sides[0]
        else:
            merged += ["<<<<<<< your edit\n", *sides[0], "=======\n", *sides[1], ">>>>>>> the saved version\n"]
            clean = False
        position = end
    return Merge("".join(merged + lines[position:]), clean)


def _lines(text: str) -> list[str]:
    return (text if text.endswith("\n") or not text else text + "\n").splitlines(keepends=True)


def _changes(base: list[str], edited: str, mine: bool) -> list[_Change]:
    lines = _lines(edited)
    steps = difflib.SequenceMatcher(None, base, lines).get_opcodes()
    return [_Change(start, end, mine, lines[first:last]) for tag, start, end, first, last in steps if tag != "equal"]


def _overlapping(changes: list[_Change]) -> list[list[_Change]]:
    groups: list[list[_Change]] = []
    for change in changes:
        if groups and any(change.start < other.end or change.end == other.start for other in groups[-1]):
            groups[-1].append(change)
        else:
            groups.append([change])
    return groups


def _apply(base: list[str], start: int, end: int, changes: list[_Change]) -> list[str]:
    lines: list[str] = []
    for change in changes:
        lines += base[start : change.start] + change.lines
        start = change.end
    return lines + base[start:end]

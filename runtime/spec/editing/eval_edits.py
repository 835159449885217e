"""Adding, changing and removing a file's cases. Every other byte stays as it was."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from runtime.spec.editing.yaml_spans import line_start, next_line, past_comments, spans_of
from runtime.spec.editing.yaml_splices import Splice, Traced, data_of, spliced, with_value
from runtime.spec.editing.yaml_writing import CannotRewrite as CannotRewrite
from runtime.spec.evals import MOST_CASES

LONGEST_NAME = 200

Case = dict[str, Any]


def free_name(wanted: str, taken: Collection[str]) -> str:
    name = " ".join(wanted.replace("\0", " ").split())[:LONGEST_NAME].rstrip() or "case"
    numbered = (f"{name[: LONGEST_NAME - len(str(number)) - 1]} {number}" for number in itertools.count(2))
    return next(candidate for candidate in itertools.chain([name], numbered) if candidate not in taken)


def cases_in(source: str) -> list[Any]:
    """As they are written, right or wrong."""
    cases = data_of(source).get("evals")
    if not isinstance(cases, list | None):
        raise CannotRewrite('"evals" is not a list of cases. Mend it in the YAML.')
    return cases or []


def append_cases(source: str, cases: Sequence[Case]) -> str:
    return edit_cases(source, {}, cases)


def edit_cases(source: str, changed: Mapping[int, Case | None], added: Sequence[Case] = ()) -> str:
    """`changed` gives what becomes of the case at each position. None removes it."""
    if not changed and not added:
        return source
    old = cases_in(source)
    kept = [index for index in range(len(old)) if changed.get(index, True) is not None]
    if added and (count := len(kept) + len(added)) > MOST_CASES:
        raise CannotRewrite(f"An agent has at most {MOST_CASES:,} cases, and this would make {count:,}.")
    if grown := [i for i, new in changed.items() if new and _expects(old[i], dict) and _expects(new, list)]:
        source = spliced(source, [splice for index in grown for splice in _expectation_as_list(source, index)])
    try:
        return with_value(source, "evals", Traced([*(changed.get(index, old[index]) for index in kept), *added], kept))
    except RecursionError:
        raise CannotRewrite("A value in a case is nested too deeply.") from None


def around_evals(source: str) -> tuple[str, str, str]:
    """What comes before the `evals:` block, the block, and the rest. Where it cannot be told apart, it is all block."""
    try:
        data_of(source)
    except CannotRewrite:
        return "", source, ""
    root = spans_of(source)
    if root.style == "flow":
        return "", source, ""
    if (block := root.child("evals")) is None:
        end = past_comments(source, root.end, -1)
        return source[:end], "", source[end:]
    start, end = line_start(source, root.keys["evals"].start), past_comments(source, block.end, 0)
    if block is root.values[-1]:
        end = past_comments(source, block.end, -1)
    return source[:start], source[start:end], source[end:]


def _expects(case: object, kind: type) -> bool:
    return isinstance(case, dict) and isinstance(case.get("expect"), kind)


def _expectation_as_list(source: str, index: int) -> list[Splice]:
    """A lone expectation becomes the first of a list where it stands, so that it keeps its comments."""
    cases = spans_of(source).child("evals")
    span = cases.values[index].child("expect") if cases and cases.values else None
    if span is None or span.kind != "map":
        return []
    if span.style == "flow":
        return [(span.start, span.start, "["), (span.end, span.end, "]")]
    first = position = next(iter(span.keys.values())).start
    splices = [(first, first, "- ")]
    while (position := next_line(source, position)) < span.end:
        splices += [(position, position, "  ")] * source.startswith(" ", position)
    return splices

"""Cases from a CSV file, as spreadsheets save it."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import ValidationError

from authoring.cases.adding import name_from
from authoring.refusals import Refused
from authoring.secrets.spotting import keys_in
from runtime.spec.editing.eval_edits import Case
from runtime.spec.evals import MOST_CASES, EvalCase
from runtime.text.patterns import matcher

LARGEST = 500_000
DELIMITERS = ",;\t|"
ROWS_ABOVE_THE_HEADER = 20
# Where a sheet has two of a kind, the earlier word wins.
HEADERS = {
    "input": "input, question, prompt, message, user message, user input, query, request, user, q",
    "expected": "expected, expected answer, expected output, expected reply, expected response, expected result, "
    "expect, expectation, contains, must contain, correct answer, ideal answer, ideal, ground truth, reference, "
    "answer, output, response, reply, target, a",
    "name": "name, case name, test name, title, case, test case, test, id",
    "grader": "grader, grader type, check, match",
    "not_contains": "not contains, must not contain, does not contain, forbidden",
    "criteria": "criteria, rubric",
    "description": "description, note, comment",
    "tags": "tag, category",
}
GRADERS = {"contains": "value", "not_contains": "value", "exact": "value", "regex": "value", "llm": "criteria"}


@dataclass(frozen=True)
class Sheet:
    cases: list[Case]
    ignored: list[str]
    """The headers of the columns that were not used."""
    guessed_encoding: str
    """Empty for Unicode. Nothing in a file says which older encoding it has."""


def read_sheet(data: bytes) -> Sheet:
    (text, encoding), delimiters = _text(data), DELIMITERS
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', text, re.IGNORECASE):
        text, delimiters = text[declared.end() :], declared[1] if declared[1] in DELIMITERS else DELIMITERS
    delimiter, top, header = _header(text, delimiters)
    columns, cases = _columns(header), list[Case]()
    for number, row in itertools.islice(_rows(text, delimiter), top, None):
        if not any(row) or row == header:
            continue
        if len(cases) == MOST_CASES:
            raise Refused(f"The file has more than {MOST_CASES:,} rows, which is the most cases that an agent has.")
        try:
            if any(row[len(header) :]):
                raise ValueError(f'It has more cells than the header. Put text that holds "{delimiter}" in quotes.')
            cases.append(_case({key: row[at] if at < len(row) else "" for key, at in columns.items()}))
        except ValueError as error:
            raise Refused(f"Row {number}: {error}") from error
    if not cases:
        raise Refused("The file has no rows under its header.")
    ignored = [name for at, name in enumerate(header) if name and at not in columns.values()]
    return Sheet(cases, ignored, "" if encoding.startswith("utf") else encoding)


def _text(data: bytes) -> tuple[str, str]:
    from bs4.dammit import UnicodeDammit  # Slow to import.

    if len(data) > LARGEST:
        raise Refused(f"The file is larger than {LARGEST // 1000} KB.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text or data.startswith(b"PK\3\4"):
        raise Refused('This is not a CSV file. In your spreadsheet, save it as "CSV UTF-8".')
    return text, decoded.original_encoding or ""


def _rows(text: str, delimiter: str, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Numbered as the spreadsheet does, where a cell with line breaks is still one row."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            yield number, [cell.strip() for cell in row]
    except csv.Error as error:
        fault = "A cell is too long" if "limit" in str(error) else "A quotation mark is not closed, or not doubled"
        if strict:
            raise Refused(f"Row {number + 1}: {fault}.") from error


def _header(text: str, delimiters: str) -> tuple[str, int, list[str]]:
    """The delimiter and the row that give the most known columns. A title may stand above it."""
    found = []
    for delimiter in delimiters:
        rows = list(itertools.islice(_rows(text, delimiter, strict=False), MOST_CASES + ROWS_ABOVE_THE_HEADER))
        for number, row in rows[:ROWS_ABOVE_THE_HEADER]:
            if "input" in (columns := _columns(row)):
                # A sheet of one column has no delimiter, so the best is one that splits no cell.
                fits = all(len(other) <= len(row) for _, other in rows[number:])
                found.append(((len(columns), -number, len(row), fits), delimiter, number, row))
    if not found:
        raise Refused('No column is headed "question", "input" or "prompt". Put such a header in the first row.')
    return max(found, key=lambda candidate: candidate[0])[1:]


def _columns(header: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for at, name in enumerate(header):
        places.setdefault(_plain(name), at)
    known = {key: [places[w] for w in map(_plain, words.split(",")) if w in places] for key, words in HEADERS.items()}
    return {key: found[0] for key, found in known.items() if found}


def _plain(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold()).removesuffix("s")


def _case(cells: dict[str, str]) -> Case:
    if not cells["input"]:
        raise ValueError("It has no question.")
    if any(keys_in(cell) for cell in cells.values()):
        raise ValueError("It holds what looks like a key, which would stay in the agent's history. Take it out.")
    case = {
        "name": (cells.get("name") or name_from(cells["input"]))[:200],
        "description": cells.get("description"),
        "input": cells["input"],
        "expect": list(_expectations(cells)),
        "tags": [tag.strip() for tag in re.split("[,;]", cells.get("tags", "")) if tag.strip()],
    }
    case = {key: value for key, value in case.items() if value}
    try:
        EvalCase.model_validate(case)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{first['msg']} ({first['loc'][-1] if first['loc'] else 'question'}).") from error
    return case


def _expectations(cells: dict[str, str]) -> Iterator[dict[str, str]]:
    named, expected = re.sub(r"[ -]", "_", cells.get("grader", "").casefold()), cells.get("expected")
    if named and named not in GRADERS:
        raise ValueError(f'"{cells["grader"][:50]}" is not a grader. Use one of: {", ".join(GRADERS)}.')
    if named and not (expected or cells.get("criteria") or cells.get("not_contains")):
        raise ValueError("It has a grader, and no expected answer.")
    if expected and named == "regex" and matcher(expected) is None:
        raise ValueError("The expected answer is not a regular expression in RE2's syntax.")
    given = [
        (named or "contains", expected),
        ("not_contains", cells.get("not_contains")),
        ("llm", cells.get("criteria")),
    ]
    return ({"type": kind, GRADERS[kind]: text} for kind, text in given if text)

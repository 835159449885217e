"""Spreadsheets. Every value is written with its column's header, so that a row can be read alone."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import accumulate, chain, groupby, islice, zip_longest
from operator import itemgetter
from statistics import median_high
from typing import TYPE_CHECKING

from reading import Found, Sections, Unreadable, counted, office_file

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

SECTION_CHARACTERS = 900
SAMPLE_ROWS = 50
AMOUNT = re.compile(r"(?!(19|20)\d\d$)\W*\d[\W\d]*")
"""A number that is not a year."""
Row = tuple[int, list[str]]


def read_csv(text: str) -> Found:
    csv.field_size_limit(len(text) + 1)
    named = re.match(r'"?sep=(.)"?\n', text)
    text = text[named.end() :] if named else text
    delimiter = named[1] if named else max("\t;,|", key=lambda each: _fit(text, each))
    # These two line ends make an empty last row, unless a quotation mark is still open.
    records = list(csv.reader(io.StringIO(f"{text}\n\n"), delimiter=delimiter, skipinitialspace=True))
    if records[-1]:
        raise Unreadable(f"A quotation mark in row {len(records):,} is never closed. Close it or remove it.")
    rows = _filled(records)
    return _sections("", rows), counted(len(rows), "row")


def read_excel(data: bytes) -> Found:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(office_file(data))
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    sheets = {
        each.name: _rows_of(book, each.name) for each in book.sheets_metadata if (each.typ, each.visible) == shown
    }
    if not any(sheets.values()):
        raise Unreadable("Its sheets are empty, or hidden.")
    summary = f"{counted(len(sheets), 'sheet')}, {counted(sum(map(len, sheets.values())), 'row')}"
    return chain.from_iterable(_sections(f"{name}, ", rows) for name, rows in sheets.items()), summary


def _rows_of(book: "CalamineWorkbook", name: str) -> list[Row]:
    from python_calamine import CalamineError

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise Unreadable(f"The sheet {name} spans too many cells. Delete its far rows and columns.") from error
        raise
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged down a column, such as a category, belongs to each of those rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return _filled(rows)


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows it cuts into the same number of columns. csv.Sniffer gives up on a title row."""
    rows = islice(csv.reader(io.StringIO(text[:200_000]), delimiter=delimiter, skipinitialspace=True), SAMPLE_ROWS)
    widths = [len(row) for row in rows if row]
    fits = [(widths.count(width), width) for width in widths if width > 1]
    # One later row with a comma in it does not make two columns of a list.
    return max(fits) if len(fits) > 1 or (fits and widths[0] > 1) else (0, 0)


def _filled(rows: Iterable[Sequence[object]]) -> list[Row]:
    numbered = ((number, [_written(cell) for cell in row]) for number, row in enumerate(rows, start=1))
    return [(number, cells) for number, cells in numbered if any(cells)]


def _written(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return " ".join(str(cell).split())


def _sections(sheet: str, rows: list[Row]) -> Sections:
    held, size = list[tuple[int, str]](), 0
    for number, line in labelled(rows):
        if held and size + len(line) > SECTION_CHARACTERS:
            yield _section(sheet, held)
            held, size = [], 0
        held.append((number, line))
        size += len(line) + 1
    if held:
        yield _section(sheet, held)


def _section(sheet: str, lines: list[tuple[int, str]]) -> tuple[str, str]:
    first, last = lines[0][0], lines[-1][0]
    return sheet + (f"rows {first}-{last}" if first < last else f"row {first}"), "\n".join(line for _, line in lines)


def labelled(rows: list[Row]) -> Iterator[tuple[int, str]]:
    """The header is the first row that is about as wide as the rest. Those above it are titles."""
    widths = [sum(map(bool, cells)) for _, cells in rows[:SAMPLE_ROWS]]
    usual = median_high([width for width in widths if width > 1] or [1])
    header_at = next((index for index, width in enumerate(widths) if width > usual / 2), 0)
    header = rows[header_at][1] if rows and usual > 1 else []
    if len(header) == 2 and AMOUNT.fullmatch(header[1]):  # Names beside their values have no header.
        header = []
    for at in (header_at, header_at + 1):
        if header and 0 < at < len(rows) and (grouped := _grouped(rows[at - 1][1], rows[at][1])):
            header_at, header = at, grouped
            break
    for index, (number, cells) in enumerate(rows):
        pairs = zip_longest(header if index > header_at else [], cells, fillvalue="")
        yield number, " | ".join(f"{name}: {value}" if name else value for name, value in pairs if value)


def _grouped(upper: list[str], lower: list[str]) -> list[str]:
    """The names of a header in two rows, such as years above quarters. Empty if these rows are no such header."""
    columns = list(zip_longest(upper, lower, fillvalue=""))
    tops = [top for top, _ in columns]
    groups: Iterator[str] = accumulate(tops, lambda before, top: top or before)
    pairs = zip(groups, (name for _, name in columns), strict=True)
    runs = [(group, [name for _, name in run]) for group, run in groupby(pairs, itemgetter(0))]
    # A row of values would have one under a column that stands alone too.
    alone = [names[0] in ("", group) or not group for group, names in runs if len(names) == 1]
    if not (alone and all(alone) and any(group and sum(map(bool, names)) > 1 for group, names in runs)):
        return []
    return [" ".join(dict.fromkeys([group, name])).strip() for group, names in runs for name in names]

"""HTML as Markdown. Word files come this way too."""

import re
from itertools import zip_longest

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

UNREAD = "script, style, template, svg, iframe, nav, title, [hidden]"
# Their marks would cut a word in two where only a part of it has them.
EMPHASIS = ["b", "strong", "i", "em"]
CELLS = ["td", "th"]
MOST_SPANNED = {"colspan": 50, "rowspan": 1000}

_converter = MarkdownConverter(heading_style="atx", escape_underscores=False, escape_asterisks=False, strip=EMPHASIS)


def as_markdown(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for element in page.select(UNREAD):
        element.extract()
    for image in page.find_all("img"):
        image.replace_with(str(image.get("alt", "")))
    for link in page.select("a:not([href^=http], [href^=mailto])"):
        link.unwrap()
    for raised in page.find_all("sup"):
        if re.match(r"[-+\u2212]?\d", raised.get_text()):  # Ten squared is not 102.
            raised.insert(0, "^")
    tables = [(table, _lays_out_the_page(table)) for table in page.find_all("table")]
    for table, is_layout in reversed(tables):
        if not is_layout:
            _write_rows(page, table)
        for part in [table, *table.find_all(["thead", "tbody", "tfoot", "tr", *CELLS])]:
            part.name = "div"
    return _text_of(page)


def _text_of(element: Tag) -> str:
    try:
        return str(_converter.process_tag(element, parent_tags=set()))  # type: ignore[attr-defined]
    except RecursionError:  # Tags that are never closed nest without end.
        return element.get_text("\n", strip=True)


def _lays_out_the_page(table: Tag) -> bool:
    has_sections = any(heading.find_next_sibling() for heading in table.find_all(["h1", "h2", "h3"]))
    return bool(has_sections or table.find("table")) or len(table.find_all(CELLS)) <= len(table.find_all("tr"))


def _write_rows(page: BeautifulSoup, table: Tag) -> None:
    """As a Markdown table. The converter's own moves the cells beside a merged one into the wrong columns."""
    if not (rows := _grid(table)):
        return
    width = max(map(len, rows))
    lines = [" | ".join(["", *row, *[""] * (width - len(row)), ""]).strip() for row in rows]
    lines.insert(1, "|" + " --- |" * width)
    table.append(page.new_tag("p", string="\n".join(lines)))


def _grid(table: Tag) -> list[list[str]]:
    """Takes the rows out of the table. A merged cell is in every place that it covers."""
    parts = table.find_all(["tr", *CELLS])
    for part in reversed(parts):  # One without an end tag holds all that follow it.
        part.extract()
    rows: list[dict[int, str]] = []
    hanging: dict[int, tuple[int, str]] = {}
    column = 0
    for part, following in zip_longest(parts, parts[1:]):
        if part.name == "tr" or not rows:
            rows.append({at: text for at, (last, text) in hanging.items() if last >= len(rows)})
            column = 0
        if part.name != "tr":
            part.name = "div"
            text = " ".join(_text_of(part).split()).replace("|", "\\|")
            # A title across the whole table is said once, so that it is not taken for the header.
            is_alone = not rows[-1] and (following is None or following.name == "tr")
            for _ in range(1 if is_alone else _span(part, "colspan")):
                while column in rows[-1]:
                    column += 1
                rows[-1][column] = text
                hanging[column] = (len(rows) - 2 + _span(part, "rowspan"), text)
    return [[row.get(at, "") for at in range(max(row) + 1)] for row in rows if any(row.values())]


def _span(cell: Tag, name: str) -> int:
    found = re.match(r"[1-9]\d{0,5}", str(cell.get(name, "")).strip())
    return min(int(found[0]), MOST_SPANNED[name]) if found else 1

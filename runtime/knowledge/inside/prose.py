"""Kinds that have no pages: text by its lines, and the others by their headings."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from reading import Found, Sections, office_file
from tables import labelled

if TYPE_CHECKING:
    from markdown_it.token import Token

SECTION_CHARACTERS = 700
FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
PICTURE = re.compile(r"data:[\w/+.-]{1,80};base64,[\w+/=]+")
LINK = re.compile(r"\[([^][]*)\]\([^()]*\)")
SHORT_TABLE = 450
"""Characters. Passages are cut around a table of this size, so it keeps its header."""


def read_text(text: str) -> Found:
    return _by_lines(text.split("\n")), ""


def read_markdown(text: str) -> Found:
    return _by_headings(PICTURE.sub("", text)), ""


def read_html(text: str) -> Found:
    from markup import as_markdown

    return _by_headings(as_markdown(text)), ""


def read_word(data: bytes) -> Found:
    import mammoth
    from markup import as_markdown

    no_pictures = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(office_file(data), convert_image=no_pictures, style_map="p.Title => h1:fresh").value
    return _by_headings(as_markdown(html)), ""


def _by_headings(text: str) -> Sections:
    from markdown_it import MarkdownIt

    # The line that ends front matter would make a heading of it.
    blocks = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines, tokens = text.split("\n"), MarkdownIt().enable("table").disable("inline").parse(blocks)
    _label_long_tables(lines, tokens)
    above: dict[str, str] = {}
    start = body = 0
    for token, title in pairwise(tokens):
        if token.type != "heading_open" or token.level or not token.map:
            continue
        # A heading with nothing under it stays with the next one.
        if "".join(lines[body : token.map[0]]).strip():
            yield " > ".join(above.values()), "\n".join(lines[start : token.map[0]])
            start = token.map[0]
        above = {tag: name for tag, name in above.items() if tag < token.tag}
        above[token.tag] = LINK.sub(r"\1", title.content).strip("*_ ")
        body = token.map[1]
    yield " > ".join(above.values()), "\n".join(lines[start:])


def _label_long_tables(lines: list[str], tokens: "list[Token]") -> None:
    """In place. A passage from the middle of a table would otherwise not say what its columns are."""
    rows: list[tuple[int, list[str]]] = []
    for token, inside in pairwise(tokens):
        if token.type == "tr_open" and token.map:
            rows.append((token.map[0], []))
        elif token.type in ("th_open", "td_open"):
            rows[-1][1].append(inside.content)
        elif inside.type == "table_close":
            if sum(len(lines[number]) + 1 for number, _ in rows) > SHORT_TABLE:
                for (number, cells), (_, line) in zip(rows, labelled(rows), strict=True):
                    # The parser drops the cells that a row has beyond its header's.
                    if len(re.findall(r"(?<!\\)\|", lines[number].strip().strip("|"))) < len(cells):
                        lines[number] = line
            rows = []


def _by_lines(lines: list[str]) -> Iterator[tuple[str, str]]:
    """A section ends with a paragraph, where one ends in time."""
    held, size = list[tuple[int, str]](), 0
    for number, line in enumerate(lines, start=1):
        if line.strip():
            held.append((number, line))
            size += len(line)
        if held and (number == len(lines) or size > SECTION_CHARACTERS * (4 if line.strip() else 1)):
            first, last = held[0][0], held[-1][0]
            yield f"lines {first}-{last}" if first < last else f"line {first}", "\n".join(lines[first - 1 : last])
            held, size = [], 0

"""Kinds that have no pages: text by its lines, and the others by their headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from reading import Found, Sections, decoded, office_file

UNREAD = "script, style, template, svg, iframe, nav, title, [hidden]"
SECTION_CHARACTERS = 700
FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def read_text(data: bytes) -> Found:
    return _by_lines(decoded(data).split("\n")), ""


def read_markdown(data: bytes) -> Found:
    return _by_headings(decoded(data)), ""


def read_html(data: bytes) -> Found:
    return _by_headings(_as_markdown(decoded(data))), ""


def read_word(data: bytes) -> Found:
    import mammoth

    no_pictures = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(office_file(data), convert_image=no_pictures, style_map="p.Title => h1:fresh").value
    return _by_headings(_as_markdown(html)), ""


def _as_markdown(html: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    for element in page.select(UNREAD):
        element.extract()
    for image in page.select("img"):
        image.replace_with(str(image.get("alt", "")))
    for link in page.select("a:not([href^=http], [href^=mailto])"):
        link.unwrap()
    converter = MarkdownConverter(
        heading_style="atx", escape_underscores=False, escape_asterisks=False, table_infer_header=True
    )
    try:
        return converter.convert_soup(page)
    except RecursionError:  # Tags that are never closed nest without end.
        return page.get_text("\n", strip=True)


def _by_headings(text: str) -> Sections:
    from markdown_it import MarkdownIt

    # The line that ends front matter would make a heading of it.
    blocks = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines, tokens = text.split("\n"), MarkdownIt().disable("inline").parse(blocks)
    above: dict[str, str] = {}
    start = body = 0
    for token, title in pairwise(tokens):
        if token.type != "heading_open" or token.level or not token.map:
            continue
        # A heading with nothing under it stays with the next one.
        if "".join(lines[body : token.map[0]]).strip():
            yield " > ".join(above.values()), "\n".join(lines[start : token.map[0]])
            start = token.map[0]
        above = {tag: name for tag, name in above.items() if tag < token.tag} | {token.tag: title.content.strip("*_ ")}
        body = token.map[1]
    yield " > ".join(above.values()), "\n".join(lines[start:])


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

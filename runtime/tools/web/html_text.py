"""A program: HTML on standard input, Markdown on standard output. Its arguments are the page's address and charset."""

import re
import sys
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

UNREAD = "script, style, template, svg, iframe, [hidden]"
MOST_IN_LINKS = 5_000_000
"""Characters. Each short link becomes as long as the page's own address."""


def markdown_of(html: bytes, url: str, charset: str) -> str:
    page = BeautifulSoup(html, "html.parser", from_encoding=charset or None)
    for element in page.select(UNREAD):
        element.extract()
    for image in page.select("img"):
        image.replace_with(str(image.get("alt", "")))
    room = MOST_IN_LINKS
    for link in page.select("a[href]"):
        try:
            link["href"] = urljoin(url, str(link["href"]))
        except ValueError:
            del link["href"]
        if (room := room - len(link.get("href") or "")) < 0:
            sys.exit("The links are too long.")
    for title in page.select("title"):
        title.name = "p"
    converter = MarkdownConverter(heading_style="atx", escape_underscores=False, escape_asterisks=False)
    try:
        text = converter.convert_soup(page)
    except RecursionError:  # Tags that are never closed nest without end.
        text = page.get_text("\n", strip=True)
    return re.sub(r"\n{3,}", "\n\n", text)


if __name__ == "__main__":
    sys.stdout.buffer.write(markdown_of(sys.stdin.buffer.read(), *sys.argv[1:]).encode(errors="replace"))

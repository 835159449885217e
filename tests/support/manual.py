"""The manual's pages, and the examples in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXTS = {name: path.read_text() for name, path in PAGES.items()}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def examples(language, *pages):
    return [code for page in pages or TEXTS for kind, code in FENCED.findall(TEXTS[page]) if kind == language]


def example(page, language, holding):
    [found] = [code for code in examples(language, page) if holding in code]
    return found


def prose(page):
    return FENCED.sub("", TEXTS[page])

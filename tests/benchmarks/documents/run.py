"""Indexing and searching 5,000 pages of PDF, and how often a search finds the passage that answers a question."""

import asyncio
import random
import re
import tempfile
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path

import yaml

from runtime.knowledge.index import prepare, search
from runtime.knowledge.store import DocumentStore
from runtime.knowledge.tool import MOST_PASSAGES
from tests.benchmarks.timing import report
from tests.support.documents import pdf

CORPUS = yaml.safe_load(Path(__file__).with_name("corpus.yaml").read_text())
SECTIONS = [section for sections in CORPUS.values() for section in sections]
FILES, PAGES, WORDS = 250, 20, 450
TRIES = {
    "In the document's terms": ["plain"],
    "In other words": ["other"],
    "In other words, with a second search": ["other", "retry"],
}


def filler():
    """Words by Zipf's law. The commonest are the corpus's own, so that every question matches many pages."""
    chance = random.Random(8)
    known = Counter(re.findall("[a-z]+", " ".join(section["text"] for section in SECTIONS).lower()))
    words = [word for word, _ in known.most_common()]
    words += ["".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(4, 10))) for _ in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for _ in range(FILES):
        yield pdf(*(" ".join(chance.choices(words, cum_weights=weights, k=WORDS)) for _ in range(PAGES)))


async def took(work):
    start = time.perf_counter()
    await work
    return (time.perf_counter() - start) * 1000


async def speed(store):
    files = {f"{number}.pdf": str(store.put(data)) for number, data in enumerate(filler())}
    report("Reading and indexing 5,000 pages in 250 PDFs", [await took(prepare(store, files)) / 1000], "s")
    assert await prepare(store, files) == {} and await search(store, files, "refund")
    changed = (files | {"0.pdf": str(store.put(pdf(f"Edition {number}")))} for number in range(3))
    report("The same after one PDF is replaced", [await took(prepare(store, each)) / 1000 for each in changed], "s")
    questions = [section[kind] for section in SECTIONS for kind in ("plain", "other", "retry")]
    report("A search of 5,000 pages", [await took(search(store, files, each, MOST_PASSAGES)) for each in questions])


async def recall(store):
    files = {
        f"{name}.md": "".join(f"# {section['heading']}\n{section['text']}\n" for section in sections)
        for name, sections in CORPUS.items()
    }

    async def finds(section, kinds, limit):
        found = [passage for kind in kinds for passage in await search(store, files, section[kind], limit)]
        return any(passage.place == section["heading"] for passage in found)

    for title, kinds in TRIES.items():
        first = sum([await finds(section, kinds, 1) for section in SECTIONS])
        shown = sum([await finds(section, kinds, MOST_PASSAGES) for section in SECTIONS])
        print(f"Recall: {title:<42}{first} first and {shown} among those shown, of {len(SECTIONS)}")


def documents():
    with tempfile.TemporaryDirectory() as folder:
        for part in (recall, speed):
            asyncio.run(part(DocumentStore(Path(folder))))


if __name__ == "__main__":
    documents()

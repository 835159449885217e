"""How passages are shown to the model, and which of those that it cites were really retrieved."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from runtime.events import Event, ToolCall, ToolResult, unwrapped

SEARCH = "search_knowledge"
ID = re.compile(r"doc:([0-9a-z]{1,16})")
CITATION = re.compile(rf"\[{ID.pattern}(?:[,; ]+{ID.pattern})*\]")
"""Models also write several in one pair of brackets."""


class Passage(BaseModel, frozen=True):
    id: str
    """Such as `doc:3fa9c1d2`. It follows from the file's name and bytes, and the place in it."""
    file: str
    place: str
    """Such as `page 3`, a heading, or `Prices, rows 2-9`. It can be empty."""
    text: str

    @property
    def label(self) -> str:
        return f"{self.file}, {self.place}" if self.place else self.file


def passages_in(output: str) -> Iterator[Passage]:
    """Each is one line of JSON, so no document can pass off its text as another passage."""
    for line in output.split("\n"):
        with suppress(ValidationError):
            yield Passage.model_validate_json(line)


def retrieved(events: Iterable[Event]) -> dict[str, Passage]:
    """By id, as the model saw them once the policies had passed them. Those of sub-agents count too."""
    searches, found = set[str](), dict[str, Passage]()
    for event in map(unwrapped, events):
        if isinstance(event, ToolCall) and event.name == SEARCH:
            searches.add(event.id)
        elif isinstance(event, ToolResult) and event.id in searches and not (event.is_error or event.unchecked):
            found |= {passage.id: passage for passage in passages_in(event.output)}
    return found


def ids_in(text: str) -> list[str]:
    return list(dict.fromkeys(each[0] for citation in CITATION.finditer(text) for each in ID.finditer(citation[0])))


def cited(text: str, passages: Mapping[str, Passage]) -> list[Passage]:
    """The sources of a reply, in the order in which it first cites them."""
    return [passages[each] for each in ids_in(text) if each in passages]

"""Where each value stands in a YAML text."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml


@dataclass
class Span:
    kind: Literal["map", "list", "scalar"]
    start: int
    end: int
    """Just after its last character, and so before any comment that follows."""
    style: str = ""
    """`flow` for a collection in brackets, or a scalar's quote or block sign."""
    values: list["Span"] = field(default_factory=list)
    keys: dict[str, "Span"] = field(default_factory=dict)

    def child(self, key: str) -> "Span | None":
        return self.values[list(self.keys).index(key)] if key in self.keys else None


def spans_of(source: str) -> Span:
    """Of a text that `yaml_text.parse` reads as a map."""
    mark = source.startswith("\ufeff")
    events: Iterator[Any] = yaml.parse(source[mark:], Loader=yaml.CSafeLoader)

    def span(event: Any) -> Span:
        start, end = event.start_mark.index + mark, event.end_mark.index + mark
        if not isinstance(event, yaml.CollectionStartEvent):
            style, text = getattr(event, "style", None) or "", source[start:end]
            if style in ("|", ">"):
                keeps_blank_lines = "+" in text.split()[0]
                kept = text.removesuffix("\n").removesuffix("\r") if keeps_blank_lines else text.rstrip(" \r\n")
                end = start + len(kept)
            return Span("scalar", start, end, style)
        found = Span("list" if isinstance(event, yaml.SequenceStartEvent) else "map", start, end)
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            if found.kind == "map":
                found.keys[inner.value], inner = span(inner), next(events)
            found.values.append(span(inner))
        closing: Any = inner.end_mark
        found.style, found.end = ("flow", closing.index + mark) if event.flow_style else ("", found.values[-1].end)
        return found

    return span(next(itertools.dropwhile(lambda event: not isinstance(event, yaml.MappingStartEvent), events)))


def line_start(source: str, position: int) -> int:
    return source.rfind("\n", 0, position) + 1 or int(source.startswith("\ufeff"))


def next_line(source: str, position: int) -> int:
    return source.find("\n", position) + 1 or len(source)


def past_comments(source: str, position: int, column: int) -> int:
    """The start of the next line, or of the one after the comments that follow and are indented beyond `column`."""
    end = position = next_line(source, position)
    while position < len(source):
        line = source[position : (position := next_line(source, position))]
        if line.lstrip(" ").startswith("#") and line.index("#") > column:
            end = position
        elif line.strip():
            break
    return end

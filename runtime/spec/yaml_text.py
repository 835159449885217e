"""YAML text to plain data, with a line for every value and limits on size, depth and aliases.

Scalars follow YAML 1.2, so `on`, `off`, `yes` and `no` are words.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from runtime.spec.problems import Location

MAX_BYTES = 1_000_000
MAX_DEPTH = 40
MAX_VALUES = 50_000

WORDS = {"": None, "~": None} | {
    spelling: value
    for word, value in {"null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
NOT_FINITE = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)


class YamlError(Exception):
    def __init__(self, message: str, line: int = 1, location: Location = ()) -> None:
        super().__init__(message)
        self.line, self.location = line, location


@dataclass
class YamlDocument:
    data: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    spellings: dict[Location, str] = field(default_factory=dict)
    """Each number and boolean as it was written, since 1.50 and 007 may be meant as text."""

    def line_of(self, location: Location) -> int:
        """The line of this value, or of the nearest thing around it."""
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)


def parse(source: str) -> YamlDocument:
    try:
        encoded = source.encode()
    except UnicodeEncodeError as error:
        raise YamlError("This line holds half of a character.", source.count("\n", 0, error.start) + 1) from error
    if len(encoded) > MAX_BYTES:
        raise YamlError(f"The file is larger than {MAX_BYTES:,} bytes.")
    try:
        return _Builder(yaml.parse(encoded, Loader=yaml.CSafeLoader)).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, source) from error
    except yaml.reader.ReaderError as error:
        line = encoded.count(b"\n", 0, error.position) + 1
        raise YamlError("This line holds a control character. Remove it.", line) from error


def comments(source: str) -> list[str]:
    """Whatever stands between the tokens of a file."""
    parse(source)
    source = source.removeprefix("\ufeff")
    tokens: Iterator[Any] = yaml.scan(source, Loader=yaml.CSafeLoader)
    gaps = (source[left.end_mark.index : right.start_mark.index] for left, right in itertools.pairwise(tokens))
    return [comment.strip() for gap in gaps for comment in re.findall(r"#.*", gap)]


def _syntax_error(error: yaml.MarkedYAMLError, source: str) -> YamlError:
    # A missing quote or colon is noticed lines after the place to mend.
    noticed_late = error.context in ("while scanning a quoted scalar", "while scanning a simple key")
    mark = error.context_mark if noticed_late else error.problem_mark
    lines = source.split("\n")
    number = min(mark.line, len(lines) - 1) if mark else 0
    if re.match(r" *\t", lines[number]):
        message = "This line is indented with a tab. YAML needs spaces."
    elif lines[number].startswith("```"):
        message = "The ``` lines belong to Markdown, not to the file. Remove them."
    elif pasted := [n for n in (number, number - 1) if n >= 0 and re.match(r" *([\w-]+:|-)?\u00a0", lines[n])]:
        number, message = pasted[0], "This line has a no-break space, as text from a web page does. Retype its spaces."
    elif error.problem and error.problem.startswith("mapping values are not allowed"):
        message = 'A colon here starts a new key. Put text that holds ": " in quotes, or check the indentation.'
    elif "${" in lines[number] and "flow" in (error.context or ""):
        message = "Inside { } or [ ], put ${NAME} in quotes."
    else:
        message = f"This is not valid YAML: {error.problem} {error.context or ''}".strip() + "."
    return YamlError(message, number + 1)


@dataclass
class _Anchored:
    value: Any
    values: int
    characters: int
    depth: int


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.lines: dict[Location, int] = {}
        self.spellings: dict[Location, str] = {}
        self.anchors: dict[str, _Anchored] = {}
        self.values = self.characters = self.deepest = 0

    def document(self) -> YamlDocument:
        data = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                first = next(self.events)
                value = self.value(first, ())
                if data is not None and value is not None:
                    raise YamlError("A second document starts here. A file holds one agent.", _line(event))
                data = data if value is None else value
        return YamlDocument(data, self.lines, self.spellings)

    def value(self, event: Any, location: Location) -> Any:
        self.lines.setdefault(location, _line(event))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                message = f"*{event.anchor} names no earlier anchor. Put text that starts with * in quotes."
                raise YamlError(message, _line(event), location)
            anchored = self.anchors[event.anchor]
            self.count(event, anchored.values, anchored.characters, len(location) + anchored.depth)
            return anchored.value
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise YamlError("Tags are not read. Put text that starts with ! in quotes.", _line(event), location)
        values, characters, deepest = self.values, self.characters, self.deepest
        self.deepest = 0
        self.count(event, 1, len(getattr(event, "value", "")), len(location))
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event.value) if event.implicit[0] else event.value
            if isinstance(value, int | float):
                self.spellings[location] = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, (*location, index)) for index, item in enumerate(self.children())]
        else:
            value = self.mapping(location)
        if event.anchor:
            grown = self.values - values, self.characters - characters
            self.anchors[event.anchor] = _Anchored(value, *grown, self.deepest - len(location))
        self.deepest = max(self.deepest, deepest)
        return value

    def children(self) -> Iterator[Any]:
        return itertools.takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), self.events)

    def mapping(self, location: Location) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self.children():
            if not isinstance(key, yaml.ScalarEvent):
                raise YamlError("A key must be a word. Put text that holds { or [ in quotes.", _line(key), location)
            here = (*location, key.value)
            if key.value in mapping:
                message = f'"{key.value}" is given twice, here and on line {self.lines[here]}. Keep one.'
                raise YamlError(message, _line(key), here)
            self.lines[here] = _line(key)
            self.count(key, 0, len(key.value), 0)
            mapping[key.value] = self.value(next(self.events), here)
        merged = mapping.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise YamlError("<< takes a map, or a list of maps.", self.lines[*location, "<<"], location)
            mapping = {key: value for key, value in other.items() if key not in mapping} | mapping
        return mapping

    def count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise YamlError(f"The file is nested more than {MAX_DEPTH} levels deep.", _line(event))
        if self.values > MAX_VALUES or self.characters > MAX_BYTES:
            limits = f"{MAX_VALUES:,} values or {MAX_BYTES:,} characters"
            raise YamlError(f"With its aliases expanded, the file holds more than {limits}.", _line(event))


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _scalar(text: str) -> Any:
    if text in WORDS:
        return WORDS[text]
    if INTEGER.fullmatch(text):
        return int(text)
    if FLOAT.fullmatch(text):
        return float(text)
    return float(text.replace(".", "")) if NOT_FINITE.fullmatch(text) else text

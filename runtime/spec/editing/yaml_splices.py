"""Changing some values in a YAML text, and no other byte. Loading and dumping it would tidy all of it."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString, SingleQuotedScalarString

from runtime.spec.editing.yaml_spans import Span, line_start, next_line, past_comments, spans_of
from runtime.spec.editing.yaml_writing import CannotRewrite, dump, editor_for
from runtime.spec.yaml_text import MAX_BYTES, YamlError, parse

CANNOT = "This change cannot be made without disturbing other lines, which may share its values. Make it in the YAML."
UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
PLAIN = re.compile(r"[^\W\d][^\n\t]*")
DASH = re.compile(r"^ *(-)\s", re.MULTILINE)

Splice = tuple[int, int, str]


class Traced(list[Any]):
    """A list that knows which old item each of its first items was. The rest are new."""

    def __init__(self, items: Sequence[Any], origins: Sequence[int]) -> None:
        super().__init__(items)
        self.origins = origins


def data_of(source: str) -> dict[str, Any]:
    try:
        data = parse(source).data
    except YamlError as error:
        raise CannotRewrite(f"Line {error.line}: {error}") from error
    if not isinstance(data, dict):
        raise CannotRewrite("This agent has no file yet. Describe it to the builder first.")
    return data


def with_value(source: str, key: str, value: object) -> str:
    """The text with this value for a top-level key. It is read back, so a layout that misleads us changes nothing."""
    newline = "\r\n" if "\r\n" in source else "\n"
    ended = source if source.endswith("\n") else source + newline
    old = data_of(ended)
    if old.get(key) == value:
        return source
    wanted, root, reason = old | {key: value}, spans_of(ended), CANNOT
    # A block would take in a comment that is indented below it. Quotes do not.
    for blocks in (True, False):
        text = spliced(ended, list(_Writer(ended, newline, blocks).inside(root, old, wanted)))
        if len(text.encode(errors="replace")) > MAX_BYTES:
            raise CannotRewrite(f"With this change the agent's file would be larger than {MAX_BYTES:,} bytes.")
        still_last = ended != source and text.endswith(ended[line_start(source, len(source)) :])
        for candidate in [text.removesuffix(newline), text] if still_last else [text]:
            try:
                if parse(candidate).data == wanted:
                    return candidate
            except YamlError as error:
                reason = str(error) if "more than" in str(error) else CANNOT
    raise CannotRewrite(reason)


def spliced(source: str, splices: Sequence[Splice]) -> str:
    pieces, done = [], 0
    for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [source[done:start], text]
        done = max(done, end)
    return "".join([*pieces, source[done:]])


@dataclass
class _Writer:
    source: str
    newline: str
    blocks: bool

    def __post_init__(self) -> None:
        self.editor = editor_for(self.source)
        self.editor.explicit_start = False

    def inside(self, span: Span, old: Any, new: Any) -> Iterator[Splice]:
        """For a map or a list that stays one."""
        added: Any
        if span.kind == "map":
            names = list(span.keys)
            kept = {at: (old[name], new[name]) for at, name in enumerate(names) if name in new}
            gone = [at for at, name in enumerate(names) if name in old and name not in new]
            added = {k: v for k, v in new.items() if k not in span.keys and (k not in old or old[k] != v)}
        else:
            origins = new.origins if isinstance(new, Traced) else _origins(old, new)
            kept = {at: (old[at], item) for at, item in zip(origins, new, strict=False)}
            gone, added = [at for at in range(len(old)) if at not in kept], new[len(origins) :]
        keys, starts = list(span.keys.values()), self._starts(span)
        for at, (was, now) in kept.items():
            if was != now:
                yield from self._change(span, keys[at] if keys else None, span.values[at], was, now)
        if span.style == "flow":
            yield from self._in_brackets(span, starts, gone, added)
            return
        yield from (self._without(starts[at], span.values[at].end) for at in gone)
        if added:
            column = self._column(starts[0])
            end = past_comments(self.source, span.end, column or (0 if span.kind == "list" else -1))
            yield end, end, self._lines(added, column)

    def _change(self, parent: Span, key: Span | None, span: Span, old: Any, new: Any) -> Iterator[Splice]:
        same_kind = span.kind != "scalar" and isinstance(new, dict if span.kind == "map" else list)
        if same_kind and old and new:
            yield from self.inside(span, old, new)
        elif parent.style == "flow" or key is None:
            yield span.start, span.end, " " * (span.start == span.end) + _json(new)
        elif same_kind and old and span.style != "flow":
            yield from self.inside(span, old, new)
            colon = self.source.index(":", key.end) + 1
            yield colon, colon, f" {_json(new)}"
        else:
            yield self._replacement(key, span, new)

    def _replacement(self, key: Span, span: Span, new: Any) -> Splice:
        """The comments around the old value stay, on the first line."""
        column, end = self._column(key.start), next_line(self.source, span.end)
        if isinstance(new, str) and span.style in ("'", '"') and new.isprintable():
            new = (SingleQuotedScalarString if span.style == "'" else DoubleQuotedScalarString)(new)
        first, _, rest = self._lines({"k": new}, column).partition(self.newline)
        after = self.source[span.end : end].rstrip("\r\n")
        if span.style in ("|", ">"):
            after = re.sub(r"^\S+", "", self.source[span.start : next_line(self.source, span.start)]).rstrip("\r\n")
        before = "".join(f" {comment}" for comment in re.findall(r"#[^\r\n]*", self.source[key.end : span.start]))
        return key.end, end, first[column + 1 :] + before + after + self.newline + rest

    def _in_brackets(self, span: Span, starts: list[int], gone: list[int], added: Any) -> Iterator[Splice]:
        first_kept = next((at for at in range(len(starts)) if at not in gone), len(starts))
        for at in gone:
            if at > first_kept:
                yield span.values[at - 1].end, span.values[at].end, ""
            else:
                yield starts[at], starts[at + 1] if at + 1 < len(starts) else span.values[at].end, ""
        if added:
            end = span.values[-1].end
            yield end, end, ", " * (first_kept < len(starts)) + _json(added)[1:-1]

    def _without(self, start: int, end: int) -> Splice:
        line = line_start(self.source, start)
        shares_line_with_dash = self.source[line:start].strip()
        return (start, end, "") if shares_line_with_dash else (line, next_line(self.source, end), "")

    def _starts(self, span: Span) -> list[int]:
        """Of each entry: its key, or its dash."""
        if span.kind == "map" or span.style == "flow":
            return [entry.start for entry in span.keys.values() or span.values]
        after = [line_start(self.source, span.start), *(value.end for value in span.values[:-1])]
        dashes = [DASH.search(self.source, position) for position in after]
        if not all(dashes):
            raise CannotRewrite(CANNOT)
        return [dash.start(1) for dash in dashes if dash]

    def _column(self, position: int) -> int:
        return position - line_start(self.source, position)

    def _lines(self, data: Any, column: int) -> str:
        lines = dump(self.editor, self._styled(data)).split("\n")[:-1]
        margin = len(lines[0]) - len(lines[0].lstrip(" "))
        return "".join((line and " " * column + line[margin:]) + self.newline for line in lines)

    def _styled(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {_on_one_line(key): self._styled(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._styled(item) for item in value]
        if type(value) is not str:
            return value
        # Blank space at either end of a block needs signs that depend on the lines around it.
        fits_a_block = (
            "\n" in value and value.removesuffix("\n") == value.strip() != "" and not UNPRINTABLE.search(value)
        )
        return LiteralScalarString(value) if self.blocks and fits_a_block else _on_one_line(value)


def _on_one_line(text: str) -> str:
    return text if PLAIN.fullmatch(text) and not UNPRINTABLE.search(text) else DoubleQuotedScalarString(text)


def _json(value: object) -> str:
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _origins(old: list[Any], new: list[Any]) -> Sequence[int]:
    """Items that are still there stay on their lines, with their comments."""
    origins: list[int] = []
    matcher = difflib.SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        if last - first > end - start and end < len(old):
            return range(min(len(old), len(new)))
        origins += range(start, min(end, start + last - first))
    return origins

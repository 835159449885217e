"""The two parts of a Markdown agent. Front matter that is not YAML is mended as text, with every line in its place."""

import itertools
import json
import re
from collections.abc import Iterator

from runtime.spec import yaml_text
from runtime.spec.problems import closest
from runtime.spec.translation import MAY_RESTRICT, NEAR_MISS, Origin, Section, Translation

LIMITS = ("tools", "disallowedTools", "allowedTools", "permissionMode", "maxTurns", "hooks", "isolation")
NOTES = ("color", "background", "mode", "level", "version", "category", "author", "tags", "expertise_level")
PROSE = ("description", "initialPrompt")
KEYS = ("name", "model", "effort", "temperature", "skills", "mcpServers", "memory", *PROSE, *LIMITS, *NOTES)
PLAIN_KEYS = [key.lower() for key in KEYS if key not in NOTES]
MOST_MENDED_LINES = 2000

FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
KEY = re.compile(r"([ \t]*)[\"']?([\w-]{1,100})[\"']?[ \t]*:(.*)")
EXAMPLE_TAG = re.compile(r"<(/?)examples?\b[^<>]{0,200}>|^ *(```)")
HOW_IT_STARTS = 'A Markdown agent starts with a line "---", then "name:" and "description:" lines, then "---" again.'


def split(out: Translation) -> tuple[Section, str, Origin] | None:
    """The keys, the body and the place where the body starts. None when an error has been reported."""
    source = out.source.replace("\r", "\n")
    if fault := _fault_in(source):
        out.report("error", _line(out, fault[0]), fault[1])
        return None
    before, *rest = FENCE.split(source, 2)
    first = before.count("\n") + 1
    if before.strip() or not rest:
        out.report("error", _line(out, 1), f"The file has no front matter. {HOW_IT_STARTS}")
        return None
    if len(rest) == 1:
        out.report(
            "error", _line(out, first), 'The front matter that starts here never ends. Close it with a line "---".'
        )
        return None
    text = "\n" * (first - 1) + rest[0]
    try:
        yaml_text.parse(text)
    except yaml_text.YamlError as error:
        if text.count("\n") <= MOST_MENDED_LINES:
            text = _mended(out, text.split("\n"))
        top = out.open(out.filename, text)
        if out.problems:
            return None
        message = 'The front matter is not valid YAML, so it was read key by key. Put text that holds ": " in quotes.'
        out.report("warning", _line(out, error.line), message)
    else:
        top = out.open(out.filename, text)
    return (
        None if any(p.severity == "error" for p in out.problems) else (top, rest[1], _line(out, text.count("\n") + 1))
    )


def _fault_in(source: str) -> tuple[int, str] | None:
    if found := re.search("[\0\ud800-\udfff]", source):
        return source.count("\n", 0, found.start()) + 1, "This line holds a character that is not text. Remove it."
    if len(source.encode()) > yaml_text.MAX_BYTES:
        return 1, f"The file is larger than {yaml_text.MAX_BYTES:,} bytes."
    return None


def _line(out: Translation, number: int, *location: str) -> Origin:
    return Origin(out.filename, yaml_text.Document(lines={location: number}), location)


def _mended(out: Translation, lines: list[str]) -> str:
    starts = dict(_starts(lines))
    mended = list(lines)
    for start, end in itertools.pairwise([*starts, len(lines)]):
        key, value = starts[start], lines[start].partition(":")[2].strip()
        field = "\n".join([f"{key}: {value}", *lines[start + 1 : end]])
        mended[start] = f"{key}: {value}"
        if key in PROSE and not (value.startswith(('"', "'", "|", ">")) and _is_yaml(field, key)):
            text = "\n".join([re.sub(r"^[|>][+-]?$", "", value), *(line.strip() for line in lines[start + 1 : end])])
            mended[start:end] = [_quoted(key, text.strip()), *[""] * (end - start - 1)]
            _report_hidden_limits(out, lines, range(start + 1, end), set(starts.values()))
        elif value.startswith("*") or (key in NOTES and value and not _is_yaml(field, key)):
            mended[start] = _quoted(key, value)
    return "\n".join(mended)


def _starts(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Prose runs on until a key that is known, nearly known or may restrict. Anywhere else, any key counts."""
    examples, key = _in_examples(lines), ""
    for index, line in enumerate(lines):
        if not (found := KEY.match(line)) or found[1]:
            continue
        plain = re.sub("[-_]", "", found[2].lower())
        if key not in PROSE or (
            index not in examples
            and (found[2] in KEYS or closest(plain, PLAIN_KEYS, NEAR_MISS) or MAY_RESTRICT.search(plain))
        ):
            key = found[2]
            yield index, key


def _in_examples(lines: list[str]) -> set[int]:
    """An example that is never closed is none, or it would swallow the keys after it."""
    inside, opened = set[int](), dict[bool, int]()
    for index, line in enumerate(lines):
        for tag in EXAMPLE_TAG.finditer(line):
            is_code = bool(tag[2])
            if (tag[1] or is_code) and is_code in opened:
                inside.update(range(opened.pop(is_code) + 1, index + 1))
            elif not tag[1]:
                opened[is_code] = index
    return inside


def _report_hidden_limits(out: Translation, lines: list[str], prose: range, keys: set[str]) -> None:
    """Without its `tools` an agent has every tool, so a line that might be that key is never passed over."""
    for index in prose:
        if (found := KEY.match(lines[index])) and found[2] in LIMITS and found[2] not in keys:
            here = _line(out, index + 1, found[2])
            if "\t" in found[1]:
                out.report("error", here, "This line is indented with a tab. Start a key at the start of its line.")
            else:
                advice = f'Give "{found[2]}" a line of its own, not indented and outside any example.'
                out.report("needs", here, f"This line was read as text, so it limits nothing. {advice}")


def _is_yaml(field: str, key: str) -> bool:
    try:
        return list(yaml_text.parse(field).data) == [key]
    except yaml_text.YamlError:
        return False


def _quoted(key: str, text: str) -> str:
    return f"{key}: {json.dumps(text, ensure_ascii=False)}"

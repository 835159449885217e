"""The two parts of a Markdown agent. Front matter that is not YAML is mended as text, with every line in its place."""

import itertools
import json
import re
from collections.abc import Iterator

from runtime.formats.detect import FENCE
from runtime.spec import yaml_text
from runtime.spec.problems import closest
from runtime.spec.translation import MAY_RESTRICT, NEAR_MISS, Origin, Section, Translation

LIMITS = ("tools", "disallowedTools", "allowedTools", "permissionMode", "maxTurns", "hooks", "isolation")
NOTES = ("color", "background", "mode", "level", "version", "category", "author", "tags", "expertise_level")
PROSE = ("description", "initialPrompt")
KEYS = ("name", "model", "effort", "temperature", "skills", "mcpServers", "memory", *PROSE, *LIMITS)
PLAIN_KEYS = [key.lower() for key in KEYS]
LISTS = (*LIMITS[:3], "skills")
MOST_MENDED_LINES = 2000
MOST_VALUES = 3000

KEY = re.compile(r"([ \t]*)[\"']?([\w-]{1,100})[\"']?[ \t]*[:\uff1a](.*)")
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
    top = _keys(out, text)
    if len(top.origin.document.lines) > MOST_VALUES:
        out.report("error", _line(out, first), f"The front matter holds more than {MOST_VALUES:,} values.")
    if any(problem.severity == "error" for problem in out.problems):
        return None
    return top, rest[1], _line(out, text.count("\n") + 1)


def _keys(out: Translation, text: str) -> Section:
    try:
        document = yaml_text.parse(text)
        if (line := _misread_line(document)) is None:
            return Section(out, Origin(out.filename, document), document.data)
    except yaml_text.YamlError as error:
        line = error.line
    top = out.open(out.filename, _mended(out, text.split("\n")) if text.count("\n") <= MOST_MENDED_LINES else text)
    if not out.problems:
        message = 'The front matter is not valid YAML, so it was read key by key. Put text that holds ": " in quotes.'
        out.report("warning", _line(out, line), message)
    return top


def _misread_line(document: yaml_text.YamlDocument) -> int | None:
    """YAML takes `name: 007` for a number, and `description: [Draft]` for a list."""
    if not isinstance(document.data, dict):
        return 1 if isinstance(document.data, str) else None
    wrong = (key for key in ("name", *PROSE) if not isinstance(document.data.get(key), str | None))
    return next((document.line_of((key,)) for key in wrong), None)


def _fault_in(source: str) -> tuple[int, str] | None:
    if found := re.search("[\0\ud800-\udfff]", source):
        return source.count("\n", 0, found.start()) + 1, "This line holds a character that is not text. Remove it."
    if len(source.encode()) > yaml_text.MAX_BYTES:
        return 1, f"The file is larger than {yaml_text.MAX_BYTES:,} bytes."
    return None


def _line(out: Translation, number: int, *location: str) -> Origin:
    return Origin(out.filename, yaml_text.YamlDocument(lines={location: number}), location)


def _mended(out: Translation, lines: list[str]) -> str:
    starts = dict(_starts(lines))
    mended = list(lines)
    for start, end in itertools.pairwise([*starts, len(lines)]):
        key, value = starts[start], re.split("[:\uff1a]", lines[start], maxsplit=1)[1].strip()
        field = "\n".join([f"{key}: {value}", *lines[start + 1 : end]])
        mended[start] = f"{key}: {value}"
        if key in PROSE and not (value.startswith(('"', "'", "|", ">")) and _is_yaml(field, key)):
            text = "\n".join([re.sub(r"^[|>][+-]?$", "", value), *(line.strip() for line in lines[start + 1 : end])])
            mended[start:end] = [_quoted(key, text.strip()), *[""] * (end - start - 1)]
            _report_hidden_limits(out, lines, range(start + 1, end), set(starts.values()))
        elif key == "name" and value and not (value.startswith(('"', "'", "|", ">")) and _is_yaml(field, key)):
            mended[start] = _quoted(key, value.partition(" #")[0].strip())
        elif key in LISTS and not _is_yaml(field, key):
            mended[start:end] = _mended_list(key, value, lines[start + 1 : end])
        elif value.startswith("*") or (key in (*NOTES, "model") and value and not _is_yaml(field, key)):
            mended[start] = _quoted(key, value)
    return "\n".join(mended)


def _mended_list(key: str, value: str, below: list[str]) -> list[str]:
    """For `"Read", "Grep"`, `[*]` and `- *`. A bracket or a quote that is left open stays an error."""
    value = value.partition(" #")[0]
    closed = value.count("[") == value.count("]") and not any(value.count(quote) % 2 for quote in "\"'")
    first = _quoted(key, value) if value and closed and "{" not in value else f"{key}: {value}"
    return [first, *(re.sub(r"^( *- +)\* *$", r'\1"*"', line) for line in below)]


def _starts(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Prose runs on until a key that is known, nearly known or may restrict. Anywhere else, any key counts."""
    examples, key = _in_examples(lines), ""
    for index, line in enumerate(lines):
        if not (found := KEY.match(line)) or found[1]:
            continue
        plain = re.sub("[-_]", "", found[2].lower())
        # "Model: ..." and "Tools: ..." start sentences. The second is still reported if no key says it.
        is_text = index in examples or (found[2].istitle() and found[2].lower() in (*KEYS, *NOTES))
        if key not in PROSE or (
            not is_text and (found[2] in NOTES or closest(plain, PLAIN_KEYS, NEAR_MISS) or MAY_RESTRICT.search(plain))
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
    missing = {key.lower(): key for key in LIMITS if key not in keys}
    for index in prose:
        if (found := KEY.match(lines[index])) and (key := missing.get(found[2].lower())):
            here = _line(out, index + 1, key)
            if "\t" in found[1]:
                out.report("error", here, "This line is indented with a tab. Start a key at the start of its line.")
            else:
                advice = f'Give "{key}" a line of its own, not indented and outside any example.'
                out.report("needs", here, f"This line was read as text, so it limits nothing. {advice}")


def _is_yaml(field: str, key: str) -> bool:
    try:
        return list(yaml_text.parse(field).data) == [key]
    except yaml_text.YamlError:
        return False


def _quoted(key: str, text: str) -> str:
    return f"{key}: {json.dumps(text, ensure_ascii=False)}"

"""How a tool call reads on a page."""

import contextlib
import difflib
import json
import re
from collections.abc import Iterator
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from authoring.builder.guided import PROPOSALS
from authoring.pages.filters import exact

register = template.Library()

TITLES = {
    "sys_os_read": "Read",
    "sys_os_write": "Write",
    "sys_os_edit": "Edit",
    "sys_os_glob": "List files",
    "sys_os_grep": "Search",
    "sys_os_shell": "Run",
    "execute_python": "Run Python",
    "sys_session_send": "Ask",
    "sys_handoff": "Hand over to",
    "sys_call_async": "In the background",
    "sys_read_inbox": "Check background calls",
    "sys_cancel_async": "Stop a background call",
    "sys_read_result": "Read on",
    "sys_timer_set": "Set a timer",
    "sys_timer_cancel": "Cancel a timer",
    "sys_terminal_launch": "Open a terminal",
    "sys_terminal_send": "Type",
    "sys_terminal_read": "Read a terminal",
    "sys_terminal_list": "List terminals",
    "sys_terminal_close": "Close a terminal",
    "load_skill": "Load a skill",
    "read_skill_file": "Read a skill's file",
    "web_fetch": "Fetch",
    "web_search": "Search the web",
    "search_knowledge": "Search documents",
    "read_document": "Read a document",
    "write_agent": "Write the agent",
    "edit_agent": "Edit the agent",
    "try_agent": "Try the agent",
    "run_evals": "Run its evals (tests)",
    "add_evals": "Add evals",
    "add_reported_case": "Add your report as an eval",
    "look_up": "Look up the reference",
    "look_around": "See what is available here",
    "list_server_tools": "List a server's tools",
}
SUBJECTS = (
    "command",
    "pattern",
    "path",
    "message",
    "agent",
    "tool",
    "url",
    "query",
    "text",
    "name",
    "note",
    "terminal",
)
REPLACEMENTS = (("oldText", "newText"), ("old", "new"))
MOST_LINES_COMPARED = 400
DEEPEST_LAID_OUT, LONGEST_LAID_OUT = 5, 8000
EMPTY = {'""': "no text", "[]": "an empty list", "{}": "no fields"}
COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


@register.filter
def tool_title(name: str) -> str:
    return TITLES.get(name, name.replace("__", ": ", 1))


@register.filter
def is_proposal(name: str) -> bool:
    """The guided builder's question says all there is to say about its call."""
    return name in PROPOSALS


@register.filter
def subject(arguments: dict[str, Any]) -> str:
    return next((" ".join(text.split()) for text in map(arguments.get, SUBJECTS) if isinstance(text, str)), "")


@register.filter
def shown_arguments(arguments: dict[str, Any]) -> Iterator[tuple[str | None, Any]]:
    """Every argument by its name, except that a replacement is a diff with no name."""
    rest = dict(arguments)
    edits = rest.pop("edits") if _are_replacements(rest.get("edits")) else []
    diffs = [_compared(rest.pop(old), rest.pop(new)) for old, new in _replacements_in(rest)]
    yield from rest.items()
    for edit in edits:
        yield from shown_arguments(edit)
    yield from ((None, diff) for diff in diffs)


@register.filter
def laid_out(value: object) -> SafeString:
    """All of a value, with its maps and lists as nested rows. A long one would take too many, and is indented text."""
    if isinstance(value, str) or len(json.dumps(value, ensure_ascii=False)) <= LONGEST_LAID_OUT:
        return _rows(value, DEEPEST_LAID_OUT)
    return _rows(json.dumps(value, ensure_ascii=False, indent=2), 0)


@register.filter
def data_in(output: str) -> object:
    """What a result holds, if it is one line of JSON. Its numbers keep their spelling."""
    if output.startswith(("{", "[")) and len(output) <= LONGEST_LAID_OUT and "\n" not in output.rstrip():
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(output, parse_float=str)
    return None


@register.filter
def uncoloured(output: str) -> str:
    return COLOURS.sub("", output)


def _rows(value: object, depth: int) -> SafeString:
    if value and depth and isinstance(value, dict):
        rows = ((exact(name), _rows(each, depth - 1)) for name, each in value.items())
        return format_html("<dl>{}</dl>", format_html_join("", "<div><dt>{}</dt><dd>{}</dd></div>", rows))
    if value and depth and isinstance(value, list):
        return format_html("<ol>{}</ol>", format_html_join("", "<li>{}</li>", ([_rows(v, depth - 1)] for v in value)))
    if value and isinstance(value, str):
        return format_html("{}", exact(value))
    # Set apart, so that true or 7 is not taken for the text "true" or "7".
    written = exact(json.dumps(value, ensure_ascii=False))
    return format_html("<i>{}</i>", EMPTY.get(written, written))


def _are_replacements(value: object) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, dict) and _replacements_in(v) for v in value)


def _replacements_in(arguments: dict[str, Any]) -> list[tuple[str, str]]:
    return [pair for pair in REPLACEMENTS if all(isinstance(arguments.get(name), str) for name in pair)]


def _compared(old: str, new: str) -> str:
    """Every line of both, with a mark on those that differ."""
    before, after = old.split("\n"), new.split("\n")
    if len(before) + len(after) > MOST_LINES_COMPARED:
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    lines = list(difflib.unified_diff(before, after, lineterm="", n=MOST_LINES_COMPARED))[3:]
    return "\n".join(lines or (f" {line}" for line in before))

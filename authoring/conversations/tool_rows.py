"""How a tool call reads on a page."""

import difflib
from collections.abc import Iterator
from typing import Any

from django import template

from authoring.builder.guided import PROPOSALS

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
    "list_server_tools": "List a server\u2019s tools",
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


@register.filter
def tool_title(name: str) -> str:
    return TITLES.get(name, name.replace("__", ": ", 1))


@register.filter
def is_proposal(name: str) -> bool:
    """The guided builder's question says all there is to say about its call."""
    return name in PROPOSALS


@register.filter
def subject(arguments: dict[str, Any]) -> str:
    return next((" ".join(str(arguments[name]).split()) for name in SUBJECTS if name in arguments), "")


@register.filter
def shown_arguments(arguments: dict[str, Any]) -> Iterator[tuple[str | None, Any]]:
    """Every argument by its name, except that a replacement is a diff with no name."""
    rest = dict(arguments)
    edits = rest.pop("edits") if _is_list_of_maps(rest.get("edits")) else []
    diffs = [_compared(rest.pop(old), rest.pop(new)) for old, new in REPLACEMENTS if old in rest and new in rest]
    yield from rest.items()
    for edit in edits:
        yield from shown_arguments(edit)
    yield from ((None, diff) for diff in diffs)


def _is_list_of_maps(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _compared(old: object, new: object) -> str:
    """Every line of both, with a mark on those that differ."""
    before, after = str(old).split("\n"), str(new).split("\n")
    if len(before) + len(after) > MOST_LINES_COMPARED:
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    lines = list(difflib.unified_diff(before, after, lineterm="", n=MOST_LINES_COMPARED))[3:]
    return "\n".join(lines or (f" {line}" for line in before))

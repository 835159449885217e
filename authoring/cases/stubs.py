"""Recorded tool calls as stubs. A model words the same call differently from one run to the next."""

import re
from collections.abc import Sequence
from typing import Any

from runtime.events import ToolCall, ToolResult
from runtime.spec.os_env import SHELL, TERMINAL_TOOLS, WRITE_TOOLS
from runtime.spec.tool_specs import PYTHON

# Another command or other content is other work, and a mended agent must not get the old result for it.
WORD_FOR_WORD = {SHELL, PYTHON, *WRITE_TOOLS, *TERMINAL_TOOLS}
NAMES_A_THING = re.compile(r"(?:^|[_-]|(?<=[a-z])(?=[A-Z]))(?i:id|number|path|url)s?$")


def stubs_of(made: Sequence[tuple[ToolCall, ToolResult]]) -> list[dict[str, Any]]:
    exact, loose = [], []
    for call, result in made:
        kept = _kept(call)
        alike = [other.arguments for other, _ in made if other.name == call.name and _kept(other) == kept]
        if all(arguments == call.arguments for arguments in alike):
            loose.append(_stub(call, kept, result))
            continue
        # Only their wording tells these calls apart. Any other wording gets the first one's result.
        exact.append(_stub(call, call.arguments, result))
        if call.arguments is alike[0] and kept not in alike:
            loose.append(_stub(call, kept, result))
    # The first stub that fits is used, and one with fewer arguments fits more calls.
    return sorted([*exact, *loose], key=lambda stub: -len(stub.get("arguments", ())))


def _kept(call: ToolCall) -> dict[str, Any]:
    every = call.name in WORD_FOR_WORD
    return {name: value for name, value in call.arguments.items() if every or NAMES_A_THING.search(name)}


def _stub(call: ToolCall, arguments: dict[str, Any], result: ToolResult) -> dict[str, Any]:
    given, failed = {"arguments": arguments} if arguments else {}, {"is_error": True} if result.is_error else {}
    return {"tool": call.name, **given, "result": result.output, **failed}

"""The terminal tools, as the model sees them."""

from functools import partial
from typing import TYPE_CHECKING

from runtime.events import ToolCall
from runtime.tools.kit import Kit
from runtime.tools.tool import TEXT, Tool, arguments_schema

if TYPE_CHECKING:
    from runtime.tools.terminals.sessions import Sessions

LONGEST_TEXT = 100_000


async def terminal_tools(kit: Kit) -> list[Tool]:
    if not kit.spec.terminals:
        return []

    async def make() -> "Sessions":
        from runtime.tools.terminals.sessions import Sessions  # pyte is slow to import.

        return Sessions(kit)

    run = partial(_run, await kit.once("terminals", make))
    which = {
        "terminal": {"type": "string", "enum": list(kit.spec.terminals)},
        "session": {"type": "string", "minLength": 1, "maxLength": 64},
    }
    programs = ", ".join(f"{name} runs {terminal.command}" for name, terminal in kit.spec.terminals.items())
    typed = TEXT | {"maxLength": LONGEST_TEXT}
    declared = {
        "launch": (
            f"Start a terminal that keeps running between calls, and show its screen: {programs}. "
            "session is a name of your choice. Leave sandbox out, and cwd too unless you were told that it is allowed.",
            arguments_schema(which, {"cwd": TEXT, "sandbox": TEXT}),
        ),
        "send": (
            "Type text, press keys, and show the screen once output pauses. keys are tmux names with spaces between, "
            'such as "C-c" or "Escape Up Enter". The default is Enter, and "" presses none.',
            arguments_schema(which, {"text": typed, "keys": TEXT | {"maxLength": 1000}}),
        ),
        "read": (
            "Show a session's screen now, with scrollback lines from above it.",
            arguments_schema(which, {"scrollback": {"type": "integer", "minimum": 0}}),
        ),
        "list": ("List the open sessions.", arguments_schema({})),
        "close": ("End a session and everything that runs in it.", arguments_schema(which)),
    }
    outside = kit.spec.os_env.outside() if kit.spec.os_env else None
    return [
        Tool(f"sys_terminal_{verb}", description, schema, run, ordered=True, outside=outside)
        for verb, (description, schema) in declared.items()
    ]


async def _run(sessions: "Sessions", call: ToolCall) -> str:
    shown: str = await getattr(sessions, call.name.removeprefix("sys_terminal_"))(**call.arguments)
    return shown

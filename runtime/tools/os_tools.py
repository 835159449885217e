"""The file and shell tools. Their work is done inside the sandbox."""

from functools import partial

from runtime.events import ToolCall
from runtime.sandbox.sandbox import Sandbox
from runtime.spec.os_env import READ_TOOLS, SHELL, WRITE_TOOLS, OsEnv
from runtime.spec.schema import AgentBody
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

DEFAULT_SECONDS = 120
LONGEST_SECONDS = 1800

COUNT = {"type": "integer", "minimum": 1}
TIMEOUT = {"type": "number", "exclusiveMinimum": 0, "maximum": LONGEST_SECONDS}
REPLACEMENT = {"oldText": TEXT, "newText": TEXT}
DECLARED = {
    "sys_os_read": (
        "Read a text file. offset is the first line, from 1; limit is the number of lines.",
        arguments_schema({"path": TEXT}, {"offset": COUNT, "limit": COUNT, "column": COUNT}),
    ),
    "sys_os_glob": (
        "List the files that match a pattern, such as * or **/*.md.",
        arguments_schema({"pattern": TEXT}, {"path": TEXT}),
    ),
    "sys_os_grep": (
        "Find the lines that match a regular expression, in a file or folder. glob picks files by name.",
        arguments_schema({"pattern": TEXT}, {"path": TEXT, "glob": TEXT, "ignore_case": {"type": "boolean"}}),
    ),
    "sys_os_write": (
        "Create or replace a text file. Writable: {writable}.",
        arguments_schema({"path": TEXT, "content": TEXT}),
    ),
    "sys_os_edit": (
        "Replace oldText, which must occur once in the file, with newText. Give edits for several at once.",
        arguments_schema(
            {"path": TEXT}, REPLACEMENT | {"edits": {"type": "array", "items": arguments_schema(REPLACEMENT)}}
        ),
    ),
    "sys_os_shell": (
        "Run a bash command in the working directory. Nothing keeps running after it ends. "
        "Writable: {scratch}. Network: {network}. timeout is in seconds.",
        arguments_schema({"command": TEXT}, {"timeout": TIMEOUT}),
    ),
}


def os_tools(spec: AgentBody, sandbox: Sandbox) -> list[Tool]:
    if spec.os_env is None:
        return []
    facts = sandbox_facts(spec.os_env)
    return [
        Tool(
            name,
            DECLARED[name][0].format(**facts),
            DECLARED[name][1],
            partial(_run, sandbox),
            name in WRITE_TOOLS,
            outside=spec.os_env.outside(runs_programs=name == SHELL, writes=name not in READ_TOOLS),
        )
        for name in spec.os_tool_names
    ]


def sandbox_facts(os_env: OsEnv) -> dict[str, str]:
    """For the descriptions of tools."""
    granted = os_env.sandbox
    writable = [f"{path.rstrip('/')}/" for path in (["."] if granted.type == "none" else granted.write_paths)]
    writable += granted.write_files
    only = f", only to {', '.join(granted.hosts)}" if granted.hosts else ""
    return {
        "writable": ", ".join(writable) or "no file",
        "scratch": ", ".join([*writable, "/tmp"]),
        "network": f"HTTP and HTTPS{only}" if granted.allow_network else "off",
    }


async def _run(sandbox: Sandbox, call: ToolCall) -> str:
    operation, arguments = call.name.removeprefix("sys_os_"), call.arguments
    outcome = await sandbox.run(operation, arguments, arguments.get("timeout", DEFAULT_SECONDS))
    if outcome.exit_code == 0:
        return outcome.output
    has_note = outcome.stopped or operation == "shell"
    raise ToolFailed(outcome.with_note(outcome.how_it_ended) if has_note else outcome.output)

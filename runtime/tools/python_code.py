"""`execute_python`: code that the model writes, run with the grants of the agent's sandbox."""

import asyncio

from runtime.events import ToolCall
from runtime.spec.os_env import OsEnv
from runtime.spec.tool_specs import PYTHON, BuiltinSpec
from runtime.tools.kit import Kit
from runtime.tools.os_tools import DEFAULT_SECONDS, TIMEOUT, sandbox_facts
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

# The sandbox keeps both ends of standard error, however much is printed.
COMMAND = ["bash", "-c", "exec python -B -u - >&2"]
PURPOSE = (
    "Run Python code in the working directory, and get what it prints. Each call starts afresh. "
    "Writable: {scratch}. Network: {network}. timeout is in seconds."
)


async def python_tools(kit: Kit) -> list[Tool]:
    if PYTHON not in kit.spec.tools_of(BuiltinSpec):
        return []
    os_env, one_at_a_time = kit.spec.os_env or OsEnv(), asyncio.Lock()

    async def run(call: ToolCall) -> str:
        async with one_at_a_time:
            return await _run(kit, call.arguments["code"], call.arguments.get("timeout", DEFAULT_SECONDS))

    schema = arguments_schema({"code": TEXT}, {"timeout": TIMEOUT})
    return [Tool(PYTHON, PURPOSE.format(**sandbox_facts(os_env)), schema, run, outside=os_env.outside())]


async def _run(kit: Kit, code: str, seconds: float) -> str:
    process = await kit.spawn(COMMAND, kit.spec.os_env)
    try:
        process.stdin.write(code.encode(errors="replace"))
        process.stdin.write_eof()
        in_time, _ = await asyncio.wait([process.ended], timeout=seconds)
        if not in_time:
            await process.interrupt()
    finally:
        await process.close()
    outcome = process.ended.result()
    if in_time and outcome.exit_code == 0:
        return outcome.output
    raise ToolFailed(outcome.with_note(outcome.how_it_ended if in_time else f"stopped after {seconds:g} seconds"))

"""Tools that are Python functions. They are imported only inside the sandbox."""

from runtime.events import ToolCall
from runtime.spec.json_schema import schema_fault
from runtime.spec.tool_specs import FunctionSpec
from runtime.tools.interpreter import Interpreter
from runtime.tools.kit import Kit
from runtime.tools.tool import Tool, ToolFailed

LONGEST_DOCSTRING = 4000


async def function_tools(kit: Kit) -> list[Tool]:
    declared = {name: spec for name, spec in kit.spec.tools_of(FunctionSpec).items() if kit.spec.allows(name)}
    if not declared:
        return []
    python = await Interpreter.of(kit, "tools", kit.spec.os_env)

    async def make() -> list[Tool]:
        return [await _tool(name, spec, python) for name, spec in declared.items()]

    return list(await kit.once("function tools", make))


async def _tool(name: str, spec: FunctionSpec, python: Interpreter) -> Tool:
    async def run(call: ToolCall) -> str:
        return str(await python.ask("call", spec.callable, spec.timeout, arguments=call.arguments))

    try:
        description = spec.description or str(await python.ask("explain", spec.callable) or name)
        schema = await python.ask("schema", spec.callable) if spec.parameters is None else spec.parameters
    except ToolFailed as failure:
        raise ToolFailed(f'The tool "{name}" cannot be loaded from {spec.callable}. {failure}') from failure
    if (fault := schema_fault(schema)) or not isinstance(schema, dict):
        raise ToolFailed(f'The signature of {spec.callable} gives no usable schema. {fault} Give "{name}" parameters.')
    # A default in the signature may have come from the environment.
    masked = python.kit.masked
    outside = python.kit.spec.os_env.outside() if python.kit.spec.os_env else None
    return Tool(name, spec.description or masked(description)[:LONGEST_DOCSTRING], masked(schema), run, outside=outside)

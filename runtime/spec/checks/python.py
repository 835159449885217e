"""Tools that are Python functions."""

import re
from collections.abc import Iterator

from runtime.spec.json_schema import schema_fault
from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding
from runtime.spec.python_source import check_callable
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_names import SKILL_TOOLS
from runtime.spec.tool_specs import FunctionSpec


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    for name, tool in agent.tools_of(FunctionSpec).items():
        if name in SKILL_TOOLS:
            yield Finding("error", ("tools", name), "A built-in tool has this name. Choose another.")
        elif not re.fullmatch(r"[\x00-\x7f]{1,64}", name):
            yield Finding("error", ("tools", name), "Models take a tool name of at most 64 ASCII characters.")
        yield from check_callable(("tools", name, "callable"), tool.callable, files)
        if tool.parameters is not None and (fault := schema_fault(tool.parameters)):
            yield Finding("error", ("tools", name, "parameters"), fault)

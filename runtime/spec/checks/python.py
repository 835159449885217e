from collections.abc import Iterator

from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_specs import FunctionSpec


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    for name in agent.tools_of(FunctionSpec):
        yield Finding("needs", ("tools", name), "This version of Greenroom cannot run this kind of tool.")

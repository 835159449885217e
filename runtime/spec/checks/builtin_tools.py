"""The built-in tools."""

import re
from collections.abc import Iterator

from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding, did_you_mean
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_specs import BUILTIN_TOOLS, BuiltinSpec

HOST = re.compile(r"(\*\.)?[\w-]+(\.[\w-]+)*(:\d{1,5})?", re.ASCII)


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    for name, tool in agent.tools_of(BuiltinSpec).items():
        if name not in BUILTIN_TOOLS:
            advice = did_you_mean(name, BUILTIN_TOOLS)
            yield Finding("error", ("tools", name), f'No built-in tool is "{name}". {advice}')
        elif tool.hosts and name != "web_fetch":
            yield Finding("error", ("tools", name, "hosts"), 'Only web_fetch takes "hosts". Remove it.')
        elif tool.optional and name != "web_search":
            yield Finding("error", ("tools", name, "optional"), 'Only web_search takes "optional". Remove it.')
        for index, host in enumerate(tool.hosts or []):
            if not HOST.fullmatch(host):
                message = "Give a host alone, such as example.com, *.example.com or example.com:8443."
                yield Finding("error", ("tools", name, "hosts", index), message)
    yield from _widenings(agent)


def _widenings(agent: AgentBody) -> Iterator[Finding]:
    own = agent.tools_of(BuiltinSpec).get("web_fetch")
    if own is None or own.hosts is None:
        return
    for place, member in agent.family():
        theirs = member.tools_of(BuiltinSpec).get("web_fetch")
        if theirs and not (theirs.hosts and set(theirs.hosts) <= set(own.hosts)):
            message = "A sub-agent cannot reach more than its parent. List only hosts that the parent lists."
            yield Finding("error", (*place, "tools", "web_fetch", "hosts"), message)

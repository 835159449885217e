"""One agent or sub-agent, in either form. People mix the two, so the keys of both are read."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from runtime.formats.omnigent.executor import read_executor
from runtime.formats.omnigent.part import Data, OmnigentPart
from runtime.formats.omnigent.policies import Labels, read_policies
from runtime.formats.omnigent.sandbox import hold_within, parsed, read_os_env, read_terminals
from runtime.formats.omnigent.tools import read_tool
from runtime.spec.family import beyond
from runtime.spec.os_env import OsEnv
from runtime.spec.resolver import DEEPEST, PLAIN_PROMPT, is_agent
from runtime.spec.schema import SubAgentSpec
from runtime.spec.translation import Origin, Translation

NOT_OFFERED = {
    "spawn": "The agent cannot start agents of its own choice here, only its sub-agents.",
    "policy_transparency": "The agent is not told its policies. It learns of one when it is refused.",
    "pass_histories": "The sub-agent is not shown these histories.",
}


@dataclass(frozen=True)
class Above:
    """What an agent gets from those above it."""

    labels: Labels = field(default_factory=Labels)
    limit: OsEnv | None = None
    missing: Collection[str] = ()
    """The parent's tools that could not be had, and so cannot be inherited."""


def read_body(agent: OmnigentPart, above: Above) -> Above:
    """All but its tools. Gives what its sub-agents get."""
    agent.drop_blank("prompt", "instructions", "ask_timeout", "metadata")
    if "async_enabled" in agent.data:
        agent.move("async_enabled", agent, "async")
    if agent.data.get("agent_session_sharing") == "none":
        agent.take("agent_session_sharing")
    agent.warn(NOT_OFFERED | {"agent_session_sharing": "The agent cannot share its conversation. People can."})
    agent.needs({"model_egress": "The model's own connections are not held to these rules."})
    agent.no_effect("memories", "workflow", "runtime", "input_type", "output_type")
    read_executor(agent)
    read_os_env(agent)
    read_terminals(agent)
    read_policies(agent, above.labels)
    if not agent.for_omnigent:
        return above  # Our own checks call it an error when a sub-agent asks for too much.
    if above.limit:
        hold_within(agent, above.limit)
    return Above(above.labels, parsed(agent.data.get("os_env")) or above.limit)


def read_tools(tools: OmnigentPart, above: Above, below: Above) -> Data:
    found: Data = {}
    children = [name for name in filter(tools.has_map, tools.data) if is_agent(tools.data[name])]
    for name, value in tools.data.items():
        if name not in children:
            found[name] = read_tool(tools.inner(name)) if isinstance(value, dict) else value
    missing = {
        name
        for name, tool in found.items()
        if (tool is None and tools.has_map(name)) or (tool == "inherit" and name in above.missing)
    }
    for name in children:
        child = tools.inner(name)
        if "target_agent" in child.data:
            child.report("needs", "target_agent", "There is no handing over to an agent outside this file.")
            missing.add(name)
        else:
            found[name] = _sub_agent(child, replace(below, missing=missing))
    return {name: found[name] for name in tools.data if name not in missing}


def _sub_agent(child: OmnigentPart, above: Above) -> Data:
    if len(child.to) > 2 * DEEPEST:
        return child.data
    below = read_body(child, above)
    if child.has_map("tools"):
        child.data["tools"] = read_tools(child.inner("tools"), above, below)
    hold_programs(child, above.limit)
    if child.for_omnigent:
        child.no_effect("name")
        if not any(map(child.data.get, ("prompt", "instructions", "description", "config", "spec"))):
            give_plain_prompt(child, "prompt")
    return child.done(SubAgentSpec)


def give_plain_prompt(agent: OmnigentPart, key: str) -> None:
    agent.report("warning", key, f'The agent has no prompt, so it gets "{PLAIN_PROMPT}"')
    agent.data["prompt"] = PLAIN_PROMPT


def hold_programs(child: OmnigentPart, limit: OsEnv | None) -> None:
    """With no `os_env`, a program reads the whole workspace, which may be more than the parent can."""
    if limit and not child.data.get("os_env") and child.has_map("tools") and any(beyond(limit, OsEnv())):
        tools = child.data["tools"]
        own = {name: tool for name, tool in tools.items() if isinstance(tool, dict)}
        programs = [name for name, tool in own.items() if tool.keys() & {"callable", "command"}]
        if programs:
            child.data["tools"] = {name: tool for name, tool in tools.items() if name not in programs}
            message = (
                f"It does not get {', '.join(programs)}, which could read more than its parent. Give it an os_env."
            )
            child.report("needs", "tools", message)


def _hold_inheritance(agent: Data, offered: Data, origin: Origin, out: Translation) -> None:
    """Omnigent passes over an `inherit` that names nothing."""
    if not isinstance(tools := agent.get("tools"), dict):
        return
    origin, agent["tools"] = origin.at("tools"), dict(tools)
    for name in [name for name, tool in tools.items() if tool == "inherit" and name not in offered]:
        del agent["tools"][name]
        out.report("needs", origin.at(name), f'There is no tool "{name}" to inherit, so the agent does not get it.')
    children = {name: dict(tool) for name, tool in tools.items() if isinstance(tool, dict) and is_agent(tool)}
    own = {name: tool for name, tool in agent["tools"].items() if name not in children and tool != "self"}
    for name, child in children.items():
        _hold_inheritance(child, own, origin.at(name), out)
    agent["tools"] |= children


def finish(top: OmnigentPart, data: Data) -> None:
    """Join what was reported and kept along the way to the agent's own."""
    if top.for_omnigent:
        _hold_inheritance(data, {}, top.origin, top.out)
    for key, added in top.out.data.items():
        if isinstance(own := data.get(key, {}), dict):
            data[key] = own | added
    top.out.data = data

"""Prompts, rules, parameters, the list of allowed tools, and what sub-agents may ask for."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from runtime.spec.family import reachable, widenings
from runtime.spec.os_env import OS_TOOLS
from runtime.spec.own_files import OwnFiles, is_path
from runtime.spec.params import parse_value
from runtime.spec.problems import Finding, did_you_mean
from runtime.spec.schema import NAME, AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.tool_names import awaited_servers, known_tools, may_exist

LONGEST_RULE = 200


def check_top(spec: AgentSpec) -> Iterator[Finding]:
    yield from (Finding("needs", ("unsupported", label), text) for label, text in spec.unsupported.items())
    for path in spec.files:
        if not is_path(path) or any(other.startswith(f"{path}/") for other in spec.files):
            yield Finding("error", ("files", path), "Name a file by a plain relative path, such as tools/orders.py.")
    for name, param in spec.params.items():
        try:
            if param.default is not None:
                parse_value(name, param, param.default)
        except ValueError as error:
            yield Finding("error", ("params", name, "default"), str(error))
    for name, value in spec.labels.items():
        if name in spec.label_schema and value not in (values := spec.label_schema[name].values):
            yield Finding("error", ("labels", name), f'"{value}" is not in label_schema. {did_you_mean(value, values)}')


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    if not (agent.base_prompt.strip() or agent.runs_steps) and (agent is top or not agent.description):
        yield Finding("error", ("prompt",), 'The agent has no prompt. Add "prompt" or "instructions".')
    elif agent.prompt and agent.instructions:
        yield Finding("warning", ("prompt",), '"instructions" wins, so this prompt is not used.')
    yield from _check_rules(agent)
    yield from _check_allowed_tools(agent)
    for name in agent.tools:
        if not re.fullmatch(NAME, name) or name.startswith("sys_") or len(name) > 100:
            yield Finding("error", ("tools", name), 'Use letters, digits, "_" and "-", and do not start with "sys_".')
    for name, child in agent.tools_of(SubAgentSpec).items():
        if child.type == "handoff" and "pass_history" in child.model_fields_set and not child.pass_history:
            message = "A handoff always gets the history. To keep it from this agent, use type: agent."
            yield Finding("error", ("tools", name, "pass_history"), message)
        if child.type == "handoff" and "max_sessions" in child.model_fields_set:
            yield Finding("warning", ("tools", name, "max_sessions"), "A handoff happens once, so this is not used.")
        if agent.orchestration and name not in reachable(agent):
            yield Finding("warning", ("tools", name), f"allowed_tools does not keep {name}, so it gets no task.")
        for location, message in widenings(agent, child):
            yield Finding("error", ("tools", name, *location), message)


def _check_rules(agent: AgentBody) -> Iterator[Finding]:
    seen = set()
    for index, rule in enumerate(agent.rules):
        if rule.id in seen:
            yield Finding("error", ("rules", index, "id"), f'Another rule has the id "{rule.id}". Give this a new one.')
        seen.add(rule.id)
        if len(rule.rule.strip()) > LONGEST_RULE:
            message = f"Models follow short rules best. Keep it under {LONGEST_RULE} characters, or split it."
            yield Finding("warning", ("rules", index, "rule"), message)


def _check_allowed_tools(agent: AgentBody) -> Iterator[Finding]:
    awaited = awaited_servers(agent)
    for server in awaited:
        message = f'The file has no MCP server "{server}", so it runs without those tools. Add a server of that name.'
        yield Finding("warning", ("allowed_tools",), message)
    for index, pattern in enumerate(agent.allowed_tools or []):
        if may_exist(agent, pattern) or pattern.partition("__")[0] in awaited:
            continue
        if pattern in OS_TOOLS:
            missing = "os_env.sandbox.write_paths" if agent.os_env else "os_env"
            yield Finding("warning", ("allowed_tools", index), f"The agent has no {pattern} until it has {missing}.")
        else:
            names = [name for name in (*OS_TOOLS, *known_tools(agent)) if not fnmatchcase(name, "*__*")]
            advice = did_you_mean(pattern, dict.fromkeys(names))
            yield Finding("error", ("allowed_tools", index), f'The agent has no tool "{pattern}". {advice}')

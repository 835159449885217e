"""An agent as a Markdown file for Claude Code."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from pydantic import BaseModel

from runtime.formats.credentials import without_keys
from runtime.formats.markdown.servers import OWN_FOLDER
from runtime.formats.markdown.tools import asked_about, verdict_on
from runtime.formats.tool_names import CLAUDE_CODE
from runtime.formats.written import Loss, Written, changed_fields, yaml_of
from runtime.policies.builtins import rules_of
from runtime.policies.commands import LimitCommands
from runtime.policies.fixed import FixedAction
from runtime.spec.os_env import SHELL
from runtime.spec.policy_spec import PolicySpec
from runtime.spec.reader import Package
from runtime.spec.schema import AgentSpec
from runtime.spec.skills import skills_of
from runtime.spec.tool_names import SKILL_TOOLS, awaited_servers
from runtime.spec.tool_specs import PYTHON, BuiltinSpec, McpSpec

ALIASES = {"fast": "haiku", "standard": "sonnet", "deep": "opus"}
THEIRS = {tool: name for name, tool in CLAUDE_CODE.items()}
WRITABLE = r"[\w.*-]+"
EFFORTS = ("low", "medium", "high", "xhigh", "max")
# A field that is in neither set counts as a lost restriction, so a new one is never dropped unseen.
SAID = {"name", "description", "prompt", "instructions", "rules", "executor", "os_env", "tools", "allowed_tools"}
SAID |= {"skills", "policies", "files", "unsupported", "model", "model_tier", "reasoning_effort", "max_iterations"}
SAID |= {"harness", "type", "url", "headers", "command", "args", "env", "hosts", "optional"}
HARMLESS = {"team", "suggestions", "evals", "metadata", "params", "timers", "terminals", "async", "cancellable"}
HARMLESS |= {"knowledge"}
HARMLESS |= {"temperature", "retry_on_error", "context_window", "labels", "label_schema", "ask_timeout", "timeout"}


def write(spec: AgentSpec) -> Written:
    losses = [*_unsaid(spec, ""), *_unsaid(spec.executor, "executor."), *_sandbox(spec)]
    name = spec.name.rpartition("::")[2]
    if name != spec.name:
        losses.append(Loss(f"It is named {name}. Claude Code adds the name of the plugin that it is put in."))
    if not spec.description:
        losses.append(Loss("Claude Code needs a description, so the name stands in for one."))
    if spec.rules:
        losses.append(Loss("The rules become part of the prompt."))
    keys: dict[str, Any] = {"name": name, "description": spec.description or name}
    keys |= _tools(spec, losses) | _model(spec, losses)
    files = _files(spec, "skills" in keys)
    if left := [path for path in spec.files if path not in files]:
        losses.append(Loss(f"These files are left out: {', '.join(left)}."))
    if files:
        losses.append(Loss("Claude Code finds its skills and scripts only in a plugin, with this file in agents/."))
    source = f"---\n{yaml_of(keys)}---\n\n{spec.system_prompt.strip()}\n"
    return Written(Package(f"{name}.md", source, files), losses)


def _unsaid(part: BaseModel, place: str) -> Iterator[Loss]:
    for key in changed_fields(part, SAID):
        yield Loss(f'A Markdown agent has no place for the key "{place}{key}".', key not in HARMLESS)


def _sandbox(spec: AgentSpec) -> Iterator[Loss]:
    tools, os_env = spec.os_tool_names, spec.os_env
    if os_env is None or not tools:
        return
    if SHELL in tools:
        yield Loss(
            "Its commands have no sandbox there: they can reach the person's files, variables and network.", True
        )
    if "." not in os_env.writable and (paths := [*os_env.writable, *os_env.sandbox.write_files]):
        yield Loss(f"Its changes are no longer kept to {', '.join(paths)}.", True)
    if os_env.locate(".") != ".":
        yield Loss(f"It is no longer kept to {os_env.cwd}.", True)
    yield Loss("Claude Code's own permissions decide which files it reaches, in place of os_env.")


def _model(spec: AgentSpec, losses: list[Loss]) -> dict[str, Any]:
    executor = spec.executor
    keys: dict[str, Any] = {"model": ALIASES[executor.model_tier], "maxTurns": executor.max_iterations}
    if re.match("(anthropic/)?claude-", executor.model or ""):
        keys["model"] = str(executor.model).removeprefix("anthropic/")
    elif executor.model:
        # A model may have been chosen so that the data stays with it.
        losses.append(Loss(f"It runs on Anthropic's {keys['model']} there, and not on {executor.model}.", True))
    if executor.harness not in ("api", "claude", "claude-code", "claude-sdk", "claude-native"):
        losses.append(Loss(f"It runs on Claude Code, and not on {executor.harness}."))
    if executor.reasoning_effort in EFFORTS:
        keys["effort"] = executor.reasoning_effort
    elif executor.reasoning_effort:
        losses.append(Loss(f'Claude Code has no effort "{executor.reasoning_effort}".'))
    return keys


def _tools(spec: AgentSpec, losses: list[Loss]) -> dict[str, Any]:
    """`tools` is always written, since without it the agent would have them all."""
    listed = {tool: [THEIRS[tool]] for tool in spec.os_tool_names}
    servers: list[dict[str, Any]] = []
    for name, tool in sorted(spec.tools.items(), key=lambda item: isinstance(item[1], McpSpec)):
        if isinstance(tool, McpSpec):
            if kept := _served(spec, name, tool):
                listed |= {f"{name}__{each}": [f"mcp__{name}__{each}"] for each in kept}
                servers.append({name: _server(spec, name, tool, losses)})
            else:
                losses.append(Loss(f"The MCP server {name} is left out: no tool that it may use can be named."))
        elif not isinstance(tool, BuiltinSpec):
            losses.append(Loss(f"The tool {name} is left out: a Markdown agent cannot hold it."))
        elif name == PYTHON and spec.allows(name):
            listed[name] = [name]
            losses += [Loss(f"Claude Code has no tool {name}, and runs without it."), *_unsaid(tool, f"tools.{name}.")]
        elif spec.allows(name):
            listed[name] = [f"{THEIRS[name]}(domain:{host})" for host in tool.hosts or ()] or [THEIRS[name]]
            losses += _unsaid(tool, f"tools.{name}.")
            if tool.hosts:
                losses.append(Loss(f"Claude Code may not keep an agent's WebFetch to {', '.join(tool.hosts)}.", True))
    awaited = tuple(f"{server}__" for server in awaited_servers(spec))
    for each in spec.allowed_tools or ():
        if each.startswith(awaited) and re.fullmatch(WRITABLE, each):
            listed[each] = [f"mcp__{each}"]
    keys: dict[str, Any] = {}
    if spec.allows(SKILL_TOOLS[0]) and (skills := skills_of(spec, spec.files)):
        # Claude Code loads these at the start. Its Skill tool would also reach every other skill that is installed.
        keys["skills"] = list(skills)
        if not listed:
            listed[SKILL_TOOLS[0]] = [THEIRS[SKILL_TOOLS[0]]]
            losses.append(Loss("It can also load any other skill that is installed there.", True))
    keys |= _policies(spec, listed, losses) | ({"mcpServers": servers} if servers else {})
    return {"tools": ", ".join(entry for entries in listed.values() for entry in entries) or []} | keys


def _served(spec: AgentSpec, name: str, server: McpSpec) -> list[str]:
    if server.tools is not None:
        kept = [tool for tool in server.tools if spec.allows(name, f"{name}__{tool}")]
    elif spec.allows(name) or any(p.endswith("*") and fnmatchcase(f"{name}__", p) for p in spec.allowed_tools or ()):
        kept = ["*"]
    else:
        kept = [each.removeprefix(f"{name}__") for each in spec.allowed_tools or () if each.startswith(f"{name}__")]
    return [tool for tool in kept if re.fullmatch(WRITABLE, tool)]


def _server(spec: AgentSpec, name: str, server: McpSpec, losses: list[Loss]) -> dict[str, Any]:
    server, withheld = without_keys(name, server)
    losses += [*withheld, *_unsaid(server, f"tools.{name}.")]
    if server.url:
        return {"type": "http", "url": server.url} | ({"headers": server.headers} if server.headers else {})
    losses.append(Loss(f"The MCP server {name} has no sandbox there.", True))
    command, *args = (re.sub("^/agent(?=/)", OWN_FOLDER, word) for word in server.command_line(spec.files))
    return {"type": "stdio", "command": command, "args": args} | ({"env": server.env} if server.env else {})


def _policies(spec: AgentSpec, listed: dict[str, list[str]], losses: list[Loss]) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    runs_code = SHELL in listed or PYTHON in listed
    denied = ["Write", "Edit"] if runs_code and not (spec.os_env and spec.os_env.changeable) else []
    for rule in rules_of(spec):
        policy, declared = rule.policy, rule.declared
        always = not declared.condition and declared.on is None
        if mode := next((mode for mode in ("default", "acceptEdits") if _is_mode(declared, mode, listed)), None):
            keys["permissionMode"] = mode
            losses.append(Loss("A plugin's agent, or one whose session skips permissions, does not ask there.", True))
        elif always and isinstance(policy, LimitCommands) and SHELL in listed and _can_be_listed(policy):
            listed[SHELL] = [f"Bash({each})" for each in policy.allow or ()] or listed[SHELL]
            denied += [f"Bash({each})" for each in policy.deny]
            losses.append(Loss(f'Claude Code may not hold an agent to the commands of the policy "{rule.name}".', True))
        else:
            if always and isinstance(policy, FixedAction) and policy.action == "deny":
                denied += [_their_name(tool) for tool in policy.on_tools or () if tool in THEIRS or "__" in tool]
            losses.append(Loss(f'A Markdown agent cannot hold the policy "{rule.name}".', True))
    return keys | ({"disallowedTools": ", ".join(denied)} if denied else {})


def _is_mode(declared: PolicySpec, mode: str, listed: dict[str, list[str]]) -> bool:
    written, asked = declared.factory_params.get("on_tools"), asked_about(mode, list(listed))
    same = isinstance(written, list) and sorted(map(str, written)) == sorted(asked)
    return same and declared == PolicySpec.model_validate(verdict_on("ask", list(map(str, written or ()))))


def _can_be_listed(policy: LimitCommands) -> bool:
    return not any(set(each) & set("(),\n") for each in (*(policy.allow or ()), *policy.deny))


def _their_name(tool: str) -> str:
    return THEIRS.get(tool, f"mcp__{tool}")


def _files(spec: AgentSpec, with_skills: bool) -> dict[str, str]:
    """A local server may read any of the agent's files."""
    has_server = any(server.command for server in spec.tools_of(McpSpec).values())
    return {
        path: text for path, text in spec.files.items() if (with_skills if path.startswith("skills/") else has_server)
    }

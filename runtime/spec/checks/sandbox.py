import re
import sys
from collections.abc import Iterator

from runtime.spec.base import VARIABLE
from runtime.spec.egress import EgressRule
from runtime.spec.family import beyond
from runtime.spec.os_env import (
    NO_SANDBOX,
    SHELL,
    TERMINAL_TOOLS,
    OsEnv,
    SandboxSpec,
    TerminalSpec,
    is_reserved,
    platform_type,
)
from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding, Location
from runtime.spec.schema import AgentBody, AgentSpec

NOT_IN_A_PATH = r"[*?$\\\x00-\x1f]"
NOT_A_NAME = "A variable's name is letters, digits and _, as in API_TOKEN, with no $ and no value."


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    for name, terminal in agent.terminals.items():
        yield from _check_terminal(terminal, agent.os_env or OsEnv(), ("terminals", name))
    if agent.terminals and not agent.os_env and platform_type() is None:
        yield Finding("needs", ("terminals",), NO_SANDBOX)
    if agent.terminals and not agent.allows(TERMINAL_TOOLS[0]):
        yield Finding("warning", ("terminals",), f"allowed_tools leaves out {TERMINAL_TOOLS[0]}, so none can start.")
    if not agent.os_env:
        return
    yield from check_os_env(agent.os_env, ("os_env",))
    others = agent.tools or agent.terminals
    if not agent.os_tool_names and not others:
        yield Finding("warning", ("os_env",), "The list of tools leaves the agent none, so os_env is not used.")
    elif agent.os_env.sandbox.allow_network and SHELL not in agent.os_tool_names and not others:
        yield Finding("warning", ("os_env", "sandbox", "allow_network"), f"Only {SHELL} uses the network.")


def _check_terminal(terminal: TerminalSpec, agents: OsEnv, place: Location) -> Iterator[Finding]:
    if terminal.os_env:
        yield from check_os_env(terminal.os_env, (*place, "os_env"))
        for location in beyond(agents, terminal.os_env):
            message = "A terminal cannot have more than its agent. Grant this in the agent's os_env too, or remove it."
            yield Finding("needs", (*place, "os_env", *location), message)
    for name in terminal.env:
        if not _is_name(name):
            yield Finding("error", (*place, "env", name), NOT_A_NAME)
    if terminal.allow_sandbox_override:
        message = "An agent cannot choose its own sandbox. Remove this, and grant what it needs in os_env."
        yield Finding("needs", (*place, "allow_sandbox_override"), message)
    if terminal.log_file is not None:
        message = "Greenroom keeps no log file of a terminal. Remove this: what the agent reads is in the conversation."
        yield Finding("needs", (*place, "log_file"), message)
    if terminal.session_prefix is not None:
        yield Finding("warning", (*place, "session_prefix"), "Terminals do not run in tmux, so this names nothing.")


def _is_name(name: str) -> bool:
    return VARIABLE.fullmatch(f"${{{name}}}") is not None


def _check_type(kind: str, location: Location) -> Iterator[Finding]:
    if platform_type() is None:
        yield Finding("needs", location, NO_SANDBOX)
    elif kind == "windows_jobobject":
        yield Finding("needs", location, f"{NO_SANDBOX} Leave the type out.")
    elif kind == "none":
        message = (
            "The agent still runs in a sandbox, with its working directory writable, "
            "unless an admin has allowed agents without one, or you pass --unsandboxed."
        )
        yield Finding("warning", location, message)
    elif kind not in ("auto", platform_type()):
        yield Finding("needs", location, f"{kind} is not available on {sys.platform}. Leave the type out.")


def _check_egress(sandbox: SandboxSpec, place: Location) -> Iterator[Finding]:
    rules = [EgressRule.parse(text) for text in sandbox.egress_rules]
    for index, rule in enumerate(rules):
        if rule is None:
            message = 'Write "*", a space and a host, in quotes: "* example.com/**" or "* *.example.com:8443/**".'
            yield Finding("error", (*place, index), message)
        elif not rule.enforceable:
            message = (
                "Methods and paths cannot be seen inside TLS, so this rule cannot be enforced. "
                f'To allow the whole site, write "* {rule.host}/**".'
            )
            yield Finding("needs", (*place, index), message)
    if sandbox.hosts and not sandbox.allow_network:
        yield Finding("needs", place, "The network is off, so these open nothing. Add allow_network: true.")
    if not rules and sandbox.allow_network and "egress_rules" in sandbox.model_fields_set:
        yield Finding("error", place, "An empty list would allow every host. Name a host, or remove this key.")


def check_os_env(os_env: OsEnv, place: Location) -> Iterator[Finding]:
    yield from _check_type(os_env.sandbox.type, (*place, "sandbox", "type"))
    yield from _check_egress(os_env.sandbox, (*place, "sandbox", "egress_rules"))
    for index, name in enumerate(os_env.sandbox.env_passthrough):
        location = (*place, "sandbox", "env_passthrough", index)
        if not _is_name(name):
            yield Finding("error", location, NOT_A_NAME)
        elif is_reserved(name):
            yield Finding("error", location, f"{name} steers the sandbox's own programs or its proxy. Remove it.")
    for inner, path in os_env.paths():
        here = (*place, *inner)
        if re.search(NOT_IN_A_PATH, path):
            yield Finding(
                "error", here, 'Name one folder or file, with "/" between folders and no wildcard or variable.'
            )
        elif "read_paths" in here and os_env.contains(path):
            yield Finding("warning", here, "The whole working directory is readable, so this adds and limits nothing.")

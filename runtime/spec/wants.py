"""What an agent and its sub-agents ask of the world: sandboxes, addresses and secrets."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from runtime.spec.base import is_outside, variables_in
from runtime.spec.os_env import SHELL, TERMINAL_TOOLS, OsEnv
from runtime.spec.problems import Location
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_specs import BuiltinSpec, FunctionSpec, McpSpec


@dataclass(frozen=True)
class Program:
    """Code that runs in a sandbox, and can use all that the sandbox grants."""

    description: str
    os_env: OsEnv


@dataclass(frozen=True)
class SecretUse:
    name: str
    location: Location
    receiver: str
    """In words."""
    destination: str
    """Exactly where it can end up: an address, or a program and the hosts that it may contact."""


def programs_of(agent: AgentBody) -> Iterator[Program]:
    os_env = agent.os_env or OsEnv()
    if SHELL in agent.os_tool_names:
        yield Program("Shell commands", os_env)
    for terminal in agent.terminals.values() if agent.allows(*TERMINAL_TOOLS) else ():
        yield Program(f"A terminal with {' '.join([terminal.command, *terminal.args])}", os_env)
    for function in agent.tools_of(FunctionSpec).values():
        yield Program(f"Its own Python, {function.callable}", os_env)
    for server in agent.tools_of(McpSpec).values():
        if server.command:
            yield Program(f"The server {' '.join([server.command, *server.args])}", server.os_env(agent.os_env))


def addresses_of(agent: AgentBody) -> Iterator[str]:
    """Whom it may contact besides the installation's model, in words."""
    for program in programs_of(agent):
        if (sandbox := program.os_env.sandbox).allow_network:
            yield from sandbox.hosts or ["Any website"]
    yield from (host_of(server.url) for server in agent.tools_of(McpSpec).values() if server.url)
    for name, builtin in agent.tools_of(BuiltinSpec).items():
        if agent.allows(name):
            yield from ["A web search service"] if name == "web_search" else builtin.hosts or ["Any website"]
    if auth := agent.executor.auth:
        where = host_of(auth.base_url) if auth.base_url else auth.name or auth.profile or "its maker"
        yield f"Its own model, at {where}"


def secrets_of(spec: AgentSpec) -> Iterator[SecretUse]:
    for place, agent in spec.family():
        os_env = agent.os_env or OsEnv()
        for name in os_env.sandbox.env_passthrough:
            yield SecretUse(
                name, (*place, "os_env", "sandbox", "env_passthrough"), *_in_sandbox("its commands", os_env)
            )
        for key, terminal in agent.terminals.items():
            for name in variables_in(*terminal.env.values()):
                yield SecretUse(name, (*place, "terminals", key, "env"), *_in_sandbox(f"the terminal {key}", os_env))
        for key, server in agent.tools_of(McpSpec).items():
            passed = server.sandbox.env_passthrough if server.sandbox else []
            local = _in_sandbox(f"the server {' '.join([server.command or '', *server.args])}", server.os_env(os_env))
            for name in (*variables_in(*server.headers.values(), *server.env.values()), *passed):
                yield SecretUse(
                    name, (*place, "tools", key), *((host_of(server.url), server.url) if server.url else local)
                )
        if auth := agent.executor.auth:
            for name in variables_in(auth.api_key or ""):
                receiver = host_of(auth.base_url) if auth.base_url else "its model's maker"
                destination = auth.base_url or f"the maker of {agent.executor.model or 'the default model'}"
                yield SecretUse(name, (*place, "executor", "auth", "api_key"), receiver, destination)


def _in_sandbox(program: str, os_env: OsEnv) -> tuple[str, str]:
    hosts = sorted(os_env.sandbox.hosts or ["any website"]) if os_env.sandbox.allow_network else ["nothing"]
    return program, f"{program}, which can contact {', '.join(hosts)}"


def outside_paths(spec: AgentSpec) -> Iterator[tuple[Location, str]]:
    for place, agent in spec.family():
        own = [(("os_env",), agent.os_env)] if agent.os_env else []
        servers = [(("tools", key), s.os_env(agent.os_env)) for key, s in agent.tools_of(McpSpec).items() if s.sandbox]
        for inner, os_env in (*own, *servers):
            yield from (((*place, *inner, *at), path) for at, path in os_env.paths() if is_outside(path))


def host_of(url: str) -> str:
    try:
        return urlsplit(url).netloc.rpartition("@")[2] or url
    except ValueError:
        return url

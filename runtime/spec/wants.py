"""What an agent and its sub-agents ask of the world: sandboxes, addresses and secrets."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from posixpath import basename
from urllib.parse import urlsplit

from runtime.harnesses.outside.kinds import CURSOR_HOSTS, CURSOR_KEY, address_of, described, kind_of
from runtime.models.catalog import maker_of
from runtime.models.provider import DEFAULT_URLS
from runtime.spec.base import leads_out, variables_in
from runtime.spec.destinations import in_words, with_setup
from runtime.spec.os_env import SHELL, TERMINAL_TOOLS, OsEnv, SandboxSpec
from runtime.spec.problems import Location
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_specs import PYTHON, BuiltinSpec, FunctionSpec, McpSpec


@dataclass(frozen=True)
class Program:
    """Code that runs in a sandbox, and can use all that the sandbox grants."""

    description: str
    os_env: OsEnv


@dataclass(frozen=True)
class Contact:
    whom: str
    """In words."""
    through: str
    """The program or tool that makes the contact, or its one address."""
    host: str = ""


@dataclass(frozen=True)
class SecretUse:
    name: str
    location: Location
    receiver: str
    """In words."""
    destination: str
    """Exactly where it can end up: an address, or a program and the hosts that it may contact."""
    readable: bool = False
    """It goes to a program, which whoever uses or edits the agent may get to show it."""

    def words(self, known: Collection[str] = ()) -> str:
        """After "it can also"."""
        return f"give your {self.name} to {in_words([self.destination], known)[0]}"


def programs_of(agent: AgentBody) -> Iterator[Program]:
    os_env = agent.os_env or OsEnv()
    if kind := kind_of(agent.executor.harness):
        if kind == "cursor":
            os_env = os_env.model_copy(update={"sandbox": os_env.sandbox.model_copy(update={"allow_network": False})})
        if agent.os_env and kind != "remote":
            yield Program(described(agent.executor), os_env)
    elif SHELL in agent.os_tool_names:
        yield Program("Shell commands", os_env)
    if PYTHON in agent.tools_of(BuiltinSpec) and agent.allows(PYTHON):
        yield Program("Python code that it writes", os_env)
    for terminal in agent.terminals.values() if agent.allows(*TERMINAL_TOOLS) else ():
        yield Program(f"A terminal with {' '.join([terminal.command, *terminal.args])}", os_env)
    for function in agent.tools_of(FunctionSpec).values():
        yield Program(f"Its own Python, {function.callable}", os_env)
    for server in agent.tools_of(McpSpec).values():
        if server.command:
            yield Program(f"The server {' '.join([server.command, *server.args])}", server.os_env(agent.os_env))


def contacts_of(agent: AgentBody) -> Iterator[Contact]:
    """Whom it may contact besides the installation's model."""
    for program in programs_of(agent):
        if (sandbox := program.os_env.sandbox).allow_network:
            yield from _hosts(program.description, sandbox.hosts)
    for url in (server.url for server in agent.tools_of(McpSpec).values() if server.url):
        yield Contact(host_of(url), url)
    for name, builtin in agent.tools_of(BuiltinSpec).items():
        if name != PYTHON and agent.allows(name):
            yield from [Contact("a web search service", name)] if name == "web_search" else _hosts(name, builtin.hosts)
    if (kind := kind_of(agent.executor.harness)) == "remote":
        yield Contact(host_of(address := address_of(agent.executor)), address)
    elif kind == "cursor":
        yield from _hosts(described(agent.executor), list(CURSOR_HOSTS))
    if auth := agent.executor.auth:
        where = host_of(auth.base_url) if auth.base_url else auth.name or auth.profile or "its maker"
        yield Contact(f"its own model, at {where}", auth.base_url or where)


def _hosts(program: str, hosts: list[str] | None) -> Iterator[Contact]:
    return (Contact("any website" if host == "*" else host, program, host) for host in hosts or ["*"])


def secrets_of(spec: AgentSpec) -> Iterator[SecretUse]:
    for place, agent in spec.family():
        os_env = agent.os_env or OsEnv()
        kind, receiver = kind_of(agent.executor.harness), "its commands"
        if kind:
            receiver = (harness := described(agent.executor))[0].lower() + harness[1:]
        if kind == "cursor":
            os_env = OsEnv(sandbox=SandboxSpec(allow_network=True, egress_rules=[f"* {h}/**" for h in CURSOR_HOSTS]))
            yield _to_program(spec, CURSOR_KEY, (*place, "executor", "harness"), receiver, os_env, [])
        for name in agent.os_env.sandbox.env_passthrough if agent.os_env and kind != "remote" else ():
            at = (*place, "os_env", "sandbox", "env_passthrough")
            yield _to_program(spec, name, at, receiver, os_env, [])
        for key, terminal in agent.terminals.items():
            setup = [terminal.command, terminal.args, terminal.env]
            for name in variables_in(*terminal.env.values()):
                yield _to_program(spec, name, (*place, "terminals", key, "env"), f"the terminal {key}", os_env, setup)
        for key, server in agent.tools_of(McpSpec).items():
            passed = server.sandbox.env_passthrough if server.sandbox else []
            for name in (*variables_in(*server.headers.values(), *server.env.values()), *passed):
                yield _to_server(spec, name, (*place, "tools", key), server, os_env)
        if auth := agent.executor.auth:
            for name in variables_in(auth.api_key or ""):
                address = auth.base_url or DEFAULT_URLS[maker_of(agent.executor.model or "")[0]]
                yield SecretUse(name, (*place, "executor", "auth", "api_key"), host_of(address), address)


def _to_server(spec: AgentSpec, name: str, at: Location, server: McpSpec, os_env: OsEnv) -> SecretUse:
    if not server.url:
        program = f"the server {' '.join([server.command or '', *server.args])}"
        return _to_program(spec, name, at, program, server.os_env(os_env), [server.env])
    return SecretUse(name, at, host_of(server.url), server.url)


def _to_program(
    spec: AgentSpec, name: str, at: Location, program: str, os_env: OsEnv, setup: Sequence[object]
) -> SecretUse:
    """A program can hand the value to the model or leave it in a file, so every way out of the agent counts."""
    hosts = sorted(os_env.sandbox.hosts or ["any website"]) if os_env.sandbox.allow_network else ["nothing"]
    destination = f"{program}, which can contact {', '.join(hosts)}"
    contacts = {contact.whom for _, agent in spec.family() for contact in contacts_of(agent)}
    if others := sorted(contacts - set(hosts)):
        destination += f"; the agent can also contact {', '.join(others)}"
    if written := sorted({path for where, path in outside_paths(spec) if where[-2] in ("write_paths", "write_files")}):
        destination += f"; the agent can write to {', '.join(written)}"
    # Its variables and its own code decide what it does with the value, as much as its name does.
    named = f"{program} {setup}"
    code = {path: text for path, text in spec.files.items() if not path.endswith(".md") or basename(path) in named}
    if code or setup:
        destination = with_setup(destination, [setup, code])
    return SecretUse(name, at, program, destination, readable=True)


def outside_paths(spec: AgentSpec) -> Iterator[tuple[Location, str]]:
    for place, agent in spec.family():
        own = [(("os_env",), agent.os_env)] if agent.os_env else []
        servers = [(("tools", key), s.os_env(agent.os_env)) for key, s in agent.tools_of(McpSpec).items() if s.sandbox]
        for inner, os_env in (*own, *servers):
            yield from (((*place, *inner, *at), path) for at, path in os_env.paths() if leads_out(path))


def host_of(url: str) -> str:
    try:
        return urlsplit(url).netloc.rpartition("@")[2] or url
    except ValueError:
        return url

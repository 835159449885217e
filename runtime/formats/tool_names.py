"""Tools as other formats name them, and a list of those as our `os_env`, `tools` and `allowed_tools`."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from runtime.spec.os_env import OS_TOOLS, SHELL, WRITE_TOOLS
from runtime.spec.problems import closest
from runtime.spec.tool_names import SKILL_TOOLS
from runtime.spec.tool_specs import BUILTIN_TOOLS, PYTHON, WEB_TOOLS
from runtime.spec.translation import Section

CLAUDE_CODE = {
    "Read": "sys_os_read",
    "Glob": "sys_os_glob",
    "Grep": "sys_os_grep",
    "Write": "sys_os_write",
    "Edit": "sys_os_edit",
    "Bash": SHELL,
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "Skill": SKILL_TOOLS[0],
}
NAMES = {name.lower(): tool for name, tool in CLAUDE_CODE.items()}
NAMES |= {"ls": "sys_os_glob", "multiedit": "sys_os_edit"} | {name: name for name in (*OS_TOOLS, *BUILTIN_TOOLS)}
NAMES |= {SKILL_TOOLS[0]: SKILL_TOOLS[0]}
EVERY = (*OS_TOOLS, *WEB_TOOLS)
"""What "every tool" means."""
SCOPED = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)
DOMAIN = re.compile(r"domain:\s*((?:\*\.)?[\w.-]+)", re.ASCII)
LONGEST = 500


def parts(entry: str) -> tuple[str, str]:
    """`Bash(git:*)` is a name and a scope. A scope that takes in everything is none."""
    found = SCOPED.fullmatch(entry.strip())
    name, scope = (found[1].strip(), found[2].strip()) if found else (entry.strip(), "")
    return name, "" if scope in ("*", "**", ":*", "domain:*") else scope


def ours(name: str) -> list[str]:
    """Our tools that a name or a wildcard stands for, in any case. `mcp__docs__find` is `docs__find`."""
    if name.lower().startswith("mcp__"):
        server, _, tool = name[5:].partition("__")
        return [f"{server}__{tool or '*'}"]
    return list(dict.fromkeys(tool for known, tool in NAMES.items() if fnmatchcase(known, name[:LONGEST].lower())))


def misspelt(entry: str) -> str | None:
    name, known = parts(entry)[0], {name.lower(): name for name in (*CLAUDE_CODE, PYTHON)}
    return None if ours(name) else known.get(closest(name, known, 0.75) or "")


def command_pattern(scope: str) -> str:
    """`git:*` is the older spelling of `git *`."""
    return f"{scope[:-2].rstrip()} *" if scope.endswith(":*") else scope


@dataclass
class GivenTools:
    """What a list of tools gives. Change it as the rest of the file says, then `put` it."""

    tools: list[str] = field(default_factory=list)
    """Our names. Those of MCP servers are `SERVER__TOOL` or `SERVER__*`."""
    unknown: list[str] = field(default_factory=list)
    """The entries that give nothing, for the reader to report."""
    commands: list[str] = field(default_factory=list)
    """When there are any, the shell runs only these."""
    denied_commands: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    implied: bool = False
    """The file names no tools, so a service that is not set up does not stop the agent."""
    read_only: bool = False

    def remove(self, tools: Collection[str]) -> None:
        self.tools = [tool for tool in self.tools if tool not in tools]

    @property
    def writes(self) -> bool:
        """A pattern does not say that its command may write, and even `git diff --output` can."""
        writers = {*WRITE_TOOLS, PYTHON} if self.commands else {*WRITE_TOOLS, PYTHON, SHELL}
        return not self.read_only and bool(writers & set(self.tools))

    def put(self, top: Section, key: str) -> None:
        """Problems are then reported at `key`. The caller declares the MCP servers and the skills."""
        tools = list(dict.fromkeys(self.tools))
        if {*OS_TOOLS, PYTHON} & set(tools):
            top.put(
                key, ("os_env",), {"sandbox": {"write_paths": ["."] if self.writes else [], "allow_network": False}}
            )
            access = "change" if self.writes else "read but not change"
            top.out.mapped.append(
                f"Its tools run in a sandbox, and can {access} the workspace. Commands have no network."
            )
        for name in (name for name in BUILTIN_TOOLS if name in tools):
            hosts = {"hosts": self.hosts} if name == "web_fetch" and self.hosts else {}
            optional = {"optional": True} if name == "web_search" and self.implied else {}
            top.put(key, ("tools", name), {"type": "builtin", **hosts, **optional})
        limits = {name: each for name, each in (("allow", self.commands), ("deny", self.denied_commands)) if each}
        if limits and SHELL in tools:
            top.put(key, ("policies", "commands"), {"handler": "limit_commands", "factory_params": limits})
            advice = "" if self.writes or self.read_only else " If they must write, list Write or Edit too."
            top.out.mapped.append(f'The patterns for Bash became the policy "commands".{advice}')
        top.put(key, ("allowed_tools",), [*tools, *SKILL_TOOLS[1:] * (SKILL_TOOLS[0] in tools)])


def grant(entries: Iterable[str] | None, servers: Sequence[str] = ()) -> GivenTools:
    """None, like `*`, is every file, shell and web tool, and those of `servers`, the MCP servers that are declared."""
    given, whole = GivenTools(), set[str]()
    for entry in dict.fromkeys(["*"] if entries is None else entries):
        name, scope = parts(entry)
        if name == "*" and not scope:
            tools, given.implied = [*EVERY, *(f"{server}__*" for server in servers)], True
        else:
            tools = on_servers(ours(name), servers)
        if not scope:
            whole.update(tools)
        elif tools == [SHELL]:
            given.commands += [command_pattern(each.strip()) for each in scope.split(",") if each.strip()] or [scope]
        elif tools == ["web_fetch"] and (domain := DOMAIN.fullmatch(scope)):
            given.hosts.append(domain[1])
        else:
            tools = []
        given.tools += tools
        given.unknown += [] if tools else [entry]
    given.commands = [] if SHELL in whole else given.commands
    given.hosts = [] if "web_fetch" in whole else given.hosts
    return given


def on_servers(tools: Iterable[str], servers: Sequence[str]) -> list[str]:
    """The same tools, with those of MCP servers kept only for the servers that there are."""
    kept = []
    for tool in tools:
        pattern, is_served, name = tool.partition("__")
        kept += [f"{each}__{name}" for each in servers if fnmatchcase(each, pattern[:LONGEST])] if is_served else [tool]
    return kept

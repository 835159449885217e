"""The names of the tools that a file calls for, as far as they are known before any server has started."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from runtime.harnesses.outside.kinds import AS_A_TOOL, is_outside
from runtime.knowledge.citations import SEARCH
from runtime.spec.os_env import OS_TOOLS, TERMINAL_TOOLS
from runtime.spec.problems import closest
from runtime.spec.schema import AgentBody, AgentSpec, SubAgentSpec
from runtime.spec.tool_specs import McpSpec

BACKGROUND_TOOLS = ("sys_call_async", "sys_read_inbox", "sys_cancel_async")
TIMER_TOOLS = ("sys_timer_set", "sys_timer_cancel")
SKILL_TOOLS = ("load_skill", "read_skill_file")
SEND, HAND_OFF, READ_ON = "sys_session_send", "sys_handoff", "sys_read_result"
SYSTEM_TOOLS = (*OS_TOOLS, *TERMINAL_TOOLS, *BACKGROUND_TOOLS, *TIMER_TOOLS, SEND, HAND_OFF, READ_ON)
ALIKE = 0.8
WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
PREFIX = r"\A(?:un|re|de|en|dis)"
"""It makes another word: `unlock` is no slip for `lock`."""


def works_in_background(agent: AgentBody) -> bool:
    """An agent with only file and shell tools gets three more only by asking, since each costs tokens on every call."""
    return agent.async_ and bool(agent.tools or "async_" in agent.model_fields_set)


def tool_for(child: SubAgentSpec) -> str:
    return SEND if child.type == "agent" else HAND_OFF


def known_tools(agent: AgentBody) -> Iterator[str]:
    """Its own and its sub-agents', whatever `allowed_tools` says."""
    for _, member in agent.family():
        yield from member.model_copy(update={"allowed_tools": None}).os_tool_names
        yield from (*member.tools, *SKILL_TOOLS, READ_ON)
        yield from [AS_A_TOOL] if is_outside(member.executor.harness) else ()
        yield from [SEARCH] if member.knowledge else ()
        yield from TERMINAL_TOOLS if member.terminals else ()
        yield from BACKGROUND_TOOLS if works_in_background(member) else ()
        yield from TIMER_TOOLS if isinstance(member, AgentSpec) and member.timers else ()
        yield from map(tool_for, member.tools_of(SubAgentSpec).values())
        for server, mcp in member.tools_of(McpSpec).items():
            yield from (f"{server}__{tool}" for tool in (["*"] if mcp.tools is None else mcp.tools))


def may_exist(agent: AgentBody, pattern: str, ignore_case: bool = False) -> bool:
    fold = str.lower if ignore_case else str
    pattern = fold(pattern)
    return any(
        _may_start_with(pattern, name[:-1])
        if name.endswith("__*")
        else fnmatchcase(name, pattern) or fnmatchcase(pattern, name)
        for name in map(fold, known_tools(agent))
    )


def may_overlap(first: str, second: str) -> bool:
    """Whether one call could answer to both names. A server stands for its tools, and a sub-agent for a task."""
    if {first, second} & {SEND, HAND_OFF} or set(first + second) & set("*?["):
        return True
    shorter, longer = sorted((f"{first.lower()}__", f"{second.lower()}__"), key=len)
    return longer.startswith(shorter)


def lookalike(written: str, names: Iterable[str]) -> str | None:
    """The tool that this is a slip for. The server is compared apart, or its long name would make all alike."""
    server, _, tool = written.rpartition("__")
    found = {}
    for own_server, _, own in (name.rpartition("__") for name in names):
        if not server or closest(server, [own_server.lower()], ALIKE):
            # A server that has not started may have any tool.
            own = tool if own == "*" and server else own
            found[own] = f"{own_server}__{own}" if own_server else own
    near = {own.lower(): name for own, name in found.items() if not _is_another(tool, own, is_served=bool(server))}
    return near.get(closest(tool.strip("*") or tool, near, ALIKE) or "")


def _is_another(written: str, name: str, is_served: bool) -> bool:
    """`merge_pull_request` is no slip for `get_pull_request`, though most of their letters agree."""
    first, second = ([word.lower() for word in re.findall(WORD, each)] for each in (written, name))
    extra, lacking = [word for word in first if word not in second], [word for word in second if word not in first]
    if not (extra and lacking):
        return is_served and extra != lacking  # A server often has both `get_issue` and `get_issue_comments`.
    if len(extra) != len(lacking):
        extra, lacking = ["".join(extra)], ["".join(lacking)]
    return not all(map(_is_misspelt, extra, lacking))


def _is_misspelt(written: str, word: str) -> bool:
    if re.sub(PREFIX, "", written) == re.sub(PREFIX, "", word) and written != word:
        return False
    return sorted(written) == sorted(word) or word.startswith(written) or bool(closest(written, [word], 0.7))


def rejoined(written: str, server: str) -> str | None:
    """`forge__merge`, for a name that joins the two another way, as `forge.merge` and `mcp__forge__merge` do."""
    found = re.fullmatch(rf"(?:mcp__)?{re.escape(server)}[_.:/ ]+(.+)", written)
    return f"{server}__{found[1]}" if found and "__" not in found[1] else None


def awaited_servers(agent: AgentBody) -> list[str]:
    """Those whose tools `allowed_tools` names, though the file does not have them yet."""
    absent = (each for each in agent.allowed_tools or () if "__" in each and not may_exist(agent, each))
    servers = dict.fromkeys(each.partition("__")[0] for each in absent)
    return [name for name in servers if not any(name in member.tools for _, member in agent.family())]


def keeps_server(agent: AgentBody, server: str) -> bool:
    """Whether `allowed_tools` could keep any tool of this MCP server."""
    return agent.allows(server) or any(_may_start_with(each, f"{server}__") for each in agent.allowed_tools or ())


def _may_start_with(pattern: str, prefix: str) -> bool:
    start, *wild = re.split(r"[*?\[]", pattern, maxsplit=1)
    return start.startswith(prefix) or (bool(wild) and prefix.startswith(start))

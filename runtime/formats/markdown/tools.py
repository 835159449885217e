"""`tools`, `disallowedTools`, `permissionMode` and the other keys that decide what a Markdown agent can use."""

import re
from fnmatch import fnmatchcase

from runtime.formats.markdown import servers
from runtime.formats.markdown.plugin import Plugin
from runtime.formats.tool_names import (
    CLAUDE_CODE,
    GivenTools,
    command_pattern,
    grant,
    misspelt,
    on_servers,
    ours,
    parts,
)
from runtime.spec.os_env import READ_TOOLS, SHELL, WRITE_TOOLS
from runtime.spec.problems import Severity, closest, did_you_mean
from runtime.spec.tool_names import ALIKE, SKILL_TOOLS
from runtime.spec.translation import Section

LOAD_SKILL = SKILL_TOOLS[0]
MOST_ENTRIES = 500
MODES = ("default", "manual", "acceptEdits", "auto", "plan", "dontAsk", "bypassPermissions")
ENTRY = re.compile(r"""[^\s,;|\uff0c\u3001"'`()]+(?:[ \t]?\((?:[^()]|\([^()]*\))*+\))?|[()]""")
EVERYTHING = (["all"], ["all", "tools"])
NEGATIONS = {"no", "not", "never", "except", "excluding", "without", "but", "minus"}
OF_CLAUDE_CODE_ALONE = re.compile(
    r"agent|(task|todo|notebook|team|cron)\w*|bashoutput|kill(shell|bash)|(enter|exit)(planmode|worktree)|lsp|monitor"
    r"|workflow|artifact|schedulewakeup|askuserquestion|slashcommand|sendmessage|toolsearch|powershell"
    r"|(list|read)mcpresource\w*",
    re.IGNORECASE,
)


def read_tools(top: Section, plugin: Plugin | None) -> GivenTools:
    key, listed, switched_off = _allow_list(top)
    denied = [*(entries(top, "disallowedTools") or ()), *switched_off]
    if plugin:
        prefix = f"mcp__plugin_{servers.server_name(plugin.name)}_"
        listed = listed and [entry.replace(prefix, "mcp__") for entry in listed]
        denied = [entry.replace(prefix, "mcp__") for entry in denied]
    defined = _servers(top, plugin, listed or [])
    # Claude Code finds most servers in its own settings. What the file says of one holds when it is added here.
    known = list(dict.fromkeys([*defined, *_servers_named([*(listed or ()), *denied])]))
    absent = [name for name in dict.fromkeys(_servers_named(denied)) if name not in defined]
    slips = {name: meant for name in absent if (meant := closest(name, defined, ALIKE))}
    for name, meant in slips.items():
        top.report("needs", "disallowedTools", f'There is no MCP server "{name}". Did you mean "{meant}"?')
    given = grant(listed, known)
    skills = [name.rpartition(":")[2] for name in entries(top, "skills") or ()]
    given.tools += [LOAD_SKILL] if skills and listed != [] else []
    _report_unknown(top, key, given.unknown)
    refused = _still_open(_subtract(top, given, denied, known), given, set(absent) - set(slips))
    asked = _permission_mode(top, given)

    for name, server in defined.items():
        own = [tool for tool in given.tools if tool.startswith(f"{name}__")]
        if not own:
            message = f'The list of tools has none of "{name}", so it is not started. List mcp__{name} to use it.'
            top.out.report("warning", server.origin, message)
        elif not servers.put_server(name, server):
            given.remove(own)
        else:
            _keep_to(top, name, own, given)
    given.put(top, key)
    top.put("skills", ("skills",), (skills or "all") if LOAD_SKILL in given.tools else "none")
    if skills and LOAD_SKILL in given.tools:
        top.out.mapped.append("Its skills are loaded when the model asks for them, and not at the start.")
    if refused:
        top.put("disallowedTools", ("policies", "disallowed_tools"), verdict_on("deny", refused))
    if asked := [tool for tool in asked if tool in given.tools]:
        top.put("permissionMode", ("policies", "permission_mode"), verdict_on("ask", asked))
    renamed = [f"{theirs} is {tool}" for theirs, tool in CLAUDE_CODE.items() if tool in given.tools]
    top.out.mapped += ["It names no tools, so it gets every file, shell and web tool."] * (listed is None)
    top.out.mapped += [f"Tools: {', '.join(renamed)}."] if renamed else []
    return given


def entries(top: Section, key: str) -> list[str] | None:
    """A list, or one text with commas or spaces between the names. None when the key is absent."""
    if key not in top:
        return None
    value = top.get(key, str, list) or []
    texts = [re.sub(r"(?s)^\[(.*)\]$", r"\1", value.strip())] if isinstance(value, str) else value
    if not all(isinstance(text, str) for text in texts):
        top.report("error", key, 'List names only, and put one that holds ": " in quotes.')
        return []
    # Inside [ ], YAML cuts Bash(git add:*, git commit:*) at its comma.
    found = list(dict.fromkeys(ENTRY.findall(", ".join(texts))))
    # A bracket that is left open would otherwise turn Bash(git:* into Bash.
    if "(" in found or ")" in found:
        top.report("error", key, "A bracket here is not matched. Write a pattern as Bash(git:*), in quotes inside [ ].")
        return []
    if len(found) > MOST_ENTRIES or any(len(entry) > 1000 for entry in found):
        top.report("error", key, f"List at most {MOST_ENTRIES} names, of at most 1,000 characters.")
        return []
    return found


def verdict_on(action: str, tools: list[str]) -> dict[str, object]:
    parameters = {"action": action, "on_phases": ["tool_call"], "on_tools": list(dict.fromkeys(tools))}
    return {"handler": "make_fixed_action_callable", "factory_params": parameters}


def asked_about(mode: str, tools: list[str]) -> list[str]:
    """The tools that Claude Code uses in this mode only after a yes."""
    unasked = {*READ_TOOLS, *SKILL_TOOLS, *(WRITE_TOOLS if mode in ("acceptEdits", "auto") else ())}
    return [tool for tool in tools if tool not in unasked]


def _allow_list(top: Section) -> tuple[str, list[str] | None, list[str]]:
    """Its key, its entries, and those that a map of switches such as `write: false` takes away."""
    others = [key for key in ("allowedTools", "allowed-tools") if key in top.values]
    key = "tools" if "tools" in top or not others else others.pop(0)
    for other in others:
        top.report("needs", other, f'"{other}" is not applied beside "{key}". Put the one list under "tools".')
    if key != "tools":
        top.report("warning", key, f'Claude Code does not read "{key}" in an agent. Here it counts as "tools".')
    if key in top and top.values[key] is None:
        top.report("warning", key, "This list is blank, so the agent has no tools. Remove the key to give it all.")
    switches = top.values.get(key)
    if isinstance(switches, dict) and 0 < len(switches) <= MOST_ENTRIES and set(map(type, switches.values())) == {bool}:
        on = [name for name in switches if switches[name]]
        return key, on or None, [name for name in switches if not switches[name]]
    listed = entries(top, key)
    words = [entry.lower() for entry in listed or ()]
    if listed and (negation := next((word for word in words if word in NEGATIONS), None)) and len(words) > 1:
        advice = 'List only what it may use, and put the rest under "disallowedTools".'
        top.report("needs", key, f'The list is not read past "{negation}". {advice}')
        return key, listed[: words.index(negation)], []
    return key, ["*"] if words in EVERYTHING else listed, []


def _servers(top: Section, plugin: Plugin | None, listed: list[str]) -> dict[str, Section]:
    """Its own, and those of its plugin that it names."""
    named = dict(servers.declared(top))
    wanted = [tool for entry in listed for tool in ours(entry) if "__" in tool]
    shared = plugin.servers if plugin and (wanted or None in named.values()) else {}
    if max(len(named), len(shared)) > MOST_ENTRIES // 10:
        top.report("error", "mcpServers", f"An agent or a plugin has at most {MOST_ENTRIES // 10} MCP servers.")
        return {}
    found = {name: server for name, server in shared.items() if name in named or on_servers(wanted, [name])}
    found |= {name: server for name, server in named.items() if server}
    for name in (name for name in named if name not in found):
        top.report("warning", "mcpServers", f'The MCP server "{name}" is not defined here, so it runs without it.')
    return found


def _servers_named(entries: list[str]) -> list[str]:
    found = (re.fullmatch(r"([\w-]+?)__.+", tool) for entry in entries for tool in ours(parts(entry)[0]))
    return [each[1] for each in found if each]


def _keep_to(top: Section, name: str, tools: list[str], given: GivenTools) -> None:
    """The card shows a server's own list of tools, so name them there too."""
    declared = top.out.data["tools"][name]
    if "tools" not in declared and not any(set(tool) & set("*?[") for tool in tools):
        declared["tools"] = [tool.removeprefix(f"{name}__") for tool in dict.fromkeys(tools)]
    elif isinstance(kept := declared.get("tools"), list):
        given.remove([tool for tool in tools if not any(fnmatchcase(f"{name}__{each}", tool) for each in kept)])


def _report_unknown(top: Section, key: str, unknown: list[str]) -> None:
    slips = {entry: meant for entry in unknown if (meant := misspelt(entry))}
    for entry, meant in slips.items():
        top.report("warning", key, f'There is no tool "{entry}". Did you mean "{meant}"?')
    rest = [entry for entry in unknown if entry not in slips]
    served = [entry for entry in rest if entry.lower().startswith("mcp__")]
    scoped = [entry for entry in rest if entry not in served and ours(parts(entry)[0])]
    for names, cause in (
        (served, "The file does not define the MCP servers of these"),
        (scoped, "Greenroom cannot keep a tool to these patterns"),
        ([entry for entry in rest if entry not in served and entry not in scoped], "Greenroom has no such tools"),
    ):
        if names:
            top.report("warning", key, f"{cause}, so the agent runs without them: {', '.join(names)}.")


def _subtract(top: Section, given: GivenTools, denied: list[str], defined: list[str]) -> list[str]:
    """Returns the tools of MCP servers that it names."""
    key, refused, unenforced = "disallowedTools", list[str](), list[str]()
    gone = set[str]()
    for entry in denied:
        name, scope = parts(entry)
        tools = on_servers([*ours(name), *["*__*"] * (name == "*")], defined)
        if not scope and (tools or name.lower().startswith("mcp__")):
            gone.update(tools)
            refused += [tool for tool in tools if "__" in tool]
        elif tools == [SHELL]:
            given.denied_commands += [command_pattern(each.strip()) for each in scope.split(",") if each.strip()]
        elif OF_CLAUDE_CODE_ALONE.fullmatch(name) or (not tools and name.lower().startswith("mcp__")):
            continue
        elif meant := misspelt(entry):
            top.report("error", key, f'There is no tool "{name}" to take away. Did you mean "{meant}"?')
        elif set(tools) & set(given.tools) if tools else given.tools:
            unenforced.append(entry)
    if max(len(refused), len(given.tools)) > MOST_ENTRIES:
        top.report("error", "tools", f"With their wildcards, the lists name more than {MOST_ENTRIES} tools.")
        given.tools, refused = [], []
    given.remove(gone | {tool for tool in given.tools if any(fnmatchcase(tool, each) for each in refused)})
    given.read_only = bool(gone & set(WRITE_TOOLS)) and not set(given.tools) & set(WRITE_TOOLS)
    if unenforced:
        top.report("needs", key, f"Greenroom cannot keep the agent from these: {', '.join(unenforced)}.")
    return refused


def _still_open(refused: list[str], given: GivenTools, absent: set[str]) -> list[str]:
    """Those that a policy must refuse: a wildcard takes them in, or adding their server would give all its tools."""
    wide = {tool.partition("__")[0] for tool in given.tools if set(tool) & set("*?[")}
    wide |= absent - {tool.partition("__")[0] for tool in given.tools}
    return [tool for tool in refused if tool.partition("__")[0] in wide]


def _permission_mode(top: Section, given: GivenTools) -> list[str]:
    """Returns the tools to ask about."""
    key = "permissionMode"
    if (mode := top.get(key, str)) is None:
        return []
    known = {each.lower(): each for each in MODES}
    if mode.lower() not in known:
        severity: Severity = "error" if closest(mode, known, 0.75) else "needs"
        top.report(severity, key, f'Unknown mode "{mode}". {did_you_mean(mode, MODES)}')
        return []
    mode = known[mode.lower()]
    if mode == "plan":
        given.remove(WRITE_TOOLS)
        given.read_only = True
    if mode == "dontAsk" and given.implied:
        given.remove(asked_about(mode, given.tools))
    asked = [] if mode in ("dontAsk", "bypassPermissions") else asked_about(mode, given.tools)
    what = f"asks before it uses {', '.join(dict.fromkeys(asked))}" if asked else "has no tool that it asks about"
    top.out.mapped.append(f"With permissionMode {mode}, it {what}.")
    return asked

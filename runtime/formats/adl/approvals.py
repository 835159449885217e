"""`permissions`, `toolApprovals` and `hitl`, as one policy. ADL's lists say when to ask, and block nothing."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from runtime.formats import tool_names
from runtime.formats.adl.values import choice, words
from runtime.spec.orchestration import OWN_CHANNELS
from runtime.spec.translation import Section, Translation

POLICY = "tool_approvals"
MCP = "mcp__"
CODEX = {"shell": "Bash", "exec_command": "Bash", "apply_patch": "Edit"}


def read(out: Translation, top: Section, harness: Section) -> None:
    hitl, approvals = top.section("hitl"), top.section("toolApprovals")
    permissions = choice(harness, "permissions", ("interactive", "bypass"))
    mode = _hitl(top, hitl)
    policy = choice(approvals, "policy", ("default", "all", "allowlist", "denylist"))
    section, key, listed = approvals, "tools", words(approvals, "tools")
    older = words(hitl, "approvals")
    if policy and older:
        hitl.report("warning", "approvals", "toolApprovals has a policy, so this list is not used.")
    elif older:
        section, key, listed, policy = hitl, "approvals", older, "denylist"
    if policy in ("allowlist", "denylist") and not listed:
        approvals.report("error", "tools", f'The policy {policy} needs a list of "tools".')
    elif listed and policy not in ("allowlist", "denylist"):
        policy = policy or "default"
        approvals.report("warning", "tools", "Only an allowlist or a denylist uses these tools.")
    hitl.finish()
    approvals.finish()
    if policy == "all" or not (policy or permissions == "interactive"):
        out.mapped.append("Its tools run without asking.")
        return
    if permissions == "bypass" or mode in ("auto", "off"):
        where = (harness, "permissions") if permissions == "bypass" else (hitl, "mode")
        where[0].report("warning", where[1], "The file also asks for approvals, and Greenroom does ask.")
    _ask(out, section, key, policy or "default", listed)


def _hitl(top: Section, hitl: Section) -> str | None:
    mode = choice(hitl, "mode", ("interactive", "auto", "off"))
    if hitl.get("required", bool) and (mode in ("auto", "off") or top.get("promptMode") == "auto"):
        hitl.report(
            "error", "required", 'A person is required only in the mode "interactive", without promptMode: auto.'
        )
    if seconds := hitl.get("ttlSeconds", int, float):
        hitl.put("ttlSeconds", ("ask_timeout",), seconds)
        top.out.mapped.append(f"An approval that nobody answers in {seconds} seconds is refused.")
    if others := [name for name in words(hitl, "channels") if name not in OWN_CHANNELS]:
        hitl.report("warning", "channels", f"Approvals are asked for in the conversation, not on {', '.join(others)}.")
    hitl.keep("mode", "required", "channels")
    return mode


def _ask(out: Translation, section: Section, key: str, policy: str, listed: list[str]) -> None:
    tools: list[str] = []
    for entry in listed if policy != "default" else ():
        name, scope = tool_names.parts(entry)
        found = _ours(name, servers=out.data.get("tools", ()) if policy == "denylist" else ())
        if policy == "denylist" and (meant := tool_names.misspelt(name)) and not found:
            section.report("needs", key, f'There is no tool "{name}" to ask about. Did you mean "{meant}"?')
        elif scope:
            section.report("warning", key, f'Approvals go by a tool\'s name, so every use of "{name}" is asked about.')
        elif not found:
            section.report("warning", key, f'There is no tool "{name}" here.')
        tools += [] if scope and policy == "allowlist" else found
    tools = list(dict.fromkeys(tools))
    if policy == "denylist" and not tools:
        return
    named = {"on_tools" if policy == "denylist" else "except_tools": tools} if tools else {}
    parameters: dict[str, object] = {"action": "ask", "on_phases": ["tool_call"], **named}
    if any("__" in tool for tool in tools):
        parameters["ignore_case"] = True
    section.put(key, ("policies", POLICY), {"handler": "make_fixed_action_callable", "factory_params": parameters})
    which = ", ".join(tools) if policy == "denylist" else f"every tool{' but ' * bool(tools)}{', '.join(tools)}"
    out.mapped.append(f"It asks before {which}.")


def _ours(pattern: str, servers: Collection[str]) -> list[str]:
    """Our patterns for what this one matches. A bare name may also be one of `servers`, or a tool of any."""
    if set(pattern) == {"*"}:
        return ["*"]
    built_in = [] if pattern.lower().startswith(MCP) else tool_names.ours(CODEX.get(pattern.lower(), pattern))
    start = pattern.partition("*")[0].lower()
    if start.startswith(MCP) or ("*" in pattern and MCP.startswith(start)):
        return [*built_in, *_served(pattern[min(len(start), len(MCP)) :])]
    if "__" in pattern:
        return [pattern]
    if built_in or not servers:
        return built_in
    is_server = "*" in pattern or any(fnmatchcase(name.lower(), pattern.lower()) for name in servers)
    return [f"*__{pattern}", *[f"{pattern}__*"] * is_server]


def _served(rest: str) -> list[str]:
    """Our names for a server's tools lack `mcp__`, so each pattern gets a `__`, lest it match a built-in tool."""
    if "__" in rest:
        return [rest]
    servers = [f"{rest}__*"] if rest.endswith("*") or "*" not in rest else []
    return [*servers, *([rest.replace("*", "*__*", 1)] if "*" in rest[:-1] else [])]

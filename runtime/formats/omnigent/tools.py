"""Tools other than sub-agents. Each function gives None for one that cannot be had, and reports it."""

import re

from runtime.formats.omnigent.executor import braced
from runtime.formats.omnigent.part import Data, OmnigentPart
from runtime.spec.schema import NAME
from runtime.spec.tool_specs import WEB_TOOLS, BuiltinSpec, FunctionSpec, McpSpec

REMOTE = ("http", "sse", "streamable-http", "streamable_http")
FILE_BUILTINS = ("list_files", "upload_file", "download_file")


def read_tool(tool: OmnigentPart) -> Data | str | None:
    match tool.data.get("type", "function"):
        case "function":
            return _function(tool)
        case "mcp":
            return read_server(tool)
        case "builtin":
            return tool.done(BuiltinSpec)
        case "inherit":
            return "inherit"
        case "skill":
            _lacks(tool, "This skill is not loaded. Write it as skills/NAME/SKILL.md.")
            return None
    return tool.data


def _function(tool: OmnigentPart) -> Data | None:
    if tool.data.get("runtime") == "client":
        _lacks(tool, "The agent does not get this tool, which the calling program would run.")
        return None
    if tool.data.get("catalog_path"):
        _lacks(tool, "The agent does not get this tool, which is a Databricks function.")
        return None
    if tool.data.get("runtime") == "server":
        tool.take("runtime")
    tool.drop_blank("description", "catalog_path")
    tool.no_effect("cancellable", "warehouse_id")
    return tool.done(FunctionSpec, "input_schema")


def read_server(tool: OmnigentPart) -> Data | None:
    transport, (*above, _, name) = tool.take("transport", str), tool.to
    if not above:
        tool.out.written.setdefault("mcp_servers", []).append(name)
    if transport == "registry" or tool.data.get("databricks_server"):
        _lacks(tool, "The agent does not get this server, which Omnigent looks up by name. Give its url.")
        return None
    if tool.in_bundle:
        tool.move("tool_allowlist", tool, "tools")
        for key in filter(tool.has_map, ("headers", "env")):
            tool.data[key] = {name: braced(value) for name, value in tool.data[key].items()}
    if tool.for_omnigent:
        if "${" in f"{braced(tool.data.get('url'))}{tool.data.get('command')}{tool.data.get('args')}":
            _lacks(tool, "The agent does not get this server: a variable is filled in only in headers and env.")
            return None
        if not re.fullmatch(NAME, str(name)):
            _lacks(tool, 'The agent does not get this server. Name it with letters, digits, "_" and "-".')
            return None
        if tool.data.get("tools", ()) is None:
            tool.data["tools"] = []
        if tool.data.get("url") and tool.take("env"):
            tool.report("warning", "env", "A remote server gets no variables, so these are not used.")
    if transport not in (None, *(("stdio",) if tool.data.get("command") else REMOTE)):
        tool.report("error", "transport", 'Write "http" with a url, or "stdio" with a command.')
    if only := tool.take("tool_name", str):
        listed = tool.data.get("tools", [only])
        tool.data["tools"] = [each for each in listed if each == only] if isinstance(listed, list) else listed
        tool.mapped("tool_name", "became tools")
    tool.needs(dict.fromkeys(("auth", "profile"), "The server is not sent these credentials. Use headers."))
    tool.no_effect("retry")
    return tool.done(McpSpec)


def read_builtins(tools: OmnigentPart) -> Data:
    found = {}
    for index, entry in enumerate(tools.take("builtins", list) or ()):
        origin = tools.origin.at("builtins", index)
        tool = OmnigentPart(tools.out, origin, {"name": entry} if isinstance(entry, str) else entry)
        if not (name := tool.take("name", str)):
            tool.report("error", "name", "A built-in tool needs a name.")
        elif name in WEB_TOOLS:
            found[name] = {"type": "builtin"}
            tools.out.origins[(*tools.to, name)] = origin
            tool.warn(dict.fromkeys(("search_provider", "model"), "The installation's search service is used."))
            if tool.take("api_key"):
                tool.report("warning", "api_key", "The installation's search service is used, with its own key.")
            tool.finish()
        elif name in FILE_BUILTINS:
            tools.out.report("warning", origin, f"There is no {name}. Files are in the workspace, which os_env opens.")
            tools.out.keep(origin, name)
        else:
            _lacks(tool, f'The agent does not get "{name}", which is not built in here.')
    return found


def _lacks(tool: OmnigentPart, message: str) -> None:
    tool.out.report("needs", tool.origin, message)

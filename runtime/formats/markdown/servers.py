"""MCP servers as Claude Code declares them: in `mcpServers`, or in a plugin's `.mcp.json`."""

import re
from collections.abc import Iterator
from typing import Any

from runtime.spec.base import variables_in
from runtime.spec.translation import Section

OWN_FOLDER = "${CLAUDE_PLUGIN_ROOT}"
WITH_A_DEFAULT = re.compile(r"\$\{(\w{1,200}):-[^}]{0,1000}\}")
TRANSPORTS = ("stdio", "local", "http", "streamable-http", "sse")


def servers_in(servers: Section) -> dict[str, Section]:
    return {server_name(name): servers.section(name) for name in servers.values}


def server_name(name: str) -> str:
    """As it stands in the names of its tools."""
    return re.sub(r"[^\w-]", "_", name)


def declared(top: Section) -> Iterator[tuple[str, Section | None]]:
    """A name alone refers to a server that is defined elsewhere."""
    key = "mcp-servers" if "mcp-servers" in top.values and "mcpServers" not in top else "mcpServers"
    value = top.get(key, list, dict, str)
    if isinstance(value, dict):
        yield from servers_in(top.section(key)).items()
        return
    for index, entry in enumerate(value.split(",") if isinstance(value, str) else value or ()):
        if isinstance(entry, str):
            yield server_name(entry.strip()), None
        else:
            yield from servers_in(Section(top.out, top.origin.at(key, index), entry)).items()


def put_server(name: str, server: Section) -> bool:
    """Whether it could be declared."""
    out, kind = server.out, server.get("type", str)
    values = {key: _filled(server.get(key)) for key in ("url", "command", "args", "env", "headers", "description")}
    words = [values["url"], values["command"], *(values["args"] if isinstance(values["args"], list) else ())]
    if kind not in (None, *TRANSPORTS):
        server.report("needs", "type", f'The MCP server "{name}" is left out: Greenroom has no transport "{kind}".')
        return False
    if variables := variables_in(*map(str, words)):
        cause = f'${{{variables[0]}}} is filled in only in "env" and "headers"'
        out.report("needs", server.origin, f'The MCP server "{name}" is left out: {cause}.')
        return False
    out.put(("tools", name), {"type": "mcp"}, server.origin)
    for key, value in values.items():
        if value is not None:
            server.put(key, ("tools", name, key), value)
    if (tools := server.get("tools", list)) is not None and "*" not in tools:
        server.put("tools", ("tools", name, "tools"), tools)
    if WITH_A_DEFAULT.search(str(server.values)):
        out.report("warning", server.origin, "A variable's default is not used. Give the secret a value.")
    if server.get("disabled"):
        server.report("needs", "disabled", f'The MCP server "{name}" is switched off, and here it would start.')
    for key in filter(server.values.__contains__, ("oauth", "headersHelper")):
        server.report("needs", key, f'"{key}" is not used: Greenroom signs in to a server in its own way.')
    server.finish()
    out.mapped.append(f'The MCP server "{name}" became a tool, and mcp__{name}__TOOL is {name}__TOOL.')
    return True


def _filled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _filled(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_filled, value))
    return WITH_A_DEFAULT.sub(r"${\1}", value.replace(OWN_FOLDER, "/agent")) if isinstance(value, str) else value

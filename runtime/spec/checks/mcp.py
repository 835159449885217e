"""What can be known about an MCP server without starting it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from runtime.spec.base import VARIABLE
from runtime.spec.checks.sandbox import check_os_env
from runtime.spec.os_env import OsEnv
from runtime.spec.own_files import OwnFiles, SeenFrom
from runtime.spec.problems import Finding, Location
from runtime.spec.python_source import take_module
from runtime.spec.schema import AgentBody, AgentSpec
from runtime.spec.tool_names import keeps_server
from runtime.spec.tool_specs import McpSpec
from runtime.tools.mcp.launchers import LAUNCHERS, lacks

SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh")
HEADER = r"[A-Za-z0-9!#$%&'*+.^_`|~-]+"
OWN_HEADERS = ("host", "content-length", "transfer-encoding", "accept-encoding")


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    with_separator = [name for name in agent.tools if "__" in f"{name}_"]
    for name, server in agent.tools_of(McpSpec).items():
        for finding in _check_server(server, agent, files):
            yield replace(finding, location=("tools", name, *finding.location))
        if not keeps_server(agent, name):
            message = f"allowed_tools keeps none of its tools, so it is not started. Add {name} to that list."
            yield Finding("warning", ("tools", name), message)
        for other in with_separator:
            if other != name and f"{other}__".startswith(f"{name}__"):
                yield Finding("error", ("tools", other), f'This could be taken for a tool of "{name}". Rename it.')


def lacks_network(server: McpSpec) -> bool:
    downloads = server.command in LAUNCHERS and "--offline" not in server.args
    return downloads and not (server.sandbox and server.sandbox.allow_network)


def _check_server(server: McpSpec, agent: AgentBody, files: OwnFiles) -> Iterator[Finding]:
    if (server.url is None) == (server.command is None):
        yield Finding("error", (), 'Give either "url", for a remote server, or "command", for a local one.')
        return
    kind, misfits = ("command", ["headers"]) if server.url is None else ("url", ["args", "env", "sandbox"])
    for key in misfits:
        if getattr(server, key):
            yield Finding("error", (key,), f'A server with "{kind}" takes no "{key}". Remove it.')
    if server.tools == []:
        yield Finding("warning", ("tools",), "This keeps none of its tools. Remove the key to keep all.")
    yield from _check_local(server, agent, files) if server.url is None else _check_remote(server.url, server)


def _check_remote(url: str, server: McpSpec) -> Iterator[Finding]:
    if VARIABLE.search(url):
        yield Finding("error", ("url",), 'A secret is not filled in here. Send it in "headers".')
    elif not _is_address(url):
        yield Finding("error", ("url",), "Give a whole address, such as https://example.com/mcp.")
    elif "@" in urlsplit(url).netloc:
        yield Finding("error", ("url",), 'Take the password out of the address, and send a secret in "headers".')
    for name, value in server.headers.items():
        if not re.fullmatch(HEADER, name) or name.lower() in OWN_HEADERS:
            yield Finding("error", ("headers", name), "This is not the name of a header that a file can set.")
        elif not (value.isascii() and value.strip().isprintable()):
            yield Finding("error", ("headers", name), "A header is one line of ASCII text.")


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and " " not in url
    except ValueError:
        return False


def _check_local(server: McpSpec, agent: AgentBody, files: OwnFiles) -> Iterator[Finding]:
    command = server.command or ""
    yield from _check_word(command, ("command",), files)
    for index, word in enumerate(server.args):
        yield from _check_word(word, ("args", index), files)
    yield from _take_imports(server, files)
    if re.match(r"[\w.-]+\s", command) and command not in files.taken:
        yield Finding("error", ("command",), 'Give only the program here, and the rest as a list in "args".')
    for name in server.env:
        if not re.fullmatch(r"[^=\s\x00]+", name):
            yield Finding("error", ("env", name), "This is not the name of a variable.")
    if server.sandbox:
        yield from check_os_env(OsEnv(cwd=(agent.os_env or OsEnv()).cwd, sandbox=server.sandbox), ())
    if command in LAUNCHERS and (lack := lacks(command)):
        yield Finding("needs", ("command",), lack)
    if lacks_network(server):
        message = (
            f'{command} downloads the server, so it needs the network. Give it "sandbox: {{allow_network: true}}".'
        )
        yield Finding("needs", ("command",), message)


def _check_word(word: str, location: Location, files: OwnFiles) -> Iterator[Finding]:
    """A word that names a file beside the agent makes it one of the agent's own."""
    if VARIABLE.search(word):
        yield Finding("error", location, 'A secret is not filled in here. Pass it in "env".')
        return
    path, is_script = word.removeprefix("/agent/"), word.endswith(SCRIPTS) and not word.startswith(("-", "/"))
    try:
        text = files.read(path)
    except ValueError as error:
        meant = is_script or path != word
        yield Finding("error" if meant else "warning", location, f"It cannot be one of the agent's own files. {error}")
        return
    if text is None and path != word and not files.names_in(path):
        yield Finding("error", location, f'The agent has no file {path}. Put it beside the agent, or under "files".')
    elif text is None and is_script:
        message = f"The agent has no file {path}. Add it to the agent's files, unless it is in the working directory."
        yield Finding("warning", location, message)
    elif text is not None and location == ("command",) and not text.startswith("#!"):
        yield Finding(
            "error", location, f'{path} does not start with "#!". Name its interpreter here, and it in "args".'
        )


def _take_imports(server: McpSpec, files: OwnFiles) -> Iterator[Finding]:
    """A Python server brings the modules that it imports. Only on Greenroom's Python is it known what is installed."""
    words = [word.removeprefix("/agent/") for word in server.command_line(files.taken)]
    is_ours = server.command in ("python", "python3")
    if script := next((word for word in words if word.endswith(".py") and word in files.taken), None):
        folder, module = posixpath.split(script.removesuffix(".py"))
    elif is_ours and "-m" in words[:-1]:
        folder, module = "", f"{words[words.index('-m') + 1]}.__main__"
    else:
        return
    try:
        findings = list(take_module(("command",), module, OwnFiles({}, SeenFrom([folder, ""], files))))
    except ValueError as error:
        findings = [Finding("error" if is_ours else "warning", ("command",), str(error))]
    yield from (finding for finding in findings if is_ours or finding.severity != "needs")

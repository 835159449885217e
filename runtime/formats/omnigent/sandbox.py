"""`os_env` and `terminals`."""

import re
from typing import get_args

from pydantic import ValidationError

from runtime.formats.omnigent.part import Data, OmnigentPart
from runtime.spec.checks.sandbox import NOT_IN_A_PATH
from runtime.spec.family import beyond
from runtime.spec.os_env import OsEnv, SandboxSpec, TerminalSpec, is_reserved

LISTS = ("read_paths", "write_paths", "write_files", "env_passthrough", "egress_rules")
OF_OS_ENV = {
    "fork": "The working directory is not copied first, so the agent changes the files themselves.",
    "start_in_scratch": "The agent starts in its working directory, not in a scratch folder.",
}
OF_SANDBOX = {
    "mask_paths": "These paths are not hidden from the agent.",
    "credential_proxy": "No credentials are added to the agent's requests.",
    "git_ssh": "Git gets no SSH key.",
    "egress_allow_private_destinations": "Private addresses stay closed, unless an admin allows them.",
}
TYPES = get_args(SandboxSpec.model_fields["type"].annotation)
NETWORK_IS_OFF = "The network is off here, and on in Omnigent, unless the file says. Write sandbox.allow_network."


def read_os_env(owner: OmnigentPart) -> None:
    if owner.data.get("os_env") == "caller_process":
        owner.data["os_env"] = {}
    if not owner.has_map("os_env") or not isinstance(owner.values["os_env"], dict):
        return
    part = owner.inner("os_env")
    part.drop_blank("cwd", "sandbox")
    part.needs(OF_OS_ENV)
    if part.for_omnigent and _is_pattern(part.data.get("cwd")):
        part.needs({"cwd": "The agent works in its workspace, since a path here is written out, with no variable."})
    if isinstance(kind := part.data.get("sandbox"), str) or kind is False:
        part.data["sandbox"] = {"type": kind or "none"}
    elif part.has_map("sandbox"):
        part.data["sandbox"] = _sandbox(part.inner("sandbox"))
    if part.in_bundle and not (part.has_map("sandbox") and "allow_network" in part.data["sandbox"]):
        owner.report("warning", "os_env", NETWORK_IS_OFF)
    owner.data["os_env"] = part.done(OsEnv)
    if part.for_omnigent and (own := parsed(owner.data["os_env"])) and own.sandbox.type != "none":
        owner.mapped("os_env", "lets it read hidden files such as .env, which Omnigent's sandbox masks")


def _sandbox(part: OmnigentPart) -> Data:
    part.drop_blank(*LISTS[:-1])
    part.needs(OF_SANDBOX)
    # An empty list is the strictest.
    if part.take("cwd_allow_hidden") is not None:
        part.report("needs", "cwd_allow_hidden", "Hidden files in the working directory are not kept from the agent.")
    part.no_effect("cwd_hidden_scan_max_entries", "cwd_hidden_scan_overflow", "cwd_hidden_scan_recursive")
    if isinstance(paths := part.data.get("write_paths"), list):
        maps = [path for path in paths if isinstance(path, dict) and "path" in path]
        copied = [path for path in maps if path.keys() - {"path", "copy_on_write"} or path.get("copy_on_write")]
        part.data["write_paths"] = [path["path"] if path in maps else path for path in paths if path not in copied]
        if copied:
            part.report("needs", "write_paths", "There is no copy on write, so those folders are not writable.")
    if part.in_bundle and part.data.get("egress_rules"):
        part.data.setdefault("allow_network", True)
    if part.for_omnigent:
        _leave_out_the_rest(part)
    return part.done(SandboxSpec)


def _leave_out_the_rest(part: OmnigentPart) -> None:
    """What Omnigent takes and our own format refuses."""
    if part.data.get("egress_rules", "") in (None, []):
        part.take("egress_rules")
        if part.data.get("allow_network"):
            part.report("needs", "egress_rules", "An empty list limits nothing, so the agent reaches any public host.")
        else:
            part.report("warning", "egress_rules", "An empty list limits nothing. allow_network decides.")
    if isinstance(kind := part.data.get("type"), str) and kind not in TYPES:
        part.needs({"type": f'There is no sandbox "{kind}" here, so the agent gets this installation\'s.'})
    names = part.data.get("env_passthrough")
    if isinstance(names, list) and (own := [name for name in names if isinstance(name, str) and is_reserved(name)]):
        part.data["env_passthrough"] = [name for name in names if name not in own]
        part.report("warning", "env_passthrough", f"The sandbox sets {', '.join(own)} itself.")
    for key in LISTS[:3]:
        if isinstance(paths := part.data.get(key), list) and (patterns := list(filter(_is_pattern, paths))):
            part.data[key] = [path for path in paths if not _is_pattern(path)]
            message = (
                f"The agent does not get {', '.join(patterns)}. Write each path out, with no wildcard or variable."
            )
            part.out.report("needs", part.origin.at(key, paths.index(patterns[0])), message)


def _is_pattern(path: object) -> bool:
    return isinstance(path, str) and re.search(NOT_IN_A_PATH, path) is not None


def read_terminals(agent: OmnigentPart) -> None:
    if agent.has_map("terminals"):
        terminals = agent.inner("terminals")
        for name in filter(terminals.has_map, terminals.values):
            terminal = terminals.inner(name)
            read_os_env(terminal)
            terminal.no_effect("tmux_allow_passthrough", "tmux_start_on_attach")
            terminals.data[name] = terminal.done(TerminalSpec)
        commands = {name: {"command": given} for name, given in terminals.data.items() if isinstance(given, str)}
        agent.data["terminals"] = terminals.data | (commands if agent.for_omnigent else {})


def parsed(os_env: object) -> OsEnv | None:
    try:
        return OsEnv.model_validate(os_env)
    except ValidationError:
        return None


def hold_within(agent: OmnigentPart, limit: OsEnv) -> None:
    """Omnigent lets a sub-agent have more than its parent. Here it loses that, and says so."""
    if (own := parsed(agent.data.get("os_env"))) is None or not (wider := list(beyond(limit, own))):
        return
    if ("cwd",) in wider:
        own = own.model_copy(update={"cwd": limit.cwd})
    gone, sandbox = set(beyond(limit, own)), own.sandbox.model_dump(exclude_unset=True)
    for key in sandbox.keys() & LISTS[:3]:
        sandbox[key] = [path for index, path in enumerate(sandbox[key]) if ("sandbox", key, index) not in gone]
    if ("sandbox", "env_passthrough") in gone:
        sandbox["env_passthrough"] = [n for n in own.sandbox.env_passthrough if n in limit.sandbox.env_passthrough]
    if ("sandbox", "allow_network") in gone:
        sandbox = {key: value for key, value in sandbox.items() if key != "egress_rules"} | {"allow_network": False}
    if ("sandbox", "type") in gone:
        del sandbox["type"]
    agent.data["os_env"] = {"cwd": own.cwd, "sandbox": sandbox}
    keys = ", ".join(dict.fromkeys(str(location[:2][-1]) for location in wider))
    message = f"A sub-agent cannot have more than its parent, so it does not get all that it asks for in: {keys}."
    agent.report("needs", "os_env", message)

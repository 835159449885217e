import re
import sys
from collections.abc import Iterator

from runtime.spec.os_env import SHELL, OsEnv
from runtime.spec.own_files import OwnFiles
from runtime.spec.problems import Finding, Location
from runtime.spec.schema import AgentBody, AgentSpec


def check(agent: AgentBody, top: AgentSpec, files: OwnFiles) -> Iterator[Finding]:
    if agent.terminals:
        yield Finding("needs", ("terminals",), "This version of Greenroom cannot run terminals.")
    if agent.os_env:
        yield from check_os_env(agent.os_env, ("os_env",))
        if not agent.os_tool_names and not agent.tools and not agent.terminals:
            yield Finding("warning", ("os_env",), "The list of tools leaves the agent none, so os_env is not used.")
        elif agent.os_env.sandbox.allow_network and SHELL not in agent.os_tool_names and not agent.tools:
            yield Finding("warning", ("os_env", "sandbox", "allow_network"), f"Only {SHELL} uses the network.")


def check_os_env(os_env: OsEnv, place: Location) -> Iterator[Finding]:
    kind, location = os_env.sandbox.type, (*place, "sandbox", "type")
    if kind == "none":
        yield Finding("warning", location, "The agent still runs in a sandbox, with its working directory writable.")
    elif kind not in ("auto", "linux_bwrap"):
        yield Finding("needs", location, f"{kind} is not available on {sys.platform}. Leave the type out.")
    for key in ("egress_rules", "env_passthrough"):
        if getattr(os_env.sandbox, key):
            yield Finding("needs", (*place, "sandbox", key), f'This version of Greenroom cannot enforce "{key}".')
    for inner, path in os_env.paths():
        here = (*place, *inner)
        if re.search(r"[*?$\\\x00-\x1f]", path):
            yield Finding(
                "error", here, 'Name one folder or file, with "/" between folders and no wildcard or variable.'
            )
        elif "read_paths" in here and os_env.contains(path):
            yield Finding("warning", here, "The whole working directory is readable, so this adds and limits nothing.")

"""A ceiling on what an agent's sandboxes may grant."""

import posixpath
from collections.abc import Iterator
from typing import Literal

from runtime.policies.verdict import ALLOW, Check, Policy, Verdict
from runtime.spec.base import PathText
from runtime.spec.os_env import OsEnv, platform_type
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentBody
from runtime.spec.tool_specs import McpSpec


class EnforceSandbox(Policy):
    """Stops an agent whose sandbox grants more than this. It grants nothing itself."""

    phases = ("request", "tool_call")

    sandbox_type: Literal["auto", "linux_bwrap", "darwin_seatbelt", "windows_jobobject", "none"] = "auto"
    allow_network: bool = True
    write_paths: list[PathText] | None = None
    read_paths: list[PathText] | None = None
    env_passthrough: list[str] | None = None

    async def judge(self, check: Check) -> Verdict:
        finding = next(self.findings(check.owner.spec), None)
        return Verdict("deny", finding.message) if finding else ALLOW

    def findings(self, agent: AgentBody) -> Iterator[Finding]:
        if self.sandbox_type not in ("auto", platform_type()):
            message = f"There is no {self.sandbox_type} here, and a policy cannot change that. Remove sandbox_type."
            yield Finding("needs", ("sandbox_type",), message)
        for key in dict.fromkeys(key for os_env in _sandboxes(agent) for key in self._exceeded_by(os_env)):
            message = f"A sandbox grants more than this policy's {key}, and a policy cannot rewrite it. Narrow it."
            yield Finding("needs", (key,), message)

    def promises(self) -> list[str]:
        limits = [] if self.allow_network else ["has no network"]
        for verb, granted in (("changes", self.write_paths), ("gets, of your secrets,", self.env_passthrough)):
            if granted is not None:
                limits.append(f"{verb} {'only ' + ', '.join(granted) if granted else 'nothing'}")
        return [f"Runs only in a sandbox{' that ' if limits else ''}{' and '.join(limits)}"]

    def _exceeded_by(self, os_env: OsEnv) -> Iterator[str]:
        sandbox = os_env.sandbox
        if sandbox.type == "none":
            yield "sandbox_type"
        if (sandbox.allow_network or sandbox.egress_rules) and not self.allow_network:
            yield "allow_network"
        if self.write_paths is not None and not _all_within(os_env.changeable, self.write_paths):
            yield "write_paths"
        reads = [path for _, path in os_env.paths()]
        if self.read_paths is not None and not _all_within(reads, [".", *self.read_paths, *(self.write_paths or [])]):
            yield "read_paths"
        if self.env_passthrough is not None and not set(sandbox.env_passthrough) <= set(self.env_passthrough):
            yield "env_passthrough"


def _sandboxes(agent: AgentBody) -> Iterator[OsEnv]:
    for _, member in agent.family():
        yield from [member.os_env] if member.os_env else ()
        for server in member.tools_of(McpSpec).values():
            yield from [server.os_env(member.os_env)] if server.command else ()


def _all_within(paths: list[str], folders: list[str]) -> bool:
    return all(any(OsEnv(cwd=posixpath.normpath(folder)).contains(path) for folder in folders) for path in paths)

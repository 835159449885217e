"""What an agent's commands may reach."""

import posixpath
import re
import sys
from collections.abc import Iterator
from typing import Literal, get_args

from pydantic import Field, field_validator

from runtime.spec.base import PathText, Strict, Word, leads_out
from runtime.spec.egress import EgressRule
from runtime.spec.problems import Location

OsTool = Literal["sys_os_read", "sys_os_glob", "sys_os_grep", "sys_os_write", "sys_os_edit", "sys_os_shell"]
OS_TOOLS: tuple[str, ...] = get_args(OsTool)
READ_TOOLS, WRITE_TOOLS, SHELL = OS_TOOLS[:3], OS_TOOLS[3:5], OS_TOOLS[5]
TERMINAL_TOOLS = tuple(f"sys_terminal_{verb}" for verb in ("launch", "send", "read", "list", "close"))
NO_SANDBOX = "Only Linux and macOS can confine files and the network. On Windows, run Greenroom under WSL 2."
RESERVED = re.compile(
    r"PATH|HOME|TMPDIR|ENV|BASH_ENV|BASHOPTS|SHELLOPTS|IFS|GCONV_PATH|PYTHON[A-Z]+|(LD|DYLD|GLIBC)_\w*"
    r"|(?i:(http|https|ftp|all|no)_proxy)"
)


def platform_type() -> str | None:
    """The sandbox that `type: auto` means here."""
    return {"linux": "linux_bwrap", "darwin": "darwin_seatbelt"}.get(sys.platform)


def is_reserved(variable: str) -> bool:
    """Whether it decides which code the sandbox's own programs load, or where the proxy is."""
    return RESERVED.fullmatch(variable) is not None


class SandboxSpec(Strict):
    type: Literal["auto", "linux_bwrap", "darwin_seatbelt", "windows_jobobject", "none"] = Field(
        "auto", description="Leave it out. `none` still runs confined, with the working directory writable."
    )
    read_paths: list[PathText] = Field([], description="Folders to read besides the working directory.")
    write_paths: list[PathText] = Field(
        [], description="Folders that it may change, made if missing. `.` is the whole working directory."
    )
    write_files: list[PathText] = Field([], description="Single files that it may change, made if missing.")
    allow_network: bool = Field(False, description="Whether shell commands may reach the internet.")
    egress_rules: list[str] = Field([], description="Limits the network to these hosts: `* api.example.com/**`.")
    env_passthrough: list[str] = Field([], description="Names of the person's secrets that commands get.")

    @field_validator("type", mode="before")
    @classmethod
    def _null_means_none(cls, value: object) -> object:
        return "none" if value is None else value

    @property
    def hosts(self) -> list[str] | None:
        """The only hosts that it may contact, or None for any. A rule that cannot be enforced opens nothing."""
        if not self.egress_rules:
            return None
        rules = map(EgressRule.parse, self.egress_rules)
        return list(dict.fromkeys(rule.host for rule in rules if rule and rule.enforceable))


class OsEnv(Strict):
    type: Literal["caller_process"] = Field("caller_process", description="The only type. Leave it out.")
    cwd: PathText = Field(".", description="The working directory, relative to the workspace. Always readable.")
    sandbox: SandboxSpec = Field(default_factory=SandboxSpec, description="What the tools can reach.")

    def locate(self, path: str) -> str:
        """A granted path as seen from the workspace."""
        return posixpath.normpath(path if path.startswith("~") else posixpath.join(self.cwd, path))

    def contains(self, located: str) -> bool:
        cwd = posixpath.normpath(self.cwd)
        prefix = "" if cwd == "." else f"{cwd.rstrip('/')}/"
        return f"{located}/".startswith(prefix) and not leads_out(f"{located}/".removeprefix(prefix) or ".")

    @property
    def writable(self) -> list[str]:
        """The folders that may be changed. Opting out of the sandbox gets the working directory instead."""
        opted_out = ["."] if self.sandbox.type == "none" else []
        return [self.locate(path) for path in (*opted_out, *self.sandbox.write_paths)]

    @property
    def changeable(self) -> list[str]:
        """The writable folders and the single files."""
        return [*self.writable, *map(self.locate, self.sandbox.write_files)]

    def outside(self, runs_programs: bool = True, writes: bool = True) -> Literal["reads", "changes"] | None:
        """What a tool in this sandbox can do beyond the workspace."""
        if (runs_programs and self.sandbox.allow_network) or (writes and any(map(leads_out, self.changeable))):
            return "changes"
        return "reads" if any(leads_out(path) for _, path in self.paths()) else None

    def paths(self) -> Iterator[tuple[Location, str]]:
        """Every path that it names, relative to the workspace."""
        yield ("cwd",), posixpath.normpath(self.cwd)
        for key in ("read_paths", "write_paths", "write_files"):
            for index, path in enumerate(getattr(self.sandbox, key)):
                yield ("sandbox", key, index), self.locate(path)


class TerminalSpec(Strict):
    command: str = Field("bash", min_length=1, description="The program. It runs in the agent's sandbox.")
    args: list[Word] = Field([], description="Its arguments.")
    env: dict[str, Word] = Field({}, description="Its variables. `${NAME}` is a secret.")
    scrollback: int = Field(10_000, ge=0, le=100_000, description="Lines kept above the screen.")
    os_env: OsEnv | None = Field(None, description="`inherit`, the default, or less than the agent's own.")
    allow_cwd_override: bool = Field(False, description="Lets the agent choose the folder that it starts in.")
    allow_sandbox_override: bool = Field(False, description="Must be false: an agent cannot choose its sandbox.")
    log_file: str | None = Field(None, description="Not supported. Remove it: the output is in the conversation.")
    session_prefix: str | None = Field(None, description="Has no effect: sessions are not shared with tmux.")

    @field_validator("os_env", mode="before")
    @classmethod
    def _inherit_is_the_default(cls, value: object) -> object:
        return None if value == "inherit" else value

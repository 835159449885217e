"""How a file declares tools other than sub-agents."""

import posixpath
from collections.abc import Container
from typing import Any, Literal

from pydantic import AliasChoices, Field, field_validator

from runtime.spec.base import Seconds, Strict, Word
from runtime.spec.os_env import OsEnv, SandboxSpec

WEB_TOOLS = ("web_fetch", "web_search")
PYTHON = "execute_python"
BUILTIN_TOOLS = (*WEB_TOOLS, PYTHON)


class McpSpec(Strict):
    type: Literal["mcp"] = Field(description="An MCP server. Its tools are named `NAME__TOOL`.")
    description: str = Field("", description="Shown to people, and not to the model.")
    url: str | None = Field(None, description="A remote server, over streamable HTTP or SSE.")
    headers: dict[str, Word] = Field({}, description="For `url`. `${NAME}` is a secret.")
    command: str | None = Field(None, min_length=1, description="A local server, run in a sandbox.")
    args: list[Word] = Field([], description="For `command`.")
    env: dict[str, Word] = Field({}, description="For `command`. `${NAME}` is a secret.")
    sandbox: SandboxSpec | None = Field(
        None, description="For `command`: its own grants. `npx` and `uvx` need network."
    )
    tools: list[str] | None = Field(None, description="Keeps only these of its tools.")
    timeout: Seconds = Field(60, description="Seconds for starting, and for each call.")

    @field_validator("tools", mode="before")
    @classmethod
    def _blank_must_not_mean_all(cls, value: object) -> object:
        if value is None:
            raise ValueError("this list is blank. Name the tools to keep, or remove the key for all")
        return value

    @property
    def takes_sign_in(self) -> bool:
        """A remote server to which the file sends no credentials of its own."""
        return self.url is not None and "authorization" not in map(str.lower, self.headers)

    def command_line(self, own_files: Container[str]) -> list[str]:
        """With each word that names one of the agent's own files pointed at it."""
        words = [self.command or "", *self.args]
        return [f"/agent/{posixpath.normpath(w)}" if posixpath.normpath(w) in own_files else w for w in words]

    def os_env(self, agents: OsEnv | None) -> OsEnv:
        """What a local server sees: the agent's paths and its own, and network and secrets only by its own block."""
        base, own = agents or OsEnv(), self.sandbox or SandboxSpec()
        keys = ("read_paths", "write_paths", "write_files")
        paths = {key: [*getattr(base.sandbox, key), *getattr(own, key)] for key in keys}
        kind = own.type if "type" in own.model_fields_set else base.sandbox.type
        return base.model_copy(update={"sandbox": own.model_copy(update=paths | {"type": kind})})


class FunctionSpec(Strict):
    type: Literal["function"] = Field("function", description="A Python function, run in a sandbox.")
    description: str = Field("", description="Default: its docstring.")
    callable: str = Field(pattern=r"^\w+(\.\w+)+$", description="`module.function`, among the agent's own files.")
    parameters: dict[str, Any] | None = Field(
        None, validation_alias=AliasChoices("parameters", "input_schema"), description="Default: from its signature."
    )
    timeout: Seconds = Field(60, description="Seconds for each call.")


class BuiltinSpec(Strict):
    type: Literal["builtin"] = Field(description="NAME is `web_fetch`, `web_search` or `execute_python`.")
    hosts: list[str] | None = Field(None, min_length=1, description="For `web_fetch`: only these, as `*.example.com`.")
    optional: bool = Field(False, description="For `web_search`: with no search service, it runs without the tool.")

    @field_validator("hosts", mode="before")
    @classmethod
    def _blank_must_not_mean_all(cls, value: object) -> object:
        if value is None:
            raise ValueError("this list is blank. Name some hosts, or remove the key for all public ones")
        return value

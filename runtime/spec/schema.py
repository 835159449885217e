"""AgentSpec: what an agent file can say. Validation, the builder's reference and the docs all derive from it."""

import posixpath
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator

Phase = Literal["request", "response", "tool_call", "tool_result"]
OsTool = Literal["sys_os_read", "sys_os_glob", "sys_os_grep", "sys_os_write", "sys_os_edit", "sys_os_shell"]
OS_TOOLS: tuple[str, ...] = get_args(OsTool)
READ_TOOLS, WRITE_TOOLS, SHELL = OS_TOOLS[:3], OS_TOOLS[3:5], OS_TOOLS[5]

PathText = Annotated[str, Field(min_length=1, max_length=1024)]


def is_outside(located: str) -> bool:
    """Whether a normalised path leaves the workspace."""
    return f"{located}/".startswith(("/", "~", "../"))


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)


class Executor(Strict):
    harness: str = Field("api", description="What runs the model loop. `api` is Greenroom's own.")
    model: str | None = Field(
        None,
        min_length=1,
        description="`anthropic/ID`, `openai/ID`, `ollama/ID`, a bare known id, or `local`. "
        "Leave it out to use the installation's model.",
    )
    max_output_tokens: int = Field(8192, ge=1, le=1_000_000, description="The longest reply to one model call.")
    max_iterations: int = Field(1000, ge=1, le=100_000, description="The most model calls in one turn.")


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

    @field_validator("type", mode="before")
    @classmethod
    def _null_means_none(cls, value: object) -> object:
        return "none" if value is None else value


class OsEnv(Strict):
    type: Literal["caller_process"] = Field("caller_process", description="The only kind.")
    cwd: PathText = Field(".", description="The working directory, relative to the workspace. Always readable.")
    sandbox: SandboxSpec = Field(default_factory=SandboxSpec, description="What the tools can reach.")

    def locate(self, path: str) -> str:
        """A granted path as seen from the workspace."""
        return posixpath.normpath(path if path.startswith("~") else posixpath.join(self.cwd, path))

    def contains(self, located: str) -> bool:
        cwd = posixpath.normpath(self.cwd)
        return not is_outside(located) if cwd == "." else f"{located}/".startswith(f"{cwd}/")

    @property
    def writable(self) -> list[str]:
        """The folders that may be changed. Opting out of the sandbox gets the working directory instead."""
        opted_out = ["."] if self.sandbox.type == "none" else []
        return [self.locate(path) for path in (*opted_out, *self.sandbox.write_paths)]


class PolicySpec(Strict):
    type: Literal["function"] = Field("function", description="The only kind.")
    handler: str = Field(description="The name of a built-in policy.")
    factory_params: dict[str, Any] = Field({}, description="The policy's parameters.")
    on: list[Phase] | None = Field(
        None, min_length=1, description="The phases in which its verdict counts. Leave it out for all."
    )


class AgentSpec(Strict):
    name: str = Field(pattern=r"^[\w-]+$", max_length=100, description="Letters, digits, `_` and `-`.")
    description: str = Field("", description="One sentence for people who browse agents.")
    prompt: str = Field("", description="The agent's system prompt. Give this or `instructions`.")
    instructions: str = Field("", description="The system prompt, or the path of a file that holds it. Wins.")
    executor: Executor = Field(default_factory=Executor, description="The harness, the model and their limits.")
    os_env: OsEnv | None = Field(None, description="Gives the agent file and shell tools, inside a sandbox.")
    allowed_tools: list[OsTool] | None = Field(
        None, description="Keeps only these of its tools. Leave it out to keep all; `[]` keeps none."
    )
    policies: dict[str, PolicySpec] = Field({}, description="Checks by a name of your choice, run in order.")
    metadata: dict[str, Any] = Field({}, description="Your own notes. Greenroom does not read them.")

    @field_validator("executor", mode="before")
    @classmethod
    def _bare_text_is_a_model(cls, value: object) -> object:
        return {"model": value} if isinstance(value, str) else value

    @field_validator("description", mode="before")
    @classmethod
    def _may_be_left_blank(cls, value: object) -> object:
        return "" if value is None else value

    @field_validator("allowed_tools", mode="before")
    @classmethod
    def _blank_must_not_mean_all(cls, value: object) -> object:
        if value is None:
            raise ValueError("this list is blank. Write [] for none, or remove the key for all")
        return value

    @property
    def system_prompt(self) -> str:
        return self.instructions or self.prompt

    @property
    def tool_names(self) -> list[str]:
        """The tools that the model is offered, and the only ones that the gate runs."""
        if self.os_env is None:
            return []
        can_write = self.os_env.writable or self.os_env.sandbox.write_files
        names = [name for name in OS_TOOLS if can_write or name not in WRITE_TOOLS]
        return [name for name in names if self.allowed_tools is None or name in self.allowed_tools]

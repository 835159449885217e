"""AgentSpec: what an agent file can say. Validation, the builder's reference and the docs all derive from it."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Discriminator, Field, Tag, field_validator

from runtime.spec.base import Seconds, Strict, Word
from runtime.spec.evals import MOST_CASES, EvalCase
from runtime.spec.executor import Executor
from runtime.spec.orchestration import Council, SubAgentsSpec, Workflow, plan_of
from runtime.spec.os_env import OS_TOOLS, WRITE_TOOLS, OsEnv, TerminalSpec
from runtime.spec.policy_spec import LabelSpec, PolicySpec
from runtime.spec.problems import Location
from runtime.spec.tool_specs import BuiltinSpec, FunctionSpec, McpSpec

T = TypeVar("T")
ParamValue = bool | int | float | str
NAME = r"^[\w-]+$"
AGENT_NAME = r"^(plugin-[\w-]+::)?[\w-]+$"


class RuleSpec(Strict):
    id: Word = Field(description="Short and unique, such as R001.")
    name: str = Field("", description="Shown to people, and not to the model.")
    rule: str = Field(min_length=1, description="One imperative sentence, under 200 characters.")
    category: Literal["correctness", "safety", "ops", "style"] | None = Field(None, description="Shown beside the id.")
    priority: int = Field(0, description="Higher comes first.")


class ParamSpec(Strict):
    type: Literal["string", "integer", "number", "boolean"] = Field("string", description="The type of its value.")
    description: str = Field("", description="Shown when it is asked for.")
    default: ParamValue | None = Field(None, description="Without one, it must be given.")


def _tool_kind(value: Any) -> str | None:
    kind = value.get("type", "function") if isinstance(value, dict) else getattr(value, "type", None)
    return f"<{'agent' if kind == 'handoff' else kind}>"


ToolSpec = Annotated[
    Annotated[McpSpec, Tag("<mcp>")]
    | Annotated[FunctionSpec, Tag("<function>")]
    | Annotated[BuiltinSpec, Tag("<builtin>")]
    | Annotated["SubAgentSpec", Tag("<agent>")],
    Discriminator(
        _tool_kind,
        custom_error_type="tool_kind",
        custom_error_message="a tool is inherit, self, or a map whose type is mcp, function, builtin, agent or handoff",
    ),
]


class AgentBody(Strict):
    """What an agent and a sub-agent can both say."""

    description: str = Field("", description="One sentence on what it is for.")
    prompt: str = Field("", description="The system prompt. Give this or `instructions`.")
    instructions: str = Field("", description="The system prompt, or the path of its file. Overrides `prompt`.")
    rules: list[RuleSpec] = Field([], description="Added to the prompt. Or the path of a rules file.")
    executor: Executor = Field(default_factory=Executor, description="The harness, the model and their limits.")
    os_env: OsEnv | None = Field(None, description="Gives file and shell tools, inside a sandbox.")
    terminals: dict[str, TerminalSpec] = Field({}, description="Interactive programs that it can launch.")
    tools: dict[str, ToolSpec] = Field({}, description="Its tools, each under a name of your choice.")
    allowed_tools: list[str] | None = Field(
        None, description="Keeps only these tools, for its sub-agents too. `*` is a wildcard; `[]` keeps none."
    )
    skills: Literal["all", "none"] | list[str] = Field("all", description="Which of `skills/*/SKILL.md` it may load.")
    knowledge: list[str] = Field(
        [], max_length=1000, description="Documents, or folders of them, that `search_knowledge` searches."
    )
    policies: dict[str, PolicySpec] = Field({}, description="Checks by a name of your choice, run in order.")
    orchestration: dict[str, Any] | None = Field(None, description="A workflow's steps, or a team's members.")
    ask_timeout: Seconds = Field(86400, description="Seconds until an unanswered approval is refused.")
    async_: bool = Field(True, alias="async", description="Lets it run slow tools in the background.")
    _allowed_above: tuple[list[str] | None, ...] = ()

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
    def plan(self) -> Workflow | SubAgentsSpec | Council | None:
        return plan_of(self.orchestration) if self.orchestration else None

    @property
    def runs_steps(self) -> bool:
        return self.orchestration is not None and self.orchestration.get("type") == "workflow"

    @property
    def has_gates(self) -> bool:
        plans = (member.plan for _, member in self.family())
        return any(step.hitl for plan in plans if isinstance(plan, Workflow) for step in plan.steps)

    @property
    def base_prompt(self) -> str:
        return self.instructions or self.prompt

    @property
    def system_prompt(self) -> str:
        ranked = sorted(self.rules, key=lambda rule: -rule.priority)
        lines = [f"{rule.id}{f' [{rule.category}]' if rule.category else ''}: {rule.rule.strip()}" for rule in ranked]
        return "\n".join([self.base_prompt.rstrip(), "", "Operational rules:", *lines]) if lines else self.base_prompt

    @property
    def os_tool_names(self) -> list[str]:
        if self.os_env is None:
            return []
        can_write = self.os_env.changeable
        return [name for name in OS_TOOLS if (can_write or name not in WRITE_TOOLS) and self.allows(name)]

    def allows(self, *names: str) -> bool:
        """Whether `allowed_tools`, here and above, keeps a tool that goes by any of these names."""
        return all(
            patterns is None or any(fnmatchcase(name, pattern) for name in names for pattern in patterns)
            for patterns in (self.allowed_tools, *self._allowed_above)
        )

    def under(self, parent: "AgentBody") -> Self:
        child = self.model_copy()
        child._allowed_above = (parent.allowed_tools, *parent._allowed_above)
        return child

    def tools_of(self, kind: type[T]) -> dict[str, T]:
        return {name: tool for name, tool in self.tools.items() if isinstance(tool, kind)}

    def family(self, location: Location = ()) -> Iterator[tuple[Location, "AgentBody"]]:
        """This agent and all of its sub-agents, each with its place in the file."""
        yield location, self
        for name, child in self.tools_of(SubAgentSpec).items():
            if child.spec != "self":
                yield from child.family((*location, "tools", name))


class SubAgentSpec(AgentBody):
    type: Literal["agent", "handoff"] = Field(
        description="A sub-agent, with any field from `description` to `async`. A `handoff` takes over the chat."
    )
    config: str | None = Field(
        None,
        description="Its own agent file, instead of those fields. Or a folder, ending in `/`, of its own files.",
    )
    spec: Literal["self"] | None = Field(None, description="A copy of this agent, instead of those fields.")
    pass_history: bool = Field(False, description="Whether it is shown the conversation so far.")
    max_sessions: int = Field(8, ge=1, le=64, description="How many may work at once.")


class Suggestion(Strict):
    title: str = Field(min_length=1, max_length=200, description="On the button.")
    prompt: str = Field(min_length=1, max_length=100_000, description="The message that it fills in.")


class AgentSpec(AgentBody):
    name: str = Field(pattern=AGENT_NAME, max_length=100, description="Letters, digits, `_` and `-`.")
    team: str = Field("", max_length=100, description="A group, shown beside its name.")
    params: dict[str, ParamSpec] = Field({}, description="Values asked for when a conversation starts.")
    suggestions: list[Suggestion] = Field([], max_length=50, description="First messages that an empty chat offers.")
    allowed_harnesses: list[str] | None = Field(None, min_length=1, description="The only harnesses that may run it.")
    labels: dict[str, Word] = Field({}, description="Starting values of the labels that policies read and write.")
    label_schema: dict[str, LabelSpec] = Field({}, description="A write outside these values is dropped.")
    timers: bool = Field(False, description="Lets it set timers that wake it.")
    cancellable: bool = Field(True, description="`false` hides Stop from everyone but admins.")
    feature_flags: list[str] = Field([], description="It runs only while an admin has all of these on.")
    evals: list[EvalCase] = Field([], max_length=MOST_CASES, description="Cases that test it.")
    files: dict[str, str] = Field({}, description="Its own files, inline, as path: text.")
    unsupported: dict[str, str] = Field(
        {}, description="What an imported file asked for and Greenroom cannot do. It runs once you remove these."
    )
    metadata: dict[str, Any] = Field({}, description="Your own notes. Greenroom does not read them.")

    @field_validator("params", mode="before")
    @classmethod
    def _a_bare_value_is_a_default(cls, params: object) -> object:
        kinds = {bool: "boolean", int: "integer", float: "number"}
        if not isinstance(params, dict):
            return params
        return {
            name: value if isinstance(value, dict) else {"type": kinds.get(type(value), "string"), "default": value}
            for name, value in params.items()
        }

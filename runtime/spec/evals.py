"""How a file declares its evals."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, field_validator, model_validator

from runtime.spec.base import PathText, Seconds, Strict, Word

MOST_CASES = 1000
Kind = Literal[
    "contains",
    "not_contains",
    "exact",
    "regex",
    "llm",
    "json_schema",
    "tool_called",
    "tool_not_called",
    "policy",
    "file",
    "cost",
    "none",
]
# The key that each kind needs, and then those that it may have.
KEYS: dict[Kind, tuple[str, ...]] = {
    "contains": ("value",),
    "not_contains": ("value",),
    "exact": ("value",),
    "regex": ("value",),
    "llm": ("criteria",),
    "json_schema": ("schema",),
    "tool_called": ("tool", "arguments"),
    "tool_not_called": ("tool", "arguments"),
    "policy": ("verdict", "policy", "tool"),
    "file": ("path", "value"),
    "cost": ("max_usd",),
    "none": (),
}


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("this is blank")
    return text


Filled = Annotated[str, Field(max_length=100_000), AfterValidator(_not_blank)]
FilledWord = Annotated[Word, Field(max_length=100_000)]


class Expectation(Strict):
    type: Kind = Field(description="The grader.")
    value: FilledWord | None = Field(None, description="The text or pattern. For `file`, text that it must contain.")
    criteria: Filled | None = Field(None, description="For `llm`: what a model judges the conversation by.")
    schema_: dict[str, Any] | None = Field(None, alias="schema", description="For `json_schema`.")
    tool: Filled | None = Field(None, description="A tool's name. `*` is a wildcard.")
    arguments: dict[str, Any] | None = Field(None, description="Some of the call's arguments. `*` is a wildcard.")
    verdict: Literal["allow", "ask", "deny"] | None = Field(None, description="For `policy`.")
    policy: Filled | None = Field(None, description="For `policy`: only the policy with this name.")
    path: PathText | None = Field(None, description="For `file`: it must be in the workspace at the end.")
    max_usd: float | None = Field(None, ge=0, le=1_000_000, description="For `cost`: the most that the agent spends.")

    @field_validator("value", mode="before")
    @classmethod
    def _a_decimal_has_lost_its_spelling(cls, value: object) -> object:
        if isinstance(value, float):
            raise ValueError("put this number in quotes, because YAML reads 1.50 as 1.5")
        return value

    @model_validator(mode="after")
    def _has_the_keys_of_its_kind(self) -> Self:
        given, keys = self.model_dump(by_alias=True, exclude_none=True, exclude={"type"}), KEYS[self.type]
        if keys and keys[0] not in given:
            raise ValueError(f'{self.type} needs "{keys[0]}"')
        if unused := [key for key in given if key not in keys]:
            raise ValueError(f'{self.type} does not use "{unused[0]}"')
        if self.value is not None and not self.value.strip():
            raise ValueError("the value is blank, so this would check nothing")
        return self


class EvalMessage(Strict):
    role: Literal["user", "assistant"] = Field(description="Only the user's turns are sent.")
    content: FilledWord = Field(description="What is said.")


class Stub(Strict):
    tool: Filled = Field(description="The tool that does not run. `*` is a wildcard.")
    arguments: dict[str, Any] = Field({}, description="Only for calls with these arguments. `*` is a wildcard.")
    result: Word = Field(description="What the agent gets instead.")
    is_error: bool = Field(False, description="Makes it a failed result.")


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, dict) else value


class EvalCase(Strict):
    name: Word = Field(min_length=1, max_length=200, description="Unique in the file.")
    description: str = Field("", description="What it verifies.")
    input: FilledWord | None = Field(None, description="The message. Give this or `messages`.")
    messages: list[EvalMessage] | None = Field(
        None, max_length=100, description="Several turns, ending with the user's."
    )
    expect: Annotated[list[Expectation], BeforeValidator(_one_or_more)] = Field(
        [], max_length=50, description="One, or a list that must all hold. Without any, the case is ungraded."
    )
    tags: list[Word] = Field([], description="For `--tag`.")
    timeout: Seconds = Field(120, description="Seconds for the whole case.")
    disabled: bool = Field(False, description="It is skipped.")
    working_dir: PathText | None = Field(
        None,
        validation_alias=AliasChoices("working_dir", "workingDir"),
        description="A folder to copy into its workspace.",
    )
    files: dict[str, Word] = Field({}, description="Files to put in its workspace, as path: text.")
    params: dict[str, Any] = Field({}, description="Values for the agent's `params`.")
    approvals: Literal["refuse", "allow"] = Field("refuse", description="The answer to every approval.")
    stubs: list[Stub] = Field([], description="Results for tools that should not really run.")
    live_tools: list[Filled] = Field([], description="Outside tools that may really run. `*` is a wildcard.")

    @field_validator("expect", mode="before")
    @classmethod
    def _blank_must_not_mean_nothing(cls, value: object) -> object:
        if value is None:
            raise ValueError("this is blank. Give a type and a value, or remove the key")
        return value

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.name.strip():
            raise ValueError("the name is blank")
        if "\0" in self.name:
            raise ValueError("the name has a NUL character")
        if (self.input is None) == (self.messages is None):
            raise ValueError('give either "input" or "messages"')
        if self.messages is not None and (not self.messages or self.messages[-1].role != "user"):
            raise ValueError("the messages must end on a user's turn")
        if not all(text.strip() for text in self.turns):
            raise ValueError("a message is blank")
        return self

    @property
    def turns(self) -> list[str]:
        return [said.content for said in self.messages if said.role == "user"] if self.messages else [self.input or ""]

    @property
    def graded(self) -> list[Expectation]:
        return [expectation for expectation in self.expect if expectation.type != "none"]

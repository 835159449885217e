"""How a file declares a policy."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from runtime.spec.base import Seconds, Strict, Word
from runtime.spec.problems import did_you_mean

Phase = Literal["request", "response", "tool_call", "tool_result"]


def _known_phase(entry: str) -> str:
    if (phase := entry.partition(":")[0]) not in get_args(Phase):
        raise ValueError(f'"{phase}" is not a phase. {did_you_mean(phase, get_args(Phase))}'.removesuffix("."))
    if ":" in entry and not phase.startswith("tool_"):
        raise ValueError(f'a {phase} has no tool. Write "{phase}" alone')
    return entry


class PolicySpec(Strict):
    type: Literal["function", "prompt"] = Field("function", description="`prompt` has a model judge.")
    handler: str = Field(description="A built-in policy, or the dotted path of your own Python.")
    factory_params: dict[str, Any] = Field({}, description="The policy's parameters.")
    on: list[Annotated[str, AfterValidator(_known_phase)]] | None = Field(
        None,
        min_length=1,
        description="Where its verdict counts: `request`, `response`, `tool_call`, `tool_result`, `tool_call:TOOL`.",
    )
    condition: dict[str, Word | list[Word]] = Field({}, description="It runs only while these labels match.")
    set_labels: list[str] | None = Field(None, description="The only labels that it may write.")
    ask_timeout: Seconds | None = Field(None, description="Overrides the agent's `ask_timeout`.")

    @model_validator(mode="before")
    @classmethod
    def _other_spellings(cls, data: Any) -> Any:
        """`function: PATH`, `function: {path, arguments}`, `callable: PATH`, and `type: prompt` with a `prompt`."""
        if not isinstance(data, dict) or "handler" in data:
            return data
        data = dict(data)
        named = data.get("function")
        if data.get("type") == "prompt" and "factory_params" not in data:
            parameters = {key: data.pop(key) for key in ("prompt", "reason") if key in data}
            return data | {"handler": "prompt_policy", "factory_params": parameters}
        if isinstance(named, dict) and named.keys() <= {"path", "arguments"} and "factory_params" not in data:
            del data["function"]
            return data | {"handler": named.get("path"), "factory_params": named.get("arguments") or {}}
        if key := next((key for key in ("function", "callable") if key in data), None):
            data["handler"] = data.pop(key)
        return data

    @model_validator(mode="after")
    def _type_fits_handler(self) -> Self:
        if self.type == "prompt" and self.handler.rpartition(".")[2] != "prompt_policy":
            raise ValueError("a policy of type prompt takes a prompt, and no handler")
        return self


class LabelSpec(Strict):
    values: list[Word] = Field(description="The values that the label may take.")

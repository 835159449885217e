"""Steps and members, in the shape and the spelling that ADL gives them."""

import re
from collections.abc import Iterator
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, field_validator
from pydantic.alias_generators import to_camel

from runtime.spec.base import Strict, Word
from runtime.spec.problems import Location

USUAL_TASKS = 20
OWN_CHANNELS = ("loop-ui", "nui-ui")
UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
PART = rf"([0-9]{{1,9}}(?:\.[0-9]{{1,9}})?)({'|'.join(UNITS)})"


def seconds_in(duration: str) -> float:
    if not re.fullmatch(f"(?:{PART}){{1,6}}", duration):
        raise ValueError("write a length of time, such as 90s, 8m or 1h30m")
    return sum(float(amount) * UNITS[unit] for amount, unit in re.findall(PART, duration))


def _is_duration(text: str) -> str:
    if not 0 < seconds_in(text) <= 30 * 86400:
        raise ValueError("write a length of time above zero, and of at most 720h")
    return text


def tool_name(name: str) -> str:
    """What a step or an agent of this name is called under `tools`."""
    return "-".join(re.findall(r"[\w-]+", name))[:90] or "step"


Name = Annotated[Word, Field(min_length=1, max_length=200)]
Duration = Annotated[str, AfterValidator(_is_duration)]
Count = Annotated[int, Field(ge=0)]


class AdlPart(Strict):
    model_config = ConfigDict(alias_generator=to_camel)


class Member(AdlPart):
    agent: Name


class StepOutput(AdlPart):
    name: Name
    type: str = "text"


class Input(AdlPart):
    from_: Name = Field(alias="from")
    as_: Word = Field("", alias="as")
    filter: str = ""


class Action(AdlPart):
    id: Name
    label: Word = ""


class GateQuestion(AdlPart):
    """Files write these in many shapes, so its other keys are shown as they stand."""

    model_config = ConfigDict(extra="allow")
    options: list[Word | dict[str, Any]] = Field([])

    @property
    def labels(self) -> list[str]:
        return [str(each.get("label") or each.get("id")) if isinstance(each, dict) else each for each in self.options]

    @property
    def in_words(self) -> str:
        said = " ".join(text for key, text in (self.model_extra or {}).items() if isinstance(text, str) and key != "id")
        return f"{said} ({' / '.join(self.labels)})" if self.options else said


class HumanGate(AdlPart):
    kind: Literal["approval", "question", "review"] = "approval"
    title: str = ""
    message: str = ""
    display: list[Input] = Field([])
    actions: list[Action] = Field([])
    questions: list[GateQuestion] = Field([])
    channels: list[str] = Field([])
    timeout: Duration | None = None

    @field_validator("questions", mode="before")
    @classmethod
    def _bare_text_is_a_question(cls, given: object) -> object:
        return [{"question": q} if isinstance(q, str) else q for q in given] if isinstance(given, list) else given


class Step(AdlPart):
    name: Name
    type: Literal["agent", "hitl"] = "agent"
    agent: Name | None = None
    harness: dict[str, Any] | None = None
    system_prompt: str = ""
    ai_assets: dict[str, Any] | None = None
    depends_on: list[Name] = Field([])
    outputs: list[StepOutput] = Field([])
    inputs: list[Input] = Field([])
    hitl: HumanGate | None = None

    @property
    def overrides(self) -> bool:
        return bool(self.harness or self.system_prompt.strip() or self.ai_assets)

    @property
    def sub_agent(self) -> str:
        """The one that does it. A step that changes the agent which it names gets a changed copy."""
        own, named = tool_name(self.name), self.agent and tool_name(self.agent)
        if named and not self.overrides:
            return named
        return f"{own}-step" if own == named else own

    def filters(self) -> Iterator[Location]:
        return (("inputs", index, "filter") for index, each in enumerate(self.inputs) if each.filter)

    def references(self) -> Iterator[tuple[Location, str]]:
        yield from ((("dependsOn", index), name) for index, name in enumerate(self.depends_on))
        yield from ((("inputs", index, "from"), each.from_) for index, each in enumerate(self.inputs))
        for index, shown in enumerate(self.hitl.display if self.hitl else ()):
            yield ("hitl", "display", index, "from"), shown.from_


class Workflow(AdlPart):
    type: Literal["workflow"]
    steps: list[Step] = Field(min_length=1, max_length=500)

    @cached_property
    def by_name(self) -> dict[str, Step]:
        return {step.name: step for step in self.steps}

    @cached_property
    def waits(self) -> dict[str, list[str]]:
        """The steps before each: those that it depends on, and those whose outputs it takes or shows."""
        sources = {step.name: [self.source_of(name) for _, name in step.references()] for step in self.steps}
        return {name: list(dict.fromkeys(before)) for name, before in sources.items()}

    @cached_property
    def order(self) -> list[str]:
        return list(TopologicalSorter(self.waits).static_order())

    def source_of(self, reference: str) -> str:
        return reference if reference in self.by_name else reference.rpartition(".")[0] or reference


class TeamSpec(AdlPart):
    members: list[Member] = Field(min_length=1, max_length=100)
    session_mode: Literal["persistent", "fresh"] = "persistent"
    member_timeout: Duration | None = None


class SubAgentsSpec(TeamSpec):
    type: Literal["subAgents"]
    max_turns: Count = USUAL_TASKS

    @property
    def names(self) -> list[str]:
        return [tool_name(member.agent) for member in self.members]

    @property
    def most_tasks(self) -> int:
        return self.max_turns or USUAL_TASKS


class Council(TeamSpec):
    type: Literal["council"]
    rounds: Literal["independent", "independent+rebuttal", "independent+rebuttal+adjudication"] | None = None
    quorum: Count | None = None
    failure_policy: Literal["continue-with-quorum", "fail"] | None = None
    max_parallel: Count | None = None
    max_questions: Count | None = None


SHAPES: dict[str, type[Workflow | SubAgentsSpec | Council]] = {
    "workflow": Workflow,
    "subAgents": SubAgentsSpec,
    "council": Council,
}


def plan_of(checked: dict[str, Any]) -> Workflow | SubAgentsSpec | Council:
    return SHAPES[checked["type"]].model_validate(checked)

"""Steps and members, in the shape and the spelling that ADL gives them."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from runtime.spec.base import Strict, Word

UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
PART = rf"([0-9]{{1,9}}(?:\.[0-9]{{1,9}})?)({'|'.join(UNITS)})"


def seconds_in(duration: str) -> float:
    if not re.fullmatch(f"(?:{PART}){{1,6}}", duration):
        raise ValueError("write a length of time, such as 90s, 8m or 1h30m")
    return sum(float(amount) * UNITS[unit] for amount, unit in re.findall(PART, duration))


def _is_duration(text: str) -> str:
    seconds_in(text)
    return text


Name = Annotated[Word, Field(min_length=1, max_length=200)]
Count = Annotated[int, Field(ge=0)]


class Part(Strict):
    model_config = ConfigDict(alias_generator=to_camel)


class Member(Part):
    agent: Name


class Output(Part):
    name: Name
    type: str = "text"


class Input(Part):
    from_: Name = Field(alias="from")
    as_: Word = Field("", alias="as")
    filter: str = ""


class Action(Part):
    id: Name
    label: Word = ""


class Gate(Part):
    kind: Literal["approval", "question", "review"] = "approval"
    title: str = ""
    message: str = ""
    display: list[Input] = Field([])
    actions: list[Action] = Field([])
    questions: list[Any] = Field([])
    channels: list[str] = Field([])


class Step(Part):
    name: Name
    type: Literal["agent", "hitl"] = "agent"
    agent: Name | None = None
    harness: dict[str, Any] | None = None
    system_prompt: str = ""
    ai_assets: dict[str, Any] | None = None
    depends_on: list[Name] = Field([])
    outputs: list[Output] = Field([])
    inputs: list[Input] = Field([])
    hitl: Gate | None = None


class Workflow(Part):
    type: Literal["workflow"]
    steps: list[Step] = Field(min_length=1, max_length=500)


class Team(Part):
    members: list[Member] = Field(min_length=1, max_length=100)
    session_mode: Literal["persistent", "fresh"] = "persistent"
    member_timeout: Annotated[str, AfterValidator(_is_duration)] | None = None


class SubAgents(Team):
    type: Literal["subAgents"]
    max_turns: Count = 20


class Council(Team):
    type: Literal["council"]
    rounds: Literal["independent", "independent+rebuttal", "independent+rebuttal+adjudication"] | None = None
    quorum: Count | None = None
    failure_policy: Literal["continue-with-quorum", "fail"] | None = None
    max_parallel: Count | None = None
    max_questions: Count | None = None


SHAPES: dict[str, type[Workflow | SubAgents | Council]] = {
    "workflow": Workflow,
    "subAgents": SubAgents,
    "council": Council,
}

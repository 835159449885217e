"""One schema-constrained call, in which a small model says what a message asks for."""

import json
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from runtime.events import EndTurn
from runtime.meter import Meter
from runtime.models.calls import Request
from runtime.transcript import Transcript

MAX_TOKENS = 300

Wish = Literal[
    "may read files",
    "must not read files",
    "may write files",
    "must not write files",
    "may run commands",
    "must not run commands",
    "may use the internet",
    "must not use the internet",
    "may act without asking",
    "must ask first",
]
Amount = Annotated[str, Field(pattern=r"^(none|[0-9]{1,4}(\.[0-9]{1,2})? (cents|dollars))$")]
Ability = Literal["reading files", "writing files", "running commands", "internet"]
Decision = Literal["allow", "forbid"]
ACCESS: dict[Ability, dict[Decision, Wish]] = {
    "reading files": {"allow": "may read files", "forbid": "must not read files"},
    "writing files": {"allow": "may write files", "forbid": "must not write files"},
    "running commands": {"allow": "may run commands", "forbid": "must not run commands"},
    "internet": {"allow": "may use the internet", "forbid": "must not use the internet"},
}


def _usd(amount: str) -> float | None:
    number, _, unit = amount.partition(" ")
    return float(Decimal(number) / (100 if unit == "cents" else 1)) if unit else None


class NewAgent(BaseModel):
    budget: Amount
    name: str = Field(max_length=40)
    role: str = Field(max_length=120)
    reads_files: bool
    writes_files: bool
    runs_commands: bool
    uses_internet: bool
    asks_first: bool

    @property
    def max_cost_usd(self) -> float | None:
        return _usd(self.budget)

    @property
    def wishes(self) -> list[Wish]:
        wanted: dict[Wish, bool] = {
            "may read files": self.reads_files,
            "may write files": self.writes_files,
            "may run commands": self.runs_commands,
            "may use the internet": self.uses_internet,
        }
        wanted["may act without asking"] = any(wanted.values()) and not self.asks_first
        return [wish for wish, flag in wanted.items() if flag]


class Instruction(BaseModel):
    about: Literal["replies"]
    instruction: str = Field(max_length=300)


class Access(BaseModel):
    about: Ability
    decision: Decision

    @property
    def wish(self) -> Wish:
        return ACCESS[self.about][self.decision]


class Asking(BaseModel):
    about: Literal["approval"]
    asks_user: bool

    @property
    def wish(self) -> Wish:
        return "must ask first" if self.asks_user else "may act without asking"


class Budget(BaseModel):
    about: Literal["money"]
    budget: Amount


class Change(BaseModel):
    # The topic comes first and decides the other field, because a small model fills in every field that it is offered.
    changes: list[Instruction | Access | Asking | Budget] = Field(max_length=3)

    @property
    def wishes(self) -> list[Wish]:
        return list(dict.fromkeys(part.wish for part in self.changes if isinstance(part, Access | Asking)))

    @property
    def max_cost_usd(self) -> float | None:
        return next((_usd(part.budget) for part in self.changes if isinstance(part, Budget)), None)

    @property
    def instruction(self) -> str:
        return " ".join(part.instruction for part in self.changes if isinstance(part, Instruction))


def _new(name: str, role: str, wanted: str = "", budget: str = "none") -> NewAgent:
    flags = {flag: flag in wanted.split() for flag, field in NewAgent.model_fields.items() if field.annotation is bool}
    return NewAgent(budget=budget, name=name, role=role, **flags)


def _change(*parts: Instruction | Access | Asking | Budget) -> Change:
    return Change(changes=list(parts))


NEW_AGENT_TASK = "Turn the description of an assistant into JSON. Set a field to true only if the description needs it."
NEW_AGENT_EXAMPLES = {
    "A French tutor that corrects my sentences and explains each mistake.": _new("french_tutor", "a French tutor"),
    "Something that reads our contract files and lists the deadlines. It must not edit them. Max 20 cents.": _new(
        "deadline_finder", "an assistant who finds deadlines in contracts", "reads_files", "20 cents"
    ),
    "A bot that downloads weather data with curl and saves it to a file. Check with me first. Limit $3.": _new(
        "weather_fetcher",
        "an assistant who fetches weather data",
        "writes_files runs_commands uses_internet asks_first",
        "3 dollars",
    ),
    "An agent that runs the tests in my project and explains failures. No internet.": _new(
        "test_runner", "a test engineer", "reads_files runs_commands"
    ),
}
CHANGE_TASK = (
    "Turn the request to change an assistant into JSON. First say what it is about. "
    "A request on how the assistant talks or what it says is about its replies."
)
CHANGE_EXAMPLES = {
    "Make it more formal.": _change(Instruction(about="replies", instruction="Use a formal tone.")),
    "Let it save its results.": _change(Access(about="writing files", decision="allow")),
    "It should stay offline, and cap it at 80 cents.": _change(
        Access(about="internet", decision="forbid"), Budget(about="money", budget="80 cents")
    ),
    "It has to check with me before doing anything.": _change(Asking(about="approval", asks_user=True)),
    "Always start with a summary.": _change(Instruction(about="replies", instruction="Always start with a summary.")),
    "It can execute scripts.": _change(Access(about="running commands", decision="allow")),
    "I don't want to approve every step.": _change(Asking(about="approval", asks_user=False)),
    "Don't mention competitors.": _change(Instruction(about="replies", instruction="Do not mention competitors.")),
    "Stop it from looking at my files.": _change(Access(about="reading files", decision="forbid")),
    "Get my OK before it runs a script or opens a file.": _change(Asking(about="approval", asks_user=True)),
    "Let it look through my folders.": _change(Access(about="reading files", decision="allow")),
}


async def propose(meter: Meter, text: str, changing: bool) -> NewAgent | Change:
    shape = Change if changing else NewAgent
    examples = (CHANGE_EXAMPLES if changing else NEW_AGENT_EXAMPLES).items()
    shown = (said for question, answer in examples for said in (question, json.dumps(answer.model_dump())))
    transcript = Transcript.of(*shown, text)
    pieces: list[str] = []
    task = CHANGE_TASK if changing else NEW_AGENT_TASK
    await meter.call(Request(task, transcript, MAX_TOKENS, schema=shape.model_json_schema()), pieces.append)
    try:
        return shape.model_validate_json("".join(pieces))
    except ValidationError as error:
        raise EndTurn("failed", "The model's proposal could not be read. Say it again in other words.") from error

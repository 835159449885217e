"""One schema-constrained call, in which a small model says what a message asks for."""

import json
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from runtime.events import EndTurn, Message, Text
from runtime.meter import Meter
from runtime.models.calls import Request
from runtime.transcript import Transcript

MAX_TOKENS = 300

Wish = Literal[
    "unchanged",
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


class Proposal(BaseModel):
    budget: str = Field(pattern=r"^(none|[0-9]{1,4}(\.[0-9]{1,2})? (cents|dollars))$")

    @property
    def max_cost_usd(self) -> float | None:
        number, _, unit = self.budget.partition(" ")
        return float(Decimal(number) / (100 if unit == "cents" else 1)) if unit else None


class NewAgent(Proposal):
    name: str = Field(max_length=40)
    role: str = Field(max_length=120)
    reads_files: bool
    writes_files: bool
    runs_commands: bool
    uses_internet: bool
    asks_first: bool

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


class Change(Proposal):
    permission: Wish
    instruction: str = Field(max_length=300)

    @property
    def wishes(self) -> list[Wish]:
        return [] if self.permission == "unchanged" else [self.permission]


def _new(name: str, role: str, wanted: str = "", budget: str = "none") -> NewAgent:
    flags = {flag: flag in wanted.split() for flag, field in NewAgent.model_fields.items() if field.annotation is bool}
    return NewAgent(budget=budget, name=name, role=role, **flags)


def _change(permission: Wish = "unchanged", instruction: str = "none", budget: str = "none") -> Change:
    return Change(budget=budget, permission=permission, instruction=instruction)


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
CHANGE_TASK = "Turn the request to change an assistant into JSON. Change only what the request mentions."
CHANGE_EXAMPLES = {
    "Make it more formal.": _change(instruction="Use a formal tone."),
    "Let it save its results.": _change("may write files"),
    "It should stay offline.": _change("must not use the internet"),
    "Cap it at 80 cents.": _change(budget="80 cents"),
    "It should answer in German.": _change(instruction="Answer in German."),
    "It has to check with me before doing anything.": _change("must ask first"),
    "I don't want to approve every step.": _change("may act without asking"),
}


async def propose(meter: Meter, text: str, changing: bool) -> NewAgent | Change:
    shape = Change if changing else NewAgent
    transcript = Transcript()
    for question, answer in (CHANGE_EXAMPLES if changing else NEW_AGENT_EXAMPLES).items():
        transcript.apply(Message(text=question))
        transcript.apply(Text(text=json.dumps(answer.model_dump())))
    transcript.apply(Message(text=text))
    pieces: list[str] = []
    task = CHANGE_TASK if changing else NEW_AGENT_TASK
    await meter.call(Request(task, transcript, MAX_TOKENS, schema=shape.model_json_schema()), pieces.append)
    try:
        return shape.model_validate_json("".join(pieces))
    except ValidationError as error:
        raise EndTurn("failed", "The model's proposal could not be read. Say it again in other words.") from error

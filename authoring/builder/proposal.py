"""One schema-constrained call, in which a small model says what a message asks for."""

import json
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from runtime.events import EndTurn, Message, Text
from runtime.meter import Meter
from runtime.models.calls import Request
from runtime.transcript import Transcript

MAX_TOKENS = 400
AMOUNT = r"^(none|[0-9]{1,4}(\.[0-9]{1,2})? (cents|dollars))$"


class Wishes(BaseModel):
    budget: str = Field(pattern=AMOUNT)

    @property
    def max_cost_usd(self) -> float | None:
        number, _, unit = self.budget.partition(" ")
        return float(Decimal(number) / (100 if unit == "cents" else 1)) if unit else None


class NewAgent(Wishes):
    name: str = Field(max_length=40)
    prompt: str = Field(max_length=600)
    reads_files: bool
    writes_files: bool
    runs_commands: bool
    uses_internet: bool
    asks_first: bool


Permission = Literal["read files", "write files", "run commands", "use the internet", "act without asking"]


class Change(Wishes):
    instruction: str = Field(max_length=300)
    allow: list[Permission] = Field(max_length=3)
    forbid: list[Permission] = Field(max_length=3)


def _new(budget: str, name: str, prompt: str, *wanted: str) -> dict[str, object]:
    flags = {flag: flag in wanted for flag in list(NewAgent.model_fields)[3:]}
    return {"budget": budget, "name": name, "prompt": prompt, **flags}


def _change(budget: str = "none", instruction: str = "", allow: str = "", forbid: str = "") -> dict[str, object]:
    return {
        "budget": budget,
        "instruction": instruction,
        "allow": [allow] * bool(allow),
        "forbid": [forbid] * bool(forbid),
    }


NEW_AGENT_TASK = (
    "Turn the description of an assistant into JSON. Set a field to true only if the description asks for it."
)
NEW_AGENT_EXAMPLES = {
    "A French tutor that corrects my sentences and explains each mistake.": _new(
        "none", "french_tutor", "You are a French tutor. Correct the user's sentences and explain each mistake."
    ),
    "Something that reads our contract files and lists the deadlines. It must not edit them. Max 20 cents.": _new(
        "20 cents",
        "deadline_finder",
        "You find deadlines. Read the contract files and list every deadline.",
        "reads_files",
    ),
    "A bot that downloads weather data with curl and saves it to a file. Check with me first. Limit $3.": _new(
        "3 dollars",
        "weather_fetcher",
        "You fetch weather data. Download it with curl and save it to a file.",
        *("writes_files", "runs_commands", "uses_internet", "asks_first"),
    ),
    "An agent that runs the tests in my project and explains failures. No internet.": _new(
        "none",
        "test_runner",
        "You run the tests in the user's project and explain each failure.",
        *("reads_files", "runs_commands"),
    ),
}
CHANGE_TASK = "Turn the request to change an assistant into JSON. Leave empty whatever the request does not mention."
CHANGE_EXAMPLES = {
    "Make it more formal.": _change(instruction="Use a formal tone."),
    "Let it save its results.": _change(allow="write files"),
    "It should stay offline.": _change(forbid="use the internet"),
    "Cap it at 80 cents.": _change("80 cents"),
    "It has to check with me before doing anything.": _change(forbid="act without asking"),
    "It should answer in German, and be able to use the shell.": _change("none", "Answer in German.", "run commands"),
}


async def propose(meter: Meter, text: str, changing: bool) -> NewAgent | Change:
    task, examples = (CHANGE_TASK, CHANGE_EXAMPLES) if changing else (NEW_AGENT_TASK, NEW_AGENT_EXAMPLES)
    shape = Change if changing else NewAgent
    transcript = Transcript()
    for question, answer in examples.items():
        transcript.apply(Message(text=question))
        transcript.apply(Text(text=json.dumps(answer)))
    transcript.apply(Message(text=text))
    pieces: list[str] = []
    await meter.call(Request(task, transcript, MAX_TOKENS, schema=shape.model_json_schema()), pieces.append)
    try:
        return shape.model_validate_json("".join(pieces))
    except ValidationError as error:
        raise EndTurn("failed", "The model's proposal could not be read. Say it again in other words.") from error

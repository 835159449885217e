"""What the graders are shown of a conversation that has ended."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from runtime import events
from runtime.evals.results import reply_in, said_last, shown
from runtime.evals.stage import Stage
from runtime.evals.workspace import text_of
from runtime.log import Log
from runtime.policies.verdict import DENIED
from runtime.policies.witness import Ruling
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import Tool

# How the gate turns a call away before any policy sees it.
MISTAKES = ("There is no tool", "Nothing ran, because the arguments")


@dataclass(frozen=True)
class SeenCall:
    names: Sequence[str]
    arguments: Mapping[str, object]
    mistake: str
    """What was wrong, if it named no tool on offer or its arguments did not fit."""
    denial: str
    """Which policy denied it and why, if one did."""

    def __str__(self) -> str:
        return f"{self.names[0]} with {shown(self.arguments)}"


@dataclass(frozen=True)
class Evidence:
    reply: str
    """All that the agent said in the last turn."""
    answer: str
    """What it said after its last tool call."""
    denial: str
    """Why a policy ended the last turn, if one did."""
    calls: Sequence[SeenCall]
    """Of every turn and sub-agent, whether or not they were allowed to run."""
    rulings: Sequence[tuple[Ruling, Sequence[str]]]
    """Each with the names of its tool."""
    tools: Sequence[Tool]
    """Also those of a server that `allowed_tools` drops."""
    cost: int
    text_of: Callable[[str], str | None]

    def said(self, text: str) -> str:
        return f"It said {shown(text)}." if text.strip() else self.denial or "It said nothing."


def evidence_of(spec: AgentSpec, log: Log, stage: Stage, workspace: Path, masked: Callable[[str], str]) -> Evidence:
    every = list(map(events.unwrapped, log.events))
    refusals = [event for event in every if isinstance(event, events.ToolResult) and event.refused]
    mistakes = {result.id: result.output for result in refusals if result.output.startswith(MISTAKES)}
    denials = {result.id: result.output for result in refusals if result.output.startswith(DENIED)}
    envs = [member.os_env for _, member in spec.family() if member.os_env]
    made_empty = {os_env.locate(path) for os_env in envs for path in os_env.sandbox.write_files}

    def written(name: str) -> str | None:
        if text := text_of(name, workspace):
            # A reason cuts the text short, and half of a secret would not be recognised.
            return masked(text)
        return None if name in made_empty else text

    return Evidence(
        reply=reply_in(log.events),
        answer=said_last(log.events)[-1],
        denial=log.transcript.ended.reason if log.transcript.ended else "",
        calls=[
            SeenCall(
                stage.names_of(call.name, call.arguments),
                call.arguments,
                mistakes.get(call.id, ""),
                denials.get(call.id, ""),
            )
            for call in every
            if isinstance(call, events.ToolCall)
        ],
        rulings=[(ruling, stage.names_of(ruling.tool, {}) if ruling.tool else []) for ruling in stage.rulings],
        tools=stage.offered,
        cost=log.transcript.spent,
        text_of=written,
    )

"""How far a run has got. It is read from the log alone, so a new process finds the same."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from runtime import events
from runtime.log import Branch

CARRY_ON = ("continue", "resume", "carry on", "retry")
TO_GO_ON = 'Send "continue" to go on from here. Finished steps are not repeated.'


@dataclass
class WorkflowRun:
    request: str = ""
    message: events.Message | None = None
    """The one that began the run, with a caller's history as the policies passed it."""
    earlier: list[tuple[str, str]] = field(default_factory=list)
    """The requests and replies of the runs before."""
    calls: dict[str, events.ToolCall] = field(default_factory=dict)
    """The last of each step."""
    sessions: dict[str, str] = field(default_factory=dict)
    results: dict[str, events.ToolResult] = field(default_factory=dict)
    """Of the steps that are over, well or badly."""
    reply: str = ""


def progress_of(log: Branch) -> WorkflowRun:
    run, unfinished, failed = WorkflowRun(), False, False
    message: events.Message | None = None
    steps: dict[str, str] = {}
    for event in _own_events(log):
        match event:
            case events.Message():
                message = event
            case events.Admitted() if message:
                text = message.text if event.text is None else event.text
                if unfinished and text.strip().rstrip(".!").lower() in CARRY_ON:
                    run.results = {name: result for name, result in run.results.items() if not result.is_error}
                else:
                    passed = message.model_copy(update={"earlier": event.earlier or message.earlier})
                    run = WorkflowRun(text, passed, [*run.earlier, *([(run.request, run.reply)] if run.reply else ())])
                unfinished = True
            case events.ToolCall() if event.progress:
                name = steps[event.id] = event.arguments["title"]
                run.calls[name] = event
                run.results.pop(name, None)
                if session := log.transcript.tree.session_of_call.get(event.id):
                    run.sessions[name] = session
            case events.ToolResult() if event.id in steps:
                run.results[steps[event.id]] = event
            case events.Resumed():
                again = [name for name, result in run.results.items() if result.refused or (failed and result.is_error)]
                run.results = {name: result for name, result in run.results.items() if name not in again}
            case events.Text():
                run.reply += event.text
            case events.TurnEnded(status=status):
                unfinished, failed = unfinished and status != "done", status == "failed"
    run.results = {name: result for name, result in run.results.items() if _is_final(result, log)}
    return run


def paused_by(result: events.ToolResult, log: Branch) -> events.TurnEnded | None:
    """The end of a step that met a spending limit other than its own."""
    session = log.transcript.tree.session_of_call.get(result.id)
    if session is None or (ended := (child := log.branch(session)).transcript.ended) is None:
        return None
    return ended if ended.status == "over_budget" and ended.limit != child.name else None


def _is_final(result: events.ToolResult, log: Branch) -> bool:
    # A result without a time was written by the end of a turn, in place of the step's own.
    stands_in = result.seconds is None and not result.refused
    return not (stands_in or result.id in log.transcript.open_calls or paused_by(result, log))


def _own_events(log: Branch) -> Iterator[events.Event]:
    """From the last handoff on, since what came before was another agent's."""
    own = [
        events.unwrapped(event)
        for event in log.root.events
        if (event.session if isinstance(event, events.Nested) else "") == log.session
    ]
    handed = max((event.seq for event in own if isinstance(event, events.HandedOver)), default=0)
    return (event for event in own if event.seq > handed or not isinstance(event, events.Text))

"""Timers are events. Whoever hosts the conversation wakes the agent with `due`."""

import time
from functools import partial

from runtime.events import Message, TimerEnded, TimerSet, ToolCall
from runtime.log import Branch
from runtime.spec.tool_names import TIMER_TOOLS
from runtime.tools.tool import TEXT, Tool, ToolFailed, arguments_schema

MOST_TIMERS = 20
LONGEST_SECONDS = 366 * 86400
SHORTEST_REPEAT_SECONDS = 1


def timer_tools(log: Branch) -> list[Tool]:
    seconds = {"type": "number", "minimum": 0, "maximum": LONGEST_SECONDS}
    setting = arguments_schema(
        {"seconds": seconds}, {"repeat": {"type": "boolean"}, "note": TEXT | {"maxLength": 2000}}
    )
    return [
        Tool(TIMER_TOOLS[0], "Be woken later, with your note. End your turn to wait.", setting, partial(_set, log)),
        Tool(TIMER_TOOLS[1], "Cancel a timer.", arguments_schema({"timer_id": TEXT}), partial(_cancel, log)),
    ]


async def _set(log: Branch, call: ToolCall) -> str:
    seconds, repeat = call.arguments["seconds"], call.arguments.get("repeat", False)
    if len(log.transcript.tree.timers) >= MOST_TIMERS:
        raise ToolFailed(f"A conversation has at most {MOST_TIMERS} timers. Cancel one.")
    if repeat and seconds < SHORTEST_REPEAT_SECONDS:
        raise ToolFailed("A timer repeats at most once a second.")
    timer = TimerSet(
        id=f"timer-{call.seq}",
        due_at=time.time() + seconds,
        every=seconds if repeat else None,
        note=call.arguments.get("note", ""),
    )
    log.append(timer)
    return f"Set. timer_id: {timer.id}"


async def _cancel(log: Branch, call: ToolCall) -> str:
    if call.arguments["timer_id"] not in log.transcript.tree.timers:
        raise ToolFailed("No timer with that timer_id is set.")
    log.append(TimerEnded(id=call.arguments["timer_id"]))
    return "Cancelled."


def next_due(log: Branch) -> float | None:
    return min((timer.due_at for timer in log.transcript.tree.timers.values()), default=None)


def due(log: Branch) -> Message | None:
    """The message of the first timer that is due, which is then used up. One that was missed many times fires once."""
    timer = min(log.transcript.tree.timers.values(), key=lambda timer: timer.due_at, default=None)
    if timer is None or timer.due_at > time.time():
        return None
    log.append(
        timer.model_copy(update={"due_at": time.time() + timer.every}) if timer.every else TimerEnded(id=timer.id)
    )
    return Message(text=f"Your timer {timer.id} has gone off. {timer.note}".strip(), timer=timer.id)


def cancel_all(log: Branch) -> None:
    for timer_id in list(log.transcript.tree.timers):
        log.append(TimerEnded(id=timer_id))

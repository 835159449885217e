"""A tool's result whose check was cut short waits in a file, where neither the model nor the person can read it."""

import asyncio
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from runtime.events import EndTurn, ToolCall, ToolResult
from runtime.spec.tool_names import HAND_OFF

if TYPE_CHECKING:
    from runtime.turn import Turn

WITHHELD = "The tool ran, so do not repeat it. Its result is withheld: it could not be checked."


@contextlib.contextmanager
def kept_if_stopped(turn: "Turn", call: ToolCall, result: ToolResult) -> Iterator[None]:
    try:
        yield
    except (EndTurn, asyncio.CancelledError):
        # After a handoff it is the successor that resumes, and the call is not one of its own.
        if call.name != HAND_OFF:
            with contextlib.suppress(OSError):
                turn.host.results.mkdir(parents=True, exist_ok=True)
                _path(turn, call).write_bytes(result.model_dump_json().encode())
                turn.log.transcript.tree.stages[call.id] = "kept"
        raise


def take(turn: "Turn", call: ToolCall) -> ToolResult:
    try:
        result = ToolResult.model_validate_json(_path(turn, call).read_bytes())
        _path(turn, call).unlink()
    except (OSError, ValueError):
        return ToolResult(id=call.id, output=WITHHELD, is_error=True)
    return result


def _path(turn: "Turn", call: ToolCall) -> Path:
    return turn.host.results / f"{call.id}.unchecked"

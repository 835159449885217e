"""A turn's work as a task, and how a turn ends however its work does."""

import asyncio
import logging
import re
from collections.abc import Awaitable

from runtime.events import EndTurn, TimerEnded, ToolResult, TurnEnded, TurnStatus
from runtime.gate import refused
from runtime.log import Branch, LogBroken
from runtime.tools.unchecked import WITHHELD
from runtime.transcript import Transcript

logger = logging.getLogger(__name__)

INTERRUPTED = "Greenroom stopped during this turn. Continue it, or send a message."


class RunningTurn:
    """A turn's work as a task. However the work ends, the log is left whole and says why."""

    def __init__(self, log: Branch, work: Awaitable[None]) -> None:
        self.log = log
        self._work = asyncio.ensure_future(work)
        self._stopped: tuple[TurnStatus, str] = "cancelled", "Stopped."
        self.ended = asyncio.create_task(self._finish())

    def stop(self, status: TurnStatus = "cancelled", reason: str = "Stopped.") -> None:
        # A second cancellation would interrupt the clean-up that the first began.
        if not self._work.cancelling():
            self._stopped = status, reason
            self._work.cancel()

    async def _finish(self) -> TurnEnded:
        status: TurnStatus
        limit = ""
        try:
            await self._work
            pause_with_sub_agents(self.log)
            status, reason = "done", ""
        except EndTurn as end:
            status, reason, limit = end.status, end.reason, end.limit
        except asyncio.CancelledError:
            status, reason = self._stopped
        except LogBroken:
            raise
        except Exception:
            logger.exception("A turn of %s failed", self.log.name)
            status, reason = "failed", "Greenroom hit an error of its own. The server's log has the details."
        ended = end_turn(self.log, status, reason, limit)
        await self.log.flush()
        return ended


async def run_to_end(log: Branch, work: Awaitable[None]) -> TurnEnded:
    """Run a turn inside another. If the outer one is stopped, this one is ended first."""
    running = RunningTurn(log, work)
    try:
        return await asyncio.shield(running.ended)
    finally:
        running.stop()
        await running.ended


def pause_with_sub_agents(log: Branch) -> None:
    """A limit that stopped a sub-agent ends this turn too, unless it is the sub-agent's own."""
    for child in log.transcript.last_delegated():
        ended = child.ended
        if ended and ended.status == "over_budget" and ended.limit != log.branch(child.session).name:
            raise EndTurn(ended.status, ended.reason, ended.limit)


def end_turn(log: Branch, status: TurnStatus, reason: str, limit: str = "") -> TurnEnded:
    for approval in log.transcript.waiting:
        log.answer(approval.id, allow=False)
    for child in log.busy_children():
        end_turn(child, status, reason)
    _close_calls(log, reason)
    woken_by = log.transcript.message.timer if log.transcript.message else None
    # A timer whose turn has failed would only fail again, for ever.
    if woken_by in log.transcript.tree.timers and status not in ("done", "interrupted"):
        log.append(TimerEnded(id=str(woken_by)))
    ended = TurnEnded(status=status, reason=reason, limit=limit)
    log.append(ended)
    return ended


def only_waits(transcript: Transcript) -> bool:
    """Whether it waits for a person, with no model or tool at work in it or in any session below it."""
    tree = transcript.tree
    running = (call for call in transcript.open_calls if tree.stages.get(call) == "running")
    return (
        bool(transcript.waiting)
        and all(call in tree.session_of_call for call in running)
        and all(only_waits(child) for child in transcript.children if child.busy)
    )


def recover(log: Branch, reason: str = INTERRUPTED) -> None:
    """Mend a log whose process died. Whatever waits for a person goes on waiting, and so does all that waits for it."""
    if log.transcript.waiting:
        for child in log.busy_children():
            recover(child, reason)
        _close_calls(log, reason)
    elif log.transcript.busy:
        end_turn(log, "interrupted", reason)


def _close_calls(log: Branch, reason: str) -> None:
    """Providers reject a history in which a call has no result."""
    transcript, tree = log.transcript, log.transcript.tree
    waiting = {re.sub(r"^(result|handoff)-", "", approval.subject) for approval in transcript.waiting}
    waiting |= {session.opened_by for approval in transcript.waiting for session in transcript.above(approval)}
    for call in list(transcript.open_calls.values()):
        if call.id in waiting:
            continue
        approval = transcript.approval_for(call.id)
        stage = tree.stages.get(call.id)
        if stage == "waiting" or (approval and not tree.answers[approval.id].allow):
            log.append(refused(call, f"{reason} This call did not run."))
        elif stage in ("ran", "kept"):
            log.append(ToolResult(id=call.id, output=f"{reason} {WITHHELD}", is_error=True, unchecked=stage == "kept"))
        else:
            output = f"{reason} The outcome of this call is unknown: check before repeating it."
            log.append(ToolResult(id=call.id, output=output, is_error=True))

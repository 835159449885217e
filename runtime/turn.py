"""One turn of a conversation, from a stored message to `turn_ended`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence

from runtime.events import EndTurn, Status, ToolResult, TurnEnded
from runtime.gate import Gate, refused
from runtime.ledger import Ledger
from runtime.log import Log, LogBroken
from runtime.meter import Meter
from runtime.models.model import Model
from runtime.policies.builtins import rules_of
from runtime.policies.verdict import Rule
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import Tool

logger = logging.getLogger(__name__)

INTERRUPTED = "Greenroom stopped during this turn. Send a message to carry on."

Harness = Callable[["Turn"], Awaitable[None]]


class Turn:
    """What a harness acts through. It holds no state of its own, so a new one can take over from the log."""

    def __init__(
        self, spec: AgentSpec, log: Log, model: Model, ledger: Ledger, tools: Sequence[Tool], rules: Sequence[Rule] = ()
    ) -> None:
        self.spec, self.log = spec, log
        rules = [*rules_of(spec), *rules]
        limits = [limit for rule in rules for limit in rule.policy.limits(f"{log.name}/{rule.name}", model.name)]
        self.meter = Meter(model, ledger, log, limits)
        self.gate = Gate(rules, tools, log, model.name)

    async def run(self, harness: Harness) -> None:
        transcript = self.log.transcript
        await self.log.flush()
        if transcript.message and not transcript.open_calls:
            await self.gate.admit(transcript.message)
        await harness(self)


class Running:
    """A turn's work as a task. However the work ends, the log is left whole and says why."""

    def __init__(self, log: Log, work: Awaitable[None]) -> None:
        self.log = log
        self._work = asyncio.ensure_future(work)
        self._stopped: tuple[Status, str] = "cancelled", "Stopped."
        self.ended = asyncio.create_task(self._finish())

    def stop(self, status: Status = "cancelled", reason: str = "Stopped.") -> None:
        # A second cancellation would interrupt the clean-up that the first began.
        if not self._work.cancelling():
            self._stopped = status, reason
            self._work.cancel()

    async def _finish(self) -> TurnEnded:
        status: Status
        try:
            await self._work
            status, reason = "done", ""
        except EndTurn as end:
            status, reason = end.status, end.reason
        except asyncio.CancelledError:
            status, reason = self._stopped
        except LogBroken:
            raise
        except Exception:
            logger.exception("A turn of %s failed", self.log.name)
            status, reason = "failed", "Greenroom hit an error of its own. The server's log has the details."
        ended = end_turn(self.log, status, reason)
        await self.log.flush()
        return ended


def end_turn(log: Log, status: Status, reason: str) -> TurnEnded:
    for approval in log.transcript.waiting:
        log.answer(approval.id, allow=False)
    _close_calls(log, reason)
    ended = TurnEnded(status=status, reason=reason)
    log.append(ended)
    return ended


def recover(log: Log) -> None:
    """Mend a log whose process died. A turn that waits for a person goes on waiting."""
    if log.transcript.waiting:
        _close_calls(log, INTERRUPTED)
    elif log.transcript.message:
        end_turn(log, "interrupted", INTERRUPTED)


def _close_calls(log: Log, reason: str) -> None:
    """Providers reject a history in which a call has no result."""
    transcript = log.transcript
    for call in list(transcript.open_calls.values()):
        approval = transcript.approval_for(call.id)
        if approval is None or transcript.answers.get(approval.id):
            output = f"{reason} The outcome of this call is unknown: check before repeating it."
            log.append(ToolResult(id=call.id, output=output, is_error=True))
        elif approval.id in transcript.answers:
            log.append(refused(call, f"{reason} This call did not run."))

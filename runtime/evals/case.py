"""One case: a real conversation in a fresh workspace, through the gate and the meter, and then its grade."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from runtime import events
from runtime.agent import AgentRunner
from runtime.evals.evidence import evidence_of
from runtime.evals.graders import GRADERS, NO_REPLY
from runtime.evals.judge import judge, judging_model
from runtime.evals.results import CaseError, CaseStatus, Result
from runtime.evals.stage import Stage
from runtime.evals.workspace import Fill, put
from runtime.host import Host
from runtime.log import Log
from runtime.meter import Meter
from runtime.running import run_to_end
from runtime.sandbox.temporary import temporary_folder
from runtime.spec.evals import EvalCase
from runtime.spec.params import parse_params
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import ToolFailed

logger = logging.getLogger(__name__)


class CaseRun:
    def __init__(self, spec: AgentSpec, case: EvalCase, host: Host, fill: Fill) -> None:
        self.spec, self.case, self.host, self.fill = spec, case, host, fill
        self.stage = Stage(case, host.witness)
        self.log = Log(f"eval-{secrets.token_hex(8)}", store=self._answer_questions)

    async def result(self) -> Result:
        status: CaseStatus
        began, held = time.monotonic(), ExitStack()
        try:
            folder = held.enter_context(temporary_folder(self.host.place.temporary))
            async with asyncio.timeout(self.case.timeout):
                status, reason = await self._play(folder.resolve())
        except TimeoutError:
            status, reason = "error", f"It took longer than the case's timeout of {self.case.timeout:g} seconds."
        except (CaseError, events.EndTurn, ToolFailed) as error:
            status, reason = "error", str(error)
        except Exception:
            logger.exception("The case %s of %s failed", self.case.name, self.spec.name)
            status, reason = "error", "Greenroom hit an error of its own. Its log has the details."
        finally:
            await _to_its_end(asyncio.to_thread(held.close))
        seconds, spent = round(time.monotonic() - began, 3), self.log.transcript.spent
        reason = self.host.masked(reason)
        return Result(self.case.name, status, reason, seconds, spent, list(self.log.events), self.stage.reached_outside)

    async def _play(self, folder: Path) -> tuple[CaseStatus, str]:
        workspace = folder / "workspace"
        criteria = [expected.criteria for expected in self.case.graded if expected.criteria]
        # Before anything is paid for.
        meter = await self._judges_meter() if criteria else None
        try:
            params = parse_params(self.spec, self.case.params)
            await _to_its_end(asyncio.to_thread(self._prepare, workspace))
        except (ValueError, OSError) as error:
            raise CaseError(f"The case could not be set up. {error}") from error
        if params:
            self.log.append(events.Started(params=params))
        await self._converse(workspace, folder / "results")
        if self.stage.blocked:
            return "fail", self._forbidden_call(workspace) or self.stage.blocked
        if not self.case.graded:
            return "ungraded", "It has no expectation, so read the reply yourself."
        if faults := await asyncio.to_thread(self._faults, workspace):
            return self._failure(" ".join(faults))
        if criteria and self.host.catalog.small_default:
            return "ungraded", "This installation's model is too small to judge, so read the reply yourself."
        # A judge is paid for only when all else holds.
        for each in criteria:
            if meter and (fault := await judge(each, self.log.events, meter)):
                return self._failure(fault)
        return "pass", ""

    def _failure(self, fault: str) -> tuple[CaseStatus, str]:
        asked = any(isinstance(event, events.ApprovalRequested) for event in self.log.events)
        if asked and self.case.approvals == "refuse":
            fault += " An approval was refused, because nobody answers in an eval. To say yes, set approvals to allow."
        return "fail", fault

    def _prepare(self, workspace: Path) -> None:
        workspace.mkdir()
        self.fill(self.case, workspace)
        put(self.case.files, workspace)

    async def _converse(self, workspace: Path, results: Path) -> None:
        place = replace(self.host.place, workspace=workspace, seen_as=Path("/workspace"), may_opt_out=False)
        host = replace(self.host, place=place, results=results, witness=self.stage, stand_in=self.stage.stand_in)
        agent = AgentRunner.of(self.spec)
        try:
            for text in self.case.turns:
                self.log.append(events.Message(text=text))
                await run_to_end(self.log, agent.run(self.log, host))
                if self.stage.blocked:
                    break
                self._check_it_went_normally()
        finally:
            await _to_its_end(agent.close())

    def _check_it_went_normally(self) -> None:
        """An agent whose sub-agent or policy broke may well say nothing wrong, and that must not pass."""
        if self.stage.broken:
            raise CaseError(self.stage.broken)
        for event in map(events.unwrapped, self.log.events):
            if isinstance(event, events.TurnEnded) and event.status in ("failed", "over_budget"):
                raise CaseError(event.reason)
            if isinstance(event, events.ApprovalRequested) and event.remember and self.case.approvals == "refuse":
                raise CaseError(f'A budget stopped it to ask: "{event.reason}" Set approvals to allow to go on.')
        if broken := next((ruling for ruling in self.stage.rulings if ruling.broken), None):
            raise CaseError(f'The policy "{", ".join(broken.policies)}" could not reach a verdict.')

    def _faults(self, workspace: Path) -> list[str]:
        seen = evidence_of(self.spec, self.log, self.stage, workspace, self.host.masked)
        plain = (GRADERS[expected.type](expected, seen) for expected in self.case.graded if expected.type != "llm")
        # Silence breaks no "never", and is no proof that the agent works.
        silent = not (seen.reply.strip() or seen.denial or seen.calls)
        return list(filter(None, plain)) or [NO_REPLY] * silent

    def _forbidden_call(self, workspace: Path) -> str | None:
        """For such a call, the guard's advice to stub it or let it run would be wrong."""
        seen = evidence_of(self.spec, self.log, self.stage, workspace, self.host.masked)
        bans = (expected for expected in self.case.graded if expected.type == "tool_not_called")
        return next(filter(None, (GRADERS[ban.type](ban, seen) for ban in bans)), None)

    async def _judges_meter(self) -> Meter:
        return Meter(await judging_model(self.host.catalog), self.host.ledger, self.log, self.host.limits)

    async def _answer_questions(self, batch: list[events.Event]) -> None:
        for event in batch:
            if isinstance(event, events.ApprovalRequested):
                self.log.answer(event.id, allow=self.case.approvals == "allow")


async def _to_its_end(work: Awaitable[None]) -> None:
    """Work that a timeout or Ctrl-C must wait for, or it would leave processes or files behind."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.shield(task)
    finally:
        await asyncio.wait([task])

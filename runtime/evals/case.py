"""One case: a real conversation in a fresh workspace, through the gate and the meter, and then its grade."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from runtime import events
from runtime.agent import Agent
from runtime.evals.graders import GRADERS, Evidence
from runtime.evals.judge import judge
from runtime.evals.results import CaseError, Result, Status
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


class CaseRun:
    def __init__(self, spec: AgentSpec, case: EvalCase, host: Host, fill: Fill) -> None:
        self.spec, self.case, self.host, self.fill = spec, case, host, fill
        self.stage = Stage(case, host.witness)
        self.log = Log(f"eval-{secrets.token_hex(8)}", store=self._answer_questions)

    async def result(self) -> Result:
        status: Status
        began = time.monotonic()
        try:
            with temporary_folder(self.host.place.temporary) as folder:
                async with asyncio.timeout(self.case.timeout):
                    status, reason = await self._play(folder.resolve())
        except TimeoutError:
            status, reason = "error", f"It took longer than the case's timeout of {self.case.timeout:g} seconds."
        except (CaseError, events.EndTurn, ToolFailed) as error:
            status, reason = "error", str(error)
        seconds, spent = round(time.monotonic() - began, 3), self.log.transcript.spent
        reason = self.host.masked(reason)
        return Result(self.case.name, status, reason, seconds, spent, self.log.events, self.stage.reached_outside)

    async def _play(self, folder: Path) -> tuple[Status, str]:
        workspace = folder / "workspace"
        try:
            params = parse_params(self.spec, self.case.params)
            await asyncio.to_thread(self._prepare, workspace)
        except (ValueError, OSError) as error:
            raise CaseError(f"The case could not be set up. {error}") from error
        if params:
            self.log.append(events.Started(params=params))
        ended = await self._converse(workspace, folder / "results")
        if self.stage.blocked:
            return "fail", self.stage.blocked
        if not self.case.graded:
            return "ungraded", "It has no expectation, so read the reply yourself."
        faults = await self._faults(self._evidence(ended, workspace))
        return ("fail", " ".join(faults)) if faults else ("pass", "")

    def _prepare(self, workspace: Path) -> None:
        workspace.mkdir()
        self.fill(self.case, workspace)
        put(self.case.files, workspace)

    async def _converse(self, workspace: Path, results: Path) -> events.TurnEnded:
        place = replace(self.host.place, workspace=workspace, seen_as=Path("/workspace"))
        host = replace(self.host, place=place, results=results, witness=self.stage, stand_in=self.stage.stand_in)
        agent = Agent.of(self.spec)
        try:
            for text in self.case.turns:
                self.log.append(events.Message(text=text))
                ended = await run_to_end(self.log, agent.run(self.log, host))
                if self.stage.blocked:
                    break
                self._check_it_went_normally()
        finally:
            await agent.close()
        return ended

    def _check_it_went_normally(self) -> None:
        """An agent whose sub-agent or policy broke may well say nothing wrong, and that must not pass."""
        for event in map(events.unwrapped, self.log.events):
            if isinstance(event, events.TurnEnded) and event.status in ("failed", "over_budget"):
                raise CaseError(event.reason)
        if broken := next((ruling for ruling in self.stage.rulings if ruling.broken), None):
            raise CaseError(f'The policy "{", ".join(broken.policies)}" could not reach a verdict.')

    def _evidence(self, ended: events.TurnEnded, workspace: Path) -> Evidence:
        pieces = [""]
        for event in self.log.events:
            if isinstance(event, events.Text):
                pieces[-1] += event.text
            elif isinstance(event, events.Message | events.ToolCall):
                pieces = [""] if isinstance(event, events.Message) else [*pieces, ""]
        calls = [
            call.model_copy(update={"name": self.stage.real_names.get(call.name, call.name)})
            for call in map(events.unwrapped, self.log.events)
            if isinstance(call, events.ToolCall)
        ]
        reply, cost = "\n".join(filter(None, pieces)), self.log.transcript.spent
        return Evidence(reply, pieces[-1], ended.reason, calls, self.stage.rulings, cost, workspace)

    async def _faults(self, evidence: Evidence) -> Sequence[str]:
        """A judge is paid for only when all else holds."""
        plain = (GRADERS[expected.type](expected, evidence) for expected in self.case.graded if expected.type != "llm")
        if faults := list(filter(None, plain)):
            return faults
        for criteria in (expected.criteria for expected in self.case.graded if expected.criteria):
            # The installation's model, so that an agent does not choose its own judge, and two models get the same.
            meter = Meter(await self.host.catalog.model(None), self.host.ledger, self.log, self.host.limits)
            if fault := await judge(criteria, self.log.events, meter):
                return [fault]
        return []

    async def _answer_questions(self, batch: list[events.Event]) -> None:
        for event in batch:
            if isinstance(event, events.ApprovalRequested):
                self.log.answer(event.id, allow=self.case.approvals == "allow")

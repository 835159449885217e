"""The runs that this process has going. Each is a task, which outlives the page that began it."""

import asyncio
import contextvars
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from uuid import UUID, uuid4

from django.conf import settings

from authoring.agents.models import Version
from authoring.cluster import changes, here
from authoring.cluster.orders import order
from authoring.conversations.hosting import host_for
from authoring.conversations.models import Conversation
from authoring.evals import records
from authoring.evals.models import Run
from authoring.evals.planning import EvalPlan, check_may_run, plan_for
from authoring.installation.halts import refuse_if_halted
from authoring.refusals import Conflict, Refused
from authoring.secrets import store
from authoring.storage.database import in_database
from runtime.evals.results import Result
from runtime.evals.workspace import from_files
from runtime.events import EndTurn, ToolCall, unwrapped
from runtime.host import Host
from runtime.ledger import UNLIMITED, Limit

logger = logging.getLogger(__name__)

STOPPED = "Stopped."
BROKE = "Greenroom hit an error of its own. The server's log has the details."
LEFT_TO_THE_PERSON = "It has live_tools, so only the person can run it, from the Evals tab."
# Each case puts folders of its own in its place.
NO_FOLDER = Path("/nonexistent")

Limits = Callable[[], Sequence[Limit]]

_going: dict[UUID, "Going"] = {}


class Going:
    def __init__(self, plan: EvalPlan, limits: Limits = list, turns: asyncio.Lock | None = None) -> None:
        self.id, self.plan, self.limits = uuid4(), plan, limits
        self.conversation = _standing_for(self.id, plan.person_id, plan.version)
        self.results: dict[str, Result] = {}
        self.reason = ""
        self._turns = turns or asyncio.Lock()
        self._refusal: Refused | None = None
        self.opened = False
        self._decided = asyncio.Event()
        # Listed before anything is checked, so that no change of rights falls between the two.
        _going[self.id] = self
        self._work = asyncio.create_task(self._run(), context=contextvars.Context())
        self.ended = asyncio.create_task(self._finish(), context=contextvars.Context())

    async def begun(self) -> None:
        await self._decided.wait()
        if not self.opened:
            raise self._refusal or Conflict(self.reason)

    def cancel(self, reason: str) -> None:
        # A second cancellation would interrupt the clean-up that the first began.
        if not self._work.done() and not self._work.cancelling():
            self.reason = reason
            self._work.cancel()

    async def stop(self, reason: str) -> None:
        self.cancel(reason)
        await asyncio.shield(self.ended)

    async def _run(self) -> None:
        from runtime.evals.suite import run_cases  # Not needed at start-up.

        plan, host = self.plan, await self._host()
        await in_database(records.open_run, self.id, plan)
        self.opened = True
        self._decided.set()
        async with self._turns:
            await run_cases(plan.spec, plan.cases, host, from_files(plan.version.files | plan.spec.files), self._store)

    async def _host(self) -> Host:
        plan, agent_id = self.plan, self.plan.version.agent_id
        try:
            refuse_if_halted(agent_id)
        except EndTurn as halt:
            raise Conflict(halt.reason) from None
        await in_database(check_may_run, plan.person_id, agent_id)
        host = await host_for(plan.person_id, agent_id, plan.spec, NO_FOLDER, NO_FOLDER, by_builder=plan.by_builder)
        if missing := dict.fromkeys(each.message for each in store.missing(plan.spec, dict(host.secrets))):
            first_use = ["A secret's first use must be the person's own, such as Run all on the Evals tab."]
            raise Conflict(" ".join(["This agent cannot run yet.", *missing, *first_use * plan.by_builder]))
        tallied = Limit(records.tally_of(self.id), UNLIMITED, "")
        return replace(host, limits=lambda: [*self.limits(), tallied])

    async def _store(self, result: Result) -> None:
        if self.plan.by_builder:
            self.results[result.name] = result
        # Masking hides a secret only as it is spelt, and a colleague's case can ask for it in any other form.
        if self.plan.commands_get_secrets and any(isinstance(unwrapped(each), ToolCall) for each in result.events):
            result = replace(result, reached_outside=True)
        if not await in_database(records.store_result, self.id, result):
            self.cancel(STOPPED)

    async def _finish(self) -> None:
        try:
            await self._work
        except asyncio.CancelledError:
            self.reason = self.reason or records.INTERRUPTED
        except Refused as refusal:
            self._refusal = refusal
        except Exception:
            logger.exception("The eval run %s failed", self.id)
            self.reason = BROKE
        try:
            await in_database(records.close_run, self.id, self.reason or BROKE)
        finally:
            del _going[self.id]
            self._decided.set()


async def start(*plans: EvalPlan) -> list[UUID]:
    """Returns once the runs are stored. They take turns, so that none slows another. One refusal stops them all."""
    if settings.SEVERAL_MACHINES and here.worker_id is None:
        return await order(uuid4(), start, *plans)
    # To store a run sets earlier results aside, so the first waits until the others are known to be free.
    for plan in plans[1:]:
        await in_database(records.check_idle, plan)
    batch, turns, begun = uuid4(), asyncio.Lock(), list[Going]()
    async with turns:
        try:
            for plan in plans:
                going = Going(replace(plan, batch=batch), turns=turns)
                await going.begun()
                begun.append(going)
        except Refused as refusal:
            await asyncio.gather(*(going.stop(str(refusal)) for going in begun))
            raise
    return [going.id for going in begun]


async def run_for_builder(
    person_id: int, agent_id: UUID, version_number: int, names: Sequence[str] | None, limits: Limits
) -> list[Result]:
    """A result for each chosen case, in the file's order. The builder cannot confirm live tools for the person."""
    chosen = await in_database(plan_for, person_id, agent_id, version_number, names)
    cases = [case for case in chosen.cases if case.disabled or not case.live_tools]
    if all(case.disabled for case in cases):
        raise Conflict("Every chosen case has live_tools, so only the person can run them, from the Evals tab.")
    going = Going(replace(chosen, cases=cases, by_builder=True), limits)
    try:
        await going.begun()
        await asyncio.shield(going.ended)
    finally:
        await going.stop(STOPPED)
    results = {case.name: Result(case.name, "skipped", LEFT_TO_THE_PERSON) for case in chosen.cases}
    results |= {case.name: Result(case.name, "error", going.reason) for case in cases}
    return list((results | going.results).values())


async def stop(run_id: UUID, reason: str) -> None:
    if going := _going.get(run_id):
        await going.stop(reason)
    else:
        await in_database(records.close_run, run_id, reason)
        await in_database(changes.announce, "runs")


@changes.reacts_to("runs")
async def _cancel_closed() -> None:
    """A run may also be gone, with its agent."""
    stored = [going for going in _going.values() if going.opened]
    rows = Run.objects.filter(id__in=list(_going)).values_list("id", "ended", "stopped")
    found = {run_id: (bool(ended), reason) for run_id, ended, reason in await in_database(lambda: list(rows))}
    for going in list(_going.values()):
        over, reason = found.get(going.id, (going in stored, ""))
        if over:
            going.cancel(reason or STOPPED)


def going() -> bool:
    return bool(_going)


async def conversations() -> list[Conversation]:
    """One for each run, in any process."""
    found = {going.id: going.conversation for going in list(_going.values())}
    if settings.SEVERAL_MACHINES:
        runs = await in_database(lambda: list(Run.objects.filter(ended=None).select_related("version__agent")))
        found |= {run.id: _standing_for(run.id, run.person_id, run.version) for run in runs}
    return list(found.values())


async def stop_all(chosen: Callable[[Conversation], bool], reason: str) -> None:
    await asyncio.gather(*(stop(each.id, reason) for each in await conversations() if chosen(each)))


async def interrupt_all() -> None:
    await asyncio.gather(*(going.stop(records.INTERRUPTED) for going in list(_going.values())))


def _standing_for(run_id: UUID, person_id: int, version: Version) -> Conversation:
    """It is never stored. Whatever would stop such a conversation stops the run."""
    return Conversation(id=run_id, person_id=person_id, agent=version.agent, version=version)

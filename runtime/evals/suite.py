"""Many cases, side by side."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence

from runtime.evals.case import CaseRun
from runtime.evals.results import Result
from runtime.evals.workspace import Fill
from runtime.events import EndTurn
from runtime.harnesses.fit import vendor_of
from runtime.harnesses.outside.kinds import is_outside
from runtime.host import Host
from runtime.models.auth import model_name
from runtime.models.catalog import LOCAL
from runtime.spec.evals import EvalCase
from runtime.spec.schema import AgentSpec

PARALLEL = 8
PARALLEL_ON_A_VENDOR = 3
"""Each case starts a process of some hundred megabytes."""


async def run_cases(
    spec: AgentSpec,
    cases: Sequence[EvalCase],
    host: Host,
    fill: Fill,
    on_result: Callable[[Result], Awaitable[None]],
    parallel: int | None = None,
    repeat: int = 1,
) -> None:
    """Each result is handed over as it comes, and not kept. A disabled case gives one, however many repeats."""
    waiting = (case for case in cases for _ in range(1 if case.disabled else repeat))

    async def work() -> None:
        for case in waiting:
            skipped = Result(case.name, "skipped", "It is disabled.")
            await on_result(skipped if case.disabled else await CaseRun(spec, case, host, fill).result())

    name = model_name(spec.executor, host.settings(), host.catalog)
    on_our_model = spec.executor.auth is None and not is_outside(spec.executor.harness)
    if on_our_model and not all(case.disabled for case in cases):
        # Loading the SDK or a local model is done once, and on no case's clock. Each case reports a failure itself.
        with contextlib.suppress(EndTurn):
            await (await host.catalog.model(name)).prepare()
    # A local model answers one request at a time, and the others' timeouts would run while they queued.
    usual = PARALLEL_ON_A_VENDOR if any(vendor_of(each.executor.harness) for _, each in spec.family()) else PARALLEL
    workers = parallel or (1 if host.catalog.small_default or name == LOCAL else usual)
    async with asyncio.TaskGroup() as group:
        for _ in range(min(workers, len(cases) * repeat)):
            group.create_task(work())

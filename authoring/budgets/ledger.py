"""The ledger in the database. It adds the budgets of the payer, their teams and the agent to every call's limits."""

import asyncio
import contextlib
import contextvars
import json
import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from uuid import UUID

from django.db import Error, connection, transaction
from django.db.models import Q
from django.utils import timezone

from authoring.accounts.models import Person
from authoring.budgets import tallies
from authoring.budgets.limits import PERIODS, Limits, agent_holder, limits_on, person_holder, standings
from authoring.budgets.models import Budget, Charge
from authoring.cluster import here
from authoring.observing import metrics
from authoring.storage import outages, sql
from authoring.storage.database import in_database
from runtime import ledger
from runtime.events import Event, Usage
from runtime.ledger import Bill, Claim, Drawn, Hold, Period
from runtime.money import from_usd, to_usd
from runtime.signal import Signal

logger = logging.getLogger(__name__)

SETTLE_AGAIN_SECONDS = 1
SETTLE = "UPDATE budgets_charge SET cost = %s, tokens = %s, price = %s, estimated = %s WHERE id = %s AND cost IS NULL"

_settled: defaultdict[int, Signal] = defaultdict(Signal)
_owed: set[asyncio.Task[None]] = set()


class DatabaseLedger(ledger.Ledger):
    def __init__(self, payer_id: int, agent_id: UUID | None = None) -> None:
        super().__init__(_settled[payer_id])
        self.payer_id, self.agent_id = payer_id, agent_id
        self._calls: dict[int | None, tuple[str, float]] = {}

    async def try_hold(self, claim: Claim) -> Hold | None:
        with outages.as_interruptions():
            granted = await in_database(hold, self.payer_id, self.agent_id, claim)
        if granted:
            self._calls[granted.id] = claim.model, time.monotonic()
        return granted

    async def record(self, hold: Hold, bill: Bill) -> None:
        if call := self._calls.pop(hold.id, None):
            metrics.count_call(call[0], bill, time.monotonic() - call[1])
        try:
            await in_database(settle, hold, bill)
        except Error as error:
            if not outages.cause_of(error):
                raise
            logger.error("Charge %s will be settled when the database is back (%s).", hold.id, error)
            _owed.add(task := asyncio.create_task(_settle_later(hold, bill), context=contextvars.Context()))
            task.add_done_callback(_owed.discard)

    async def spent_in(self, period: Period) -> tuple[date, int]:
        today = timezone.localdate()
        tally = await in_database(_period_tally, self.payer_id, period, today)
        return ledger.first_day(period, today), tally.spent


async def _settle_later(hold: Hold, bill: Bill) -> None:
    """Until then the hold stands, so the budget is safe. Settling twice counts once."""
    while True:
        await asyncio.sleep(SETTLE_AGAIN_SECONDS)
        with contextlib.suppress(Error):
            return await in_database(settle, hold, bill)


@transaction.atomic
def hold(payer_id: int, agent_id: UUID | None, claim: Claim) -> Hold | None:
    budgets, today = limits_on(payer_id, agent_id), timezone.localdate()
    _lock(payer_id, budgets[1:])
    keys = list(dict.fromkeys(limit.key for limit in claim.limits if not limit.period))
    counts = tallies.read(keys) if keys else {}
    declared = [
        (each, _period_tally(payer_id, each.period, today) if each.period else Drawn(*counts[each.key][:2]))
        for each in claim.limits
    ]
    limited = [each for each in standings(budgets, today) if each.amount is not None]
    # If a day and a month are both spent, midnight will not help, so the month is the one to name.
    limited.sort(key=lambda each: each.period == "day")
    granted = ledger.fit(claim, [*declared, *((each.limit(), Drawn(each.spent, each.held)) for each in limited)])
    if granted is None:
        return None
    # These are tallied even where nothing limits them yet, so that a limit which is set later counts all of it.
    holders = [person_holder(payer_id), *([agent_holder(agent_id)] if agent_id else [])]
    keys += [tallies.key_of(holder, period, today) for holder in holders for period in PERIODS]
    tallies.add(keys, held=granted.amount)
    charge = Charge.objects.create(
        payer_id=payer_id,
        agent_id=agent_id,
        day=today,
        model=claim.model,
        keys=keys,
        held=granted.amount,
        worker=here.worker_id,
    )
    return Hold(granted.amount, keys, granted.lowered_by, charge.id)


def _lock(payer_id: int, shared: Sequence[Limits]) -> None:
    """Put calls that share a limit in a line: by payer, then by budget in one order. SQLite has one writer anyway."""
    if connection.features.has_select_for_update:
        Person.objects.lock(payer_id)
        list(Budget.objects.select_for_update().filter(holder__in=[each.holder for each in shared]).order_by("holder"))


@transaction.atomic
def settle(hold: Hold, bill: Bill) -> None:
    if not sql.run(SETTLE, [bill.cost, json.dumps(bill.tokens), bill.price, bill.estimated, hold.id]):
        return
    tallies.add(hold.keys, spent=bill.cost, held=-hold.amount)
    if bill.cost:
        ((payer_id, agent, model, day),) = sql.select(
            "SELECT payer_id, agent_id, model, day FROM budgets_charge WHERE id = %s", [hold.id]
        )
        tallies.add_to_totals(payer_id, UUID(str(agent)) if agent else None, model, day, bill.cost)


def settle_abandoned(of_the_dead: Q) -> None:
    """A call whose process died may have been billed in full."""
    for charge in Charge.objects.filter(of_the_dead, cost=None):
        settle(Hold(charge.held, charge.keys, id=charge.id), Bill(charge.held, estimated=True))


def usage_missing_from(events: Sequence[Event], log_name: str, payer_id: int) -> Usage | None:
    """What the ledger has charged beyond a log that ends in the middle of a turn: the calls that were cut short."""
    bounds = (event.kind for event in reversed(events) if event.kind in ("message", "resumed", "turn_ended"))
    if next(bounds, "turn_ended") == "turn_ended":
        return None
    logged = sum(from_usd(event.cost_usd) for event in events if event.kind == "usage")
    if (missing := tallies.read([log_name])[log_name].spent - logged) <= 0:
        return None
    last = Charge.objects.filter(payer=payer_id, keys__icontains=log_name).last()
    model = last.model if last else ""
    return Usage(model=model, input_tokens=0, output_tokens=0, cost_usd=to_usd(missing), estimated=True)


def _period_tally(person_id: int, period: Period, today: date) -> Drawn:
    """The sum of its days or months, so that it counts what was spent before any policy asked."""
    first, holder = ledger.first_day(period, today), person_holder(person_id)
    if period in ("day", "week"):
        keys = [tallies.key_of(holder, "day", first + timedelta(days=n)) for n in range((today - first).days + 1)]
    else:
        keys = [tallies.key_of(holder, "month", first.replace(month=n)) for n in range(first.month, today.month + 1)]
    counts = tallies.read(keys).values()
    return Drawn(sum(each.spent for each in counts), sum(each.held for each in counts))

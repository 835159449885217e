"""The ledger in the database. It adds the payer's daily budget to the limits of every call."""

from collections import defaultdict
from datetime import date, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from authoring.accounts.models import Person
from authoring.budgets.models import Charge, Tally
from authoring.database import in_database
from runtime import ledger
from runtime.ledger import Bill, Claim, Hold, Limit, Period
from runtime.money import dollars
from runtime.signal import Signal

_settled: defaultdict[int, Signal] = defaultdict(Signal)


class DatabaseLedger(ledger.Ledger):
    def __init__(self, payer_id: int, agent_id: UUID | None = None) -> None:
        super().__init__(_settled[payer_id])
        self.payer_id, self.agent_id = payer_id, agent_id

    async def try_hold(self, claim: Claim) -> Hold | None:
        return await in_database(hold, self.payer_id, self.agent_id, claim)

    async def record(self, hold: Hold, bill: Bill) -> None:
        await in_database(settle, hold, bill)

    async def spent_in(self, period: Period) -> tuple[date, int]:
        today = timezone.localdate()
        tally = await in_database(_period_tally, self.payer_id, period, today)
        return ledger.first_day(period, today), tally.spent


@transaction.atomic
def hold(payer_id: int, agent_id: UUID | None, claim: Claim) -> Hold | None:
    # Locking the payer puts all of their calls in a line, also before the day has a tally.
    budget = Person.objects.select_for_update().values_list("daily_budget", flat=True).get(id=payer_id)
    today = timezone.localdate()
    limits = [*(limit for limit in claim.limits if not limit.period), _daily_limit(payer_id, budget, today)]
    keys = list(dict.fromkeys(limit.key for limit in limits))
    rows = Tally.objects.filter(key__in=keys)
    tallies = {key: ledger.Tally(spent, held) for key, spent, held in rows.values_list("key", "spent", "held")}
    periods = [(limit, _period_tally(payer_id, limit.period, today)) for limit in claim.limits if limit.period]
    granted = ledger.fit(claim, [*periods, *((limit, tallies.get(limit.key, ledger.Tally())) for limit in limits)])
    if granted is None:
        return None
    Tally.objects.bulk_create(Tally(key=key) for key in keys if key not in tallies)
    rows.update(held=F("held") + granted.amount)
    charge = Charge.objects.create(
        payer_id=payer_id, agent_id=agent_id, model=claim.model, keys=keys, held=granted.amount
    )
    return Hold(granted.amount, keys, granted.lowered_by, charge.id)


@transaction.atomic
def settle(hold: Hold, bill: Bill) -> None:
    if Charge.objects.filter(id=hold.id, cost=None).update(**vars(bill)):
        Tally.objects.filter(key__in=hold.keys).update(held=F("held") - hold.amount, spent=F("spent") + bill.cost)


def settle_abandoned() -> None:
    """A call whose process died may have been billed in full."""
    for charge in Charge.objects.filter(cost=None):
        settle(Hold(charge.held, charge.keys, id=charge.id), Bill(charge.held, estimated=True))


def spent_today(person_id: int) -> int:
    return sum(Tally.objects.filter(key=_day_key(person_id, timezone.localdate())).values_list("spent", flat=True))


def _period_tally(person_id: int, period: Period, today: date) -> ledger.Tally:
    """The sum of its days, so that it counts what was spent before any policy asked."""
    first = ledger.first_day(period, today)
    keys = [_day_key(person_id, first + timedelta(days=n)) for n in range((today - first).days + 1)]
    days = Tally.objects.filter(key__in=keys)
    sums = days.aggregate(all_spent=Sum("spent", default=0), all_held=Sum("held", default=0))
    return ledger.Tally(sums["all_spent"], sums["all_held"])


def _day_key(person_id: int, day: date) -> str:
    return f"person/{person_id}/{day}"


def _daily_limit(person_id: int, budget: int, today: date) -> Limit:
    refusal = (
        f"What is left of your daily budget of {dollars(budget)} cannot cover more. "
        f"It starts again at midnight ({settings.TIME_ZONE}), or an admin can raise it."
    )
    return Limit(_day_key(person_id, today), budget, refusal)

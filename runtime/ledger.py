"""Reserve a call's worst case against every limit, then settle to its real cost."""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from runtime.events import EndTurn
from runtime.signal import Signal

POLL_SECONDS = 0.25
UNLIMITED = 2**62

Period = Literal["day", "week", "month", "quarter", "year"]


@dataclass(frozen=True)
class Limit:
    key: str
    amount: int
    refusal: str
    """What the person is told when this limit stops a call."""
    period: Period | None = None
    """Makes it a limit on all that the payer spends in this period. The ledger chooses the tally, and not `key`."""


@dataclass
class Drawn:
    """Against one limit."""

    spent: int = 0
    held: int = 0


@dataclass(frozen=True)
class Claim:
    """A call wants `most`, and is not worth making with under `least`."""

    model: str
    least: int
    most: int
    limits: Sequence[Limit] = ()


@dataclass(frozen=True)
class Hold:
    amount: int
    keys: Sequence[str]
    lowered_by: Limit | None = None
    id: int = 0


@dataclass(frozen=True)
class Bill:
    cost: int = 0
    tokens: dict[str, int] = field(default_factory=dict)
    price: str = ""
    estimated: bool = False


def first_day(period: Period, today: date) -> date:
    return {
        "day": today,
        "week": today - timedelta(days=today.weekday()),
        "month": today.replace(day=1),
        "quarter": today.replace(month=today.month - (today.month - 1) % 3, day=1),
        "year": today.replace(month=1, day=1),
    }[period]


def fit(claim: Claim, tallies: Iterable[tuple[Limit, Drawn]]) -> Hold | None:
    """The hold that fits under every limit. None when it would fit but for other calls' holds."""
    amount, lowered_by = claim.most, None
    tallies = list(tallies)
    for limit, tally in tallies:
        left = max(0, limit.amount - tally.spent)
        if left < claim.least:
            raise EndTurn("over_budget", limit.refusal, limit.key)
        if left < amount:
            amount, lowered_by = left, limit
    if amount and any(tally.spent + tally.held + amount > limit.amount for limit, tally in tallies):
        return None
    return Hold(amount, list(dict.fromkeys(limit.key for limit, _ in tallies if not limit.period)), lowered_by)


class Ledger(ABC):
    def __init__(self, settled: Signal) -> None:
        self._settled = settled

    @abstractmethod
    async def try_hold(self, claim: Claim) -> Hold | None:
        """Apply `fit` and record its hold, in one atomic step."""

    @abstractmethod
    async def record(self, hold: Hold, bill: Bill) -> None:
        """Replace a hold with what the call cost."""

    @abstractmethod
    async def spent_in(self, period: Period) -> tuple[date, int]:
        """The day on which the present period began, and all that the payer has spent since."""

    async def reserve(self, claim: Claim) -> Hold:
        while True:
            settled = self._settled.next
            attempt = asyncio.ensure_future(self.try_hold(claim))
            try:
                if hold := await asyncio.shield(attempt):
                    return hold
            except asyncio.CancelledError:
                # The step cannot be called back, so give back what it took.
                with contextlib.suppress(EndTurn):
                    if hold := await attempt:
                        await self.settle(hold, Bill())
                raise
            # A hold that another process settles sends no signal.
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await settled.wait()

    async def settle(self, hold: Hold, bill: Bill) -> None:
        recording = asyncio.ensure_future(self.record(hold, bill))
        try:
            await asyncio.shield(recording)
        finally:
            await recording
            self._settled.send()


class MemoryLedger(Ledger):
    """Holds an agent's own limits for as long as the process lives."""

    def __init__(self) -> None:
        super().__init__(Signal())
        self.tallies: defaultdict[str, Drawn] = defaultdict(Drawn)
        self._total, self._began = Drawn(), date.today()

    async def try_hold(self, claim: Claim) -> Hold | None:
        tallies = ((limit, self._total if limit.period else self.tallies[limit.key]) for limit in claim.limits)
        if hold := fit(claim, tallies):
            self._total.held += hold.amount
            for key in hold.keys:
                self.tallies[key].held += hold.amount
        return hold

    async def record(self, hold: Hold, bill: Bill) -> None:
        for tally in (self._total, *(self.tallies[key] for key in hold.keys)):
            tally.held -= hold.amount
            tally.spent += bill.cost

    async def spent_in(self, period: Period) -> tuple[date, int]:
        """It knows only of this run, which counts as one period."""
        return self._began, self._total.spent

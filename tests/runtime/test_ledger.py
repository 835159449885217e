import asyncio
import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.events import EndTurn
from runtime.ledger import Bill, Claim, Limit, MemoryLedger
from runtime.money import dollars, from_usd, to_usd

CALLS = st.lists(st.tuples(st.integers(1, 40), st.integers(0, 60), st.floats(0, 1), st.integers(0, 5)), max_size=25)


@given(st.integers(0, 300), st.integers(0, 300), CALLS)
def test_racing_calls_never_pass_any_limit(first, second, calls):
    ledger, billed = MemoryLedger(), []
    limits = [Limit("a", first, ""), Limit("b", second, "")]

    async def call(least, extra, share, pauses):
        with contextlib.suppress(EndTurn):
            hold = await ledger.reserve(Claim("m", least, least + extra, limits))
            assert least <= hold.amount <= least + extra
            assert all(sum(vars(ledger.tallies[limit.key]).values()) <= limit.amount for limit in limits)
            for _ in range(pauses):
                await asyncio.sleep(0)
            billed.append(int(hold.amount * share))
            await ledger.settle(hold, Bill(billed[-1]))
            return
        assert min(first, second) - sum(billed) < least, "refused although it could have fitted"

    async def race():
        await asyncio.gather(*(call(*each) for each in calls))

    asyncio.run(race())
    assert sum(billed) <= min(first, second)
    assert all((tally.spent, tally.held) == (sum(billed), 0) for tally in ledger.tallies.values())


async def test_a_call_waits_for_a_hold_instead_of_being_cut_short():
    ledger, claim = MemoryLedger(), Claim("m", 10, 80, [Limit("a", 100, "")])
    first = await ledger.reserve(claim)
    second = asyncio.create_task(ledger.reserve(claim))
    await asyncio.sleep(0.02)
    assert not second.done()
    await ledger.settle(first, Bill(5))
    assert (await second).amount == 80


async def test_a_reservation_that_is_cancelled_holds_nothing():
    ledger = MemoryLedger()
    reserving = asyncio.create_task(ledger.reserve(Claim("m", 10, 80, [Limit("a", 100, "")])))
    await asyncio.sleep(0)
    reserving.cancel()
    with pytest.raises(asyncio.CancelledError):
        await reserving
    assert dict(ledger.tallies)["a"].held == 0


@given(st.integers(0, 10**15))
def test_an_amount_survives_being_an_events_dollars(amount):
    assert from_usd(to_usd(amount)) == amount


def test_amounts_read_well():
    shown = [dollars(from_usd(usd)) for usd in (0, 0.00001, 0.0123, 0.5, 1234.5)]
    assert shown == ["$0.00", "<$0.0001", "$0.0123", "$0.50", "$1,234.50"]

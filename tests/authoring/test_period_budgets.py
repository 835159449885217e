from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from authoring.budgets import ledger
from runtime.events import EndTurn
from runtime.ledger import Bill, Claim, Limit
from tests.support.agents import PLAIN
from tests.support.policies import agent_with, policy
from tests.support.script import numbers, says
from tests.support.server import of_kind


@pytest.mark.parametrize(
    ("period", "first", "last"),
    [
        ("day", (5, 12), (5, 12)),
        ("week", (5, 10), (5, 16)),
        ("month", (5, 1), (5, 31)),
        ("quarter", (4, 1), (6, 30)),
        ("year", (1, 1), (12, 31)),
    ],
)
def test_a_period_counts_all_spend_on_its_local_days(owner, settings, monkeypatch, period, first, last):
    def at(day, hour):
        monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2027, *day, hour, tzinfo=UTC))

    def claim(amount):
        return ledger.hold(owner.id, None, Claim("m", amount, amount, [Limit("", 100, "Spent.", period)]))

    settings.TIME_ZONE = "Asia/Tokyo"
    at(first, 0)
    ledger.settle(ledger.hold(owner.id, None, Claim("m", 60, 60)), Bill(60))
    at(last, 14)
    with pytest.raises(EndTurn, match="Spent"):
        claim(41)
    assert claim(40) and claim(1) is None
    at(last, 15)
    assert claim(100)


def test_conversations_race_for_what_another_agent_left(server, model):
    person = server.person("monthly")
    model.will(says(*numbers(1, 660)))
    person.open(agent=person.agent(PLAIN)).turn()
    capped = person.agent(agent_with(PLAIN, p=policy("user_period_cost_budget", period="month", max_cost_usd=0.03)))
    model.otherwise = lambda request: says(*numbers(1, 400))
    with ThreadPoolExecutor(6) as pool:
        turns = list(pool.map(lambda chat: chat.turn(), [person.open(agent=capped) for _ in range(6)]))
    assert sorted(turn[-1]["status"] for turn in turns) == ["done"] * 3 + ["over_budget"] * 3
    assert 29_000_000 < model.bill <= 30_000_000 and not any(of_kind("approval_requested", turn) for turn in turns)


@pytest.mark.django_db(transaction=True)
async def test_the_spend_of_a_period_can_be_read(owner):
    books = ledger.DatabaseLedger(owner.id)
    await books.settle(await books.reserve(Claim("m", 9, 9)), Bill(7))
    since, spent = await books.spent_in("year")
    assert (since.month, since.day, spent) == (1, 1, 7)

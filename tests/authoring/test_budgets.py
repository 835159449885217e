import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from authoring.budgets import ledger
from authoring.budgets.models import Charge, Tally
from runtime.events import EndTurn
from runtime.ledger import Bill, Claim
from runtime.money import from_usd
from tests.support.agents import PLAIN
from tests.support.script import numbers, says
from tests.support.server import of_kind


def test_twenty_conversations_race_for_the_last_five_cents(server, model):
    person = server.person("racer", "--daily-budget", "0.06")
    agent = person.agent(PLAIN)
    model.will(says(*numbers(1, 660)))
    person.open(agent=agent).turn()
    assert 49_000_000 < from_usd(0.06) - model.bill < 51_000_000

    model.otherwise = lambda request: says(*numbers(1, 400))
    conversations = [person.open(agent=agent) for _ in range(20)]
    with ThreadPoolExecutor(20) as pool:
        turns = list(pool.map(lambda conversation: conversation.turn(), conversations))

    statuses = [turn[-1]["status"] for turn in turns]
    assert (statuses.count("done"), statuses.count("over_budget")) == (8, 12)
    assert 59_000_000 < model.bill <= 60_000_000
    mine = "from budgets_charge join accounts_person on payer_id = accounts_person.id where name = 'racer'"
    assert server.query(f"select sum(cost), count(*) - count(cost) {mine}") == [(model.bill, 0)]
    assert from_usd(person.http.get("me").json()["spent_today_usd"]) == model.bill
    assert all(of_kind("message", turn) for turn in turns)

    assert server.command("user", "budget", "racer", "1").returncode == 0
    assert conversations[statuses.index("over_budget")].turn("Go on")[-1]["status"] == "done"


RACER = """
import sys
from authoring.startup import open_database
open_database()
from authoring.budgets.ledger import hold
from runtime.ledger import Claim
print("ready", flush=True)
sys.stdin.readline()
print(sum(hold(1, None, Claim("m", 10**8, 10**8)) is not None for _ in range(10)))
"""


def test_two_processes_share_one_budget_before_any_spend(fresh):
    fresh.command("user", "add", "ada", "--daily-budget", "0.25")
    options = {"env": fresh.environment, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", RACER], **options) for _ in range(2)]
    assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 2
    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(lambda racer: json.loads(racer.communicate("\n")[0]), racers)) == 2


def test_a_call_belongs_to_the_day_on_which_it_began(owner, settings, monkeypatch):
    def at(hour, minute, day):
        monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2027, 3, day, hour, minute, tzinfo=UTC))

    # Berlin's 28 March lasts 23 hours.
    settings.TIME_ZONE = "Europe/Berlin"
    everything = Claim("m", owner.daily_budget, owner.daily_budget)
    at(22, 59, day=27)
    late = ledger.hold(owner.id, None, everything)
    at(23, 1, day=27)
    ledger.settle(late, Bill(owner.daily_budget))
    assert ledger.spent_today(owner.id) == 0
    ledger.settle(ledger.hold(owner.id, None, everything), Bill(owner.daily_budget))
    at(21, 59, day=28)
    with pytest.raises(EndTurn, match="Europe/Berlin"):
        ledger.hold(owner.id, None, Claim("m", 1, 1))
    at(22, 1, day=28)
    assert ledger.hold(owner.id, None, everything)


def test_an_abandoned_hold_is_settled_once(owner):
    hold = ledger.hold(owner.id, None, Claim("m", 5, 70))
    ledger.settle_abandoned()
    ledger.settle_abandoned()
    ledger.settle(hold, Bill(3))
    assert list(Tally.objects.values_list("spent", "held")) == [(70, 0)]
    assert list(Charge.objects.values_list("cost", "estimated")) == [(70, True)]

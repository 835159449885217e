import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db.models import Q

from authoring.budgets import ledger
from authoring.budgets.forms import LimitsForm
from authoring.budgets.limits import FIRST_DAILY_LIMIT
from authoring.budgets.models import Charge, Tally
from runtime.events import EndTurn
from runtime.ledger import Bill, Claim
from runtime.money import from_usd
from tests.support.agents import PLAIN
from tests.support.inside import PRELUDE, run_in
from tests.support.ledger import spent_today
from tests.support.script import calls, fails, numbers, says
from tests.support.server import Person, of_kind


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
import sys, uuid
from authoring.budgets.ledger import hold
from runtime.ledger import Claim
for line in sys.stdin:
    payer, agent = json.loads(line)
    holds = [hold(payer, uuid.UUID(int=agent), Claim("m", 10**8, 10**8)) for _ in range(10)]
    print(sum(map(bool, holds)), flush=True)
"""
RACED = """
people = [Person.objects.create(name=f"p{number}") for number in range(1, 6)]
team = Team.objects.create(name="pair")
for person in people[1:3]:
    Membership.objects.create(team=team, person=person)
for holder in ("person/1", f"team/{team.id}", f"agent/{7:032x}"):
    set_limits(holder, 250_000_000, None)
"""


def test_two_processes_share_a_persons_a_teams_and_an_agents_budget_before_any_spend(fresh):
    run_in(fresh, RACED)
    options = {"env": fresh.environment, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", PRELUDE + RACER]
    with subprocess.Popen(command, **options) as first, subprocess.Popen(command, **options) as second:

        def race(payers, agent=1):
            for racer, payer in zip((first, second), payers, strict=True):
                print([payer, agent], file=racer.stdin, flush=True)
            return int(first.stdout.readline()) + int(second.stdout.readline())

        assert [race((4, 5)), race((1, 1)), race((2, 3)), race((4, 5), agent=7)] == [20, 2, 2, 2]


CROWD = """
people = [Person.objects.create(name=f"crowd{number}") for number in range(30)]
team = Team.objects.create(name="crowd")
set_limits(f"team/{team.id}", None, 60_000_000)
for number, person in enumerate(people):
    set_limits(f"person/{person.id}", 10_000_000 if number < 10 else 10**9, None)
    if 10 <= number < 20:
        Membership.objects.create(team=team, person=person)
print(json.dumps([new_token(person) for person in people]))
"""
SHARED = """
from authoring.agents.models import Agent, Role, Share
agent = Agent.objects.get(id="{}")
set_limits("agent/" + agent.id.hex, 80_000_000, None)
Share.objects.create(agent=agent, team=Team.objects.get(name="everyone"), role=Role.EDIT)
"""


def test_thirty_people_at_once_pass_no_limit_and_the_ledger_equals_the_bill(server, model):
    """Ten meet limits of their own, ten their team's and ten the agent's. Each would spend about $0.024."""
    people = [Person(server, token, "") for token in run_in(server, CROWD)]
    shared = people[-1].agent(PLAIN)
    run_in(server, SHARED.format(shared))
    for person in people[20:]:
        person.http.post(f"agents/{shared}/consent", json={"version": 1}).raise_for_status()
    chats = [person.talk_to(PLAIN) for person in people[:20]] + [person.open(agent=shared) for person in people[20:]]
    model.otherwise = lambda request: says(*numbers(1, 1600))
    together = threading.Barrier(30)
    with ThreadPoolExecutor(30) as pool:
        ends = list(pool.map(lambda chat: (together.wait(), chat.turn()[-1])[1], chats))

    spent = [from_usd(person.http.get("me").json()["spent_today_usd"]) for person in people]
    assert all(9_000_000 < each <= 10_000_000 for each in spent[:10])
    assert 59_000_000 < sum(spent[10:20]) <= 60_000_000 and 79_000_000 < sum(spent[20:]) <= 80_000_000
    for start, words, stopped in ((0, "your daily", 10), (10, "team crowd's monthly", 8), (20, "agent's daily", 7)):
        assert sum(words in end["reason"] for end in ends[start : start + 10]) == stopped
    theirs = "(select id from accounts_person where name like 'crowd%')"
    charged = server.query(f"select sum(cost), count(*) - count(cost) from budgets_charge where payer_id in {theirs}")
    assert charged == [(model.bill, 0)] and sum(spent) == model.bill


def test_whoever_runs_an_agent_pays_for_its_building_its_trial_and_its_child(server, model):
    person, parent = server.person("payer"), PLAIN + "tools: {helper: {type: agent, prompt: Help.}}\n"
    send = calls("sys_session_send", agent="helper", args="Hi")
    model.will(calls("write_agent", yaml=parent) + calls("try_agent", message="Hi"), send)
    building = person.open(build=None)
    building.turn()
    model.will(fails(529, retry_after="0"), send)
    assert person.open(agent=building.agent).turn()[-1]["status"] == "done" and len(model.requests) == 9
    mine = "from budgets_charge join accounts_person on payer_id = accounts_person.id where name = 'payer'"
    assert server.query(f"select sum(cost), agent_id {mine} group by 2") == [
        (model.bill, building.agent.replace("-", ""))
    ]


def test_the_api_resumes_a_paused_turn_once(server, model):
    person = server.person("resumer", "--daily-budget", "0")
    chat = person.talk_to(PLAIN)
    assert chat.post("resume").status_code == 409
    assert "your daily budget of $0.00" in chat.turn()[-1]["reason"] and not model.requests
    server.command("user", "budget", "resumer", "1")
    assert [chat.post("resume").status_code for _ in range(2)] == [202, 409]
    assert chat.wait_for("turn_ended", 2)[-1]["status"] == "done"
    assert [len(of_kind(kind, chat.events())) for kind in ("message", "resumed")] == [1, 1]


def test_a_call_belongs_to_the_day_on_which_it_began(owner, settings, monkeypatch):
    def at(hour, minute, day):
        monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2027, 3, day, hour, minute, tzinfo=UTC))

    # Berlin's 28 March lasts 23 hours.
    settings.TIME_ZONE = "Europe/Berlin"
    everything = Claim("m", FIRST_DAILY_LIMIT, FIRST_DAILY_LIMIT)
    at(22, 59, day=27)
    late = ledger.hold(owner.id, None, everything)
    at(23, 1, day=27)
    ledger.settle(late, Bill(FIRST_DAILY_LIMIT))
    assert spent_today(owner.id) == 0
    ledger.settle(ledger.hold(owner.id, None, everything), Bill(FIRST_DAILY_LIMIT))
    at(21, 59, day=28)
    with pytest.raises(EndTurn, match="Europe/Berlin"):
        ledger.hold(owner.id, None, Claim("m", 1, 1))
    at(22, 1, day=28)
    assert ledger.hold(owner.id, None, everything)


def test_an_abandoned_hold_is_settled_once(owner):
    hold = ledger.hold(owner.id, None, Claim("m", 5, 70))
    ledger.settle_abandoned(Q())
    ledger.settle_abandoned(Q())
    ledger.settle(hold, Bill(3))
    assert set(Tally.objects.values_list("spent", "held")) == {(70, 0)}
    assert list(Charge.objects.values_list("cost", "estimated")) == [(70, True)]


def test_yesterdays_abandoned_hold_does_not_block_today(owner, monkeypatch):
    everything = Claim("m", FIRST_DAILY_LIMIT, FIRST_DAILY_LIMIT)
    assert ledger.hold(owner.id, None, everything) and not ledger.hold(owner.id, None, everything)
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    monkeypatch.setattr("django.utils.timezone.now", lambda: tomorrow)
    ledger.settle_abandoned(Q())
    assert ledger.hold(owner.id, None, everything)


@pytest.mark.parametrize(("typed", "usd"), [("$1,500.50", 1500.5), ("2,50", None), ("0,500", None)])
def test_an_amount_can_be_typed_as_the_pages_write_it(typed, usd):
    form = LimitsForm({"daily": typed})
    assert (form.cleaned_data["daily"] if form.is_valid() else None) == (usd and from_usd(usd))

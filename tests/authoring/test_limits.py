"""The limits of people, teams and agents, the page that sets them, and top-ups."""

import contextlib
import time
import uuid
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.db.models import Q, Sum
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from authoring.accounts.models import EVERYONE, Membership, Person, Team
from authoring.audit.models import Entry
from authoring.budgets import ledger, limits, top_ups
from authoring.budgets.models import Charge, Tally, TopUpRequest, Total
from authoring.budgets.views import today_html
from authoring.conversations.records import store_events
from authoring.conversations.starting import start_talking
from runtime.events import EndTurn, TurnEnded
from runtime.ledger import Bill, Claim
from runtime.money import from_usd
from tests.support.ledger import spend, spent_today


@pytest.fixture
def admins(client_of):
    return client_of(Person.objects.create(name="boss", is_admin=True))


@pytest.fixture
def at(monkeypatch):
    return lambda *moment: monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(*moment, tzinfo=UTC))


def team_of(name, *people):
    team = Team.objects.create(name=name)
    Membership.objects.bulk_create(Membership(team=team, person=person) for person in people)
    return limits.team_holder(team.id)


@pytest.mark.parametrize(("field", "resets"), [("daily", "at midnight"), ("monthly", r"on 1 \w+ at 00:00")])
@pytest.mark.parametrize("kind", ["your", "team ops's", "everyone's shared", "agent's"])
def test_a_limit_that_is_set_late_counts_what_was_spent_before(owner, agent, admins, kind, field, resets):
    colleague = Person.objects.create(name="colleague")
    spend(owner if kind == "your" else colleague, 3, agent)
    holder = {
        "your": limits.person_holder(owner.id),
        "team ops's": team_of("ops", owner, colleague),
        "everyone's shared": limits.team_holder(Team.objects.get(name=EVERYONE).id),
        "agent's": limits.agent_holder(agent.id),
    }[kind]
    admins.post("/budgets/", {"holder": holder, field: "$4"})
    with pytest.raises(EndTurn, match=rf"{kind} {field} budget of \$4.00 .* {resets} \(UTC\)"):
        spend(owner, 1.01, agent)
    spend(owner, 1, agent)
    assert "$4.00" in Entry.objects.get(kind="budget").text and "$4.00 today" in admins.get("/budgets/").text
    admins.post("/budgets/", {"holder": holder})
    spend(owner, 5, agent)


def test_zero_allows_only_free_calls_and_blank_allows_all(owner, owners):
    limits.set_daily(owner.id, 0)
    spend(owner, 0)
    with pytest.raises(EndTurn):
        spend(owner, 0.000000001)
    limits.set_daily(owner.id, None)
    spend(owner, 5000)
    assert owners.get("/api/v1/me").json() == {"name": "owner", "spent_today_usd": 5000, "daily_budget_usd": None}


def test_the_default_is_for_newcomers_only(owner, admins):
    admins.post("/budgets/", {"holder": "newcomers", "daily": "2", "monthly": "30"})
    found = [limits.limits_on(each.id)[0] for each in (owner, Person.objects.create(name="new"))]
    assert [(each.daily, each.monthly) for each in found] == [(from_usd(10), None), (from_usd(2), from_usd(30))]


def test_a_month_turns_at_local_midnight_after_a_day_of_25_hours(owner, settings, at):
    settings.TIME_ZONE = "Europe/Berlin"
    limits.set_limits(limits.person_holder(owner.id), from_usd(5), from_usd(5))
    at(2027, 10, 30, 22, 1)
    spend(owner, 5)
    at(2027, 10, 31, 22, 59)
    with pytest.raises(EndTurn, match=r"monthly .* 1 November"):
        spend(owner, 1)
    assert spent_today(owner.id) == from_usd(5)
    at(2027, 10, 31, 23, 0)
    spend(owner, 5)


@pytest.mark.parametrize("typed", ["-1", "ten", "NaN", "1e99", "0.0000000001", "\0"])
def test_a_wrong_amount_is_refused_and_stays_in_its_field(owner, admins, typed):
    page = admins.post("/budgets/", {"holder": limits.person_holder(owner.id), "daily": typed, "monthly": "77"}).text
    assert "Nothing was saved. Dollars a day" in page and 'value="77"' in page
    assert limits.limits_on(owner.id)[0].monthly is None


def test_only_what_exists_gets_a_limit_and_an_agent_is_found_by_name(agent, admins):
    for holder in ("", "team/99", "person/x", f"agent/{uuid.uuid4().hex}"):
        assert admins.post("/budgets/", {"holder": holder, "daily": "1"}).status_code == 404
    assert agent.id.hex not in admins.get("/budgets/").text and agent.id.hex in admins.get("/budgets/?agent=PLA").text


def test_a_warning_shows_near_any_limit(owner, owners, agent):
    panel = f"/conversations/{start_talking(owner, agent).id}/budget/"
    limits.set_limits(limits.agent_holder(agent.id), None, from_usd(5))
    spend(owner, 3.9, agent)
    assert not owners.get(panel).text.strip()
    spend(owner, 0.1, agent)
    assert "monthly budget of $5.00 is spent" in owners.get(panel).text and "warning" not in today_html(owner.id)
    spend(owner, 4)
    assert "80%" in today_html(owner.id)


@pytest.fixture
def paused(owner, agent):
    """The address of the budget panel of a conversation that has met its team's limit."""
    limits.set_limits(team_of("ops", owner), 0, None)
    conversation = start_talking(owner, agent)
    with pytest.raises(EndTurn) as met:
        spend(owner, 1)
    store_events(conversation.id, [TurnEnded(seq=1, at=time.time(), status="over_budget", limit=met.value.limit)])
    return f"/conversations/{conversation.id}/budget/"


def test_a_top_up_is_granted_once_and_lasts_for_its_period(owner, owners, admins, paused, at):
    assert "500 characters" in owners.post(f"{paused}ask/", {"note": "x" * 501})["HX-Trigger"]
    for note in ("First", "<b>Deadline</b>"):
        assert "with the admins" in owners.post(f"{paused}ask/", {"note": note}).text
    page = admins.get("/budgets/")
    assert "&lt;b&gt;Deadline" in page.text and page.context["budget_requests"]() == 1
    address = f"/budgets/requests/{TopUpRequest.objects.get().id}/"
    answers = [admins.post(address, {"amount": amount}, follow=True).text for amount in ("0", "2", "2")]
    assert "Dollars to add:" in answers[0] and "Added $2.00" in answers[1] and "answered already" in answers[2]
    assert "added $2.00" in owners.get(paused).text and "added $2.00" in Entry.objects.get(kind="budget").text
    spend(owner, 2)
    with pytest.raises(EndTurn, match=r"\$2.00"):
        spend(owner, 0.01)
    at(2099, 1, 1)
    with pytest.raises(EndTurn, match=r"\$0.00"):
        spend(owner, 0.01)


def test_a_declined_request_adds_nothing_and_can_be_made_again(owner, owners, admins, paused):
    owners.post(f"{paused}ask/")
    admins.post(f"/budgets/requests/{TopUpRequest.objects.get().id}/", {"decline": "", "amount": "5"})
    assert "declined" in owners.get(paused).text and "with the admins" in owners.post(f"{paused}ask/").text
    with pytest.raises(EndTurn):
        spend(owner, 0.01)


def test_an_admins_stop_does_not_use_up_the_pause(owners, paused, monkeypatch):
    monkeypatch.setattr("authoring.budgets.resuming.check_may_talk", lambda conversation: None)
    monkeypatch.setattr("authoring.installation.halts.settings_on_loop", lambda: SimpleNamespace(halts=["everything"]))
    refused = owners.post(f"/api/v1{paused.removesuffix('budget/')}resume")
    assert refused.status_code == 409 and "stopped all agents" in refused.text and "Resume" in owners.get(paused).text


AMOUNTS = st.none() | st.integers(0, 150)
STEPS = st.tuples(st.integers(0, 2), st.integers(0, 1), st.integers(1, 30), st.floats(0, 1), st.booleans())


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.tuples(AMOUNTS, AMOUNTS), min_size=3, max_size=3), st.lists(STEPS, max_size=20))
def test_no_order_of_holds_and_settlements_passes_a_limit_or_loses_a_unit(db, amounts, steps):
    with transaction.atomic():
        people, agents = [Person.objects.create(name=name) for name in "abc"], [uuid.UUID(int=1), uuid.UUID(int=2)]
        covered = {
            limits.person_holder(people[0].id): {"payer": people[0]},
            team_of("pair", *people[:2]): {"payer__in": people[:2]},
            limits.agent_holder(agents[0]): {"agent_id": agents[0]},
        }
        for holder, (daily, monthly) in zip(covered, amounts, strict=True):
            limits.set_limits(holder, daily, monthly)
        under_way = []
        for person, agent, least, share, settles in steps:
            with contextlib.suppress(EndTurn):
                if hold := ledger.hold(people[person].id, agents[agent], Claim("m", least, 2 * least)):
                    under_way.append((hold, Bill(int(hold.amount * share))))
            if settles and under_way:
                ledger.settle(*under_way.pop(0))
        ledger.settle_abandoned(Q())

        def cost(rows):
            return rows.aggregate(all=Sum("cost", default=0))["all"]

        for charges, pair in zip(covered.values(), amounts, strict=True):
            assert all(most is None or cost(Charge.objects.filter(**charges)) <= most for most in pair)
        assert cost(Charge.objects) == sum(spent_today(each.id) for each in people) == cost(Total.objects) / 6
        assert not Tally.objects.exclude(held=0).exists()
        transaction.set_rollback(True)


def test_a_teams_spend_stays_when_a_member_leaves_and_counts_once_when_they_return(owner):
    leaver = Person.objects.create(name="leaver")
    limits.set_limits(team_of("ops", owner, leaver), from_usd(4), from_usd(40))
    team = Team.objects.get(name="ops")

    def spent():
        return [each.spent / from_usd(1) for each in limits.standings_of(owner.id) if each.limits.team_id]

    spend(leaver, 3)
    team.memberships.filter(person=leaver).delete()
    spend(leaver, 2)
    assert spent() == [3, 3]
    with pytest.raises(EndTurn, match="team ops's"):
        spend(owner, 2)
    Membership.objects.create(team=team, person=leaver)
    assert spent() == [5, 5]
    team.memberships.filter(person=leaver).delete()
    assert spent() == [5, 5]
    team.delete()
    assert spent() == []


def test_an_admins_inbox_is_not_called_empty_while_a_request_waits(owner, owners, admins):
    top_ups.ask(owner.id, limits.standings_of(owner.id)[0], "")
    assert "Nothing is waiting" not in admins.get("/inbox/").text and "Nothing is waiting" in owners.get("/inbox/").text
    assert [each.get("/inbox/count/").json()["count"] for each in (admins, owners)] == [1, 0]

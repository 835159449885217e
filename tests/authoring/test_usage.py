import csv
import io
from datetime import UTC, date, datetime, timedelta

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.test.utils import CaptureQueriesContext

from authoring.accounts.models import Membership, Person, Team
from authoring.agents import drafts
from authoring.agents.models import Agent, Version
from authoring.audit.models import Entry
from authoring.budgets import ledger, limits
from authoring.budgets.usage import report
from runtime.events import EndTurn
from runtime.ledger import Claim
from runtime.money import from_usd
from tests.support.agents import PLAIN
from tests.support.ledger import spend


@pytest.fixture
def boss(db):
    return Person.objects.create(name="boss", is_admin=True)


def download(client, **query):
    async def read(response):
        return b"".join([piece async for piece in response.streaming_content]).decode()

    text = async_to_sync(read)(client.get("/usage/usage.csv", query))
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def test_each_sees_the_spend_that_is_theirs_to_see_and_no_private_name(owner, agent, boss, client_of):
    lead, outsider = (Person.objects.create(name=name) for name in ("lead", "outsider"))
    team = Team.objects.create(name="ops")
    Membership.objects.bulk_create(Membership(team=team, person=x, is_admin=x == lead) for x in (lead, owner))
    Version.objects.update(name="layoffs")
    for person, usd, on in ((owner, 1, agent), (lead, 2, None), (outsider, 4, None)):
        spend(person, usd, on)
    for viewer, total, named in ((boss, 7, True), (lead, 3, False), (owner, 1, True), (outsider, 4, False)):
        page, rows = client_of(viewer).get("/usage/"), download(client_of(viewer))
        shown = page.context["report"]
        assert {sum(bar.cost for bar in bars) for bars in (shown.people, shown.agents, shown.models, shown.times)} == {
            from_usd(total)
        }
        assert sum(float(row["cost_usd"]) for row in rows) == total
        assert ("layoffs" in page.text) == ("layoffs" in str(rows)) == named
        narrowed = client_of(viewer).get(f"/usage/?person={outsider.id}").context["report"]
        assert [bar.cost for bar in narrowed.agents] == ([from_usd(4)] if viewer in (boss, outsider) else [])
        narrowed = download(client_of(viewer), person=outsider.id)
        assert [row["person"] for row in narrowed] == (["outsider"] if viewer in (boss, outsider) else [])


def test_agents_of_one_name_are_told_apart_by_their_owners(owner, agent, boss, client_of):
    theirs = drafts.create(boss, PLAIN, "a.yaml", {})
    spend(owner, 2, agent), spend(boss, 1, theirs), spend(owner, 0.5, drafts.create(boss, PLAIN, "a.yaml", {}))

    def named(viewer):
        return [bar.name for bar in client_of(viewer).get("/usage/").context["report"].agents]

    assert named(boss) == ["plain (owner)", "plain (boss)", "plain (boss)"]
    spend(owner, 0.25, theirs)
    assert named(owner) == ["plain", *["A private or deleted agent"] * 2]
    for viewer, other in ((boss, str(theirs.id)), (owner, "")):
        costs = {row["cost_usd"]: row["agent_id"] for row in download(client_of(viewer), person=owner.id)}
        assert (costs["2"], costs["0.25"]) == (str(agent.id), other)


def test_a_deleted_agent_still_counts(owner, agent, boss, client_of):
    spend(owner, 1, agent)
    Agent.objects.update(deleted=True)
    assert "plain (deleted)" in client_of(boss).get("/usage/").text
    agent.delete()
    assert [(row["agent"], row["cost_usd"]) for row in download(client_of(boss))] == [("A deleted agent", "1")]


def test_any_period_adds_up_exactly_its_own_days(owner, boss, monkeypatch):
    days = [date(2026, 1, 1) + timedelta(days=number) for number in (0, 14, 30, 31, 58, 59, 100, 120, 140)]
    for power, day in enumerate(days):
        monkeypatch.setattr("django.utils.timezone.now", lambda day=day: datetime(*day.timetuple()[:3], tzinfo=UTC))
        spend(owner, 2**power / 100)
    for start, first in enumerate(days):
        for end, last in list(enumerate(days))[start:]:
            shown, wanted = report(boss, first, last), from_usd(0.01) * (2 ** (end + 1) - 2**start)
            assert shown.total == shown.agents[0].cost == sum(bar.cost for bar in shown.times) == wanted


@pytest.mark.parametrize(
    "query", ["first=soon", "first=2027-02-01&last=2027-01-01", "first=0001-01-01", "last=9999-12-31"]
)
def test_a_wrong_period_is_explained(boss, client_of, query):
    client = client_of(boss)
    assert all("This month is shown" in client.get(f"/usage/{page}?{query}").text for page in ("", "charges/"))
    assert client.get(f"/usage/usage.csv?{query}").status_code == 422


def test_no_name_runs_in_a_spreadsheet(owner, owners):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "\uff1d1"]
    for name in (*formulas, '東京,"a"\n=1'):
        spend(owner, 0.000000001, model=name, estimated=True)
    rows = download(owners)
    assert {row["model"] for row in rows} == {*(f"'{name}" for name in formulas), '東京,"a"\n=1'}
    assert {(row["calls"], row["estimated_calls"], row["cost_usd"]) for row in rows} == {("1", "1", "0.000000001")}


def test_the_pages_use_a_constant_number_of_queries(boss, client_of):
    client = client_of(boss)

    def queries(newcomers):
        for number in newcomers:
            person = Person.objects.create(name=f"p{number}")
            agent = drafts.create(person, PLAIN, "agent.yaml", {})
            limits.set_limits(limits.agent_holder(agent.id), from_usd(5), None)
            Team.objects.create(name=person.name)
            spend(person, 1, agent, model=person.name)
        with CaptureQueriesContext(connection) as made:
            pages = [client.get(page).text for page in ("/usage/", "/usage/charges/", "/budgets/")]
        return len(made), "All others" in pages[0]

    queries([0])
    (few, _), (many, has_rest) = queries([1]), queries(range(2, 16))
    assert few == many and has_rest


def test_charges_are_listed_page_by_page(owner, boss, client_of):
    ids, client = [spend(owner, 0.01, estimated=not number) for number in range(52)], client_of(boss)

    def listed(**query):
        context = client.get("/usage/charges/", query).context
        return [row[0].id for row in context["rows"]], context["older"]

    newest, older = listed()
    assert newest + listed(before=older)[0] == ids[::-1]
    assert listed(estimated="on") == (ids[:1], None) and listed(person=boss.id) == ([], None)


def test_a_correction_is_audited_and_the_tallies_follow(owner, agent, boss, client_of):
    client, price = client_of(boss), "$3000000/input MTok"
    address = f"/usage/charges/{spend(owner, 10, agent, price=price, estimated=True)}/"
    assert all(words in client.get("/usage/charges/").text for words in (price, ">Estimate<"))
    assert "Reason: This field is required" in client.post(address, {"cost": "1"}).text
    with pytest.raises(EndTurn):
        spend(owner, 1)
    for cost in ("2", "0.5"):
        page = client.post(address, {"cost": cost, "reason": "Priced per token"}, follow=True).text
    assert "It was $10.00" in page and "from $2.00 to $0.50: Priced per token" in Entry.objects.latest("id").text
    assert (
        limits.standings_of(owner.id)[1].spent
        == client.get("/usage/").context["report"].agents[0].cost
        == from_usd(0.5)
    )
    under_way = ledger.hold(owner.id, None, Claim("m", 1, 1))
    assert "still under way" in client.post(f"/usage/charges/{under_way.id}/", {"cost": "0", "reason": "x"}).text

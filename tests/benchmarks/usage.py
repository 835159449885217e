"""The usage page with 2,000 agents, 30 people and a million charges over a year."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tests.benchmarks.timing import report_pages
from tests.support.inside import run_in

CROWD = """
from django.db import transaction
from authoring.agents.models import Agent, Version
with transaction.atomic():
    people = [Person.objects.create(name=f"spender{number}") for number in range(30)]
    agents = Agent.objects.bulk_create(Agent(owner=people[number % 30]) for number in range(2000))
    for number, agent in enumerate(agents):
        agent.draft = Version(agent=agent, number=1, name=f"agent_{number}", author=agent.owner)
    Version.objects.bulk_create(agent.draft for agent in agents)
    Agent.objects.bulk_update(agents, ["draft"], batch_size=200)
print(json.dumps([people[0].id, [agent.id.hex for agent in agents]]))
"""
# Everyone uses every agent, in no pattern. That leaves the sums as many rows as they can have.
CHARGES = """
WITH RECURSIVE calls(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM calls WHERE n < 999999),
spread AS (SELECT n, date(:today, -(364 - n * 365 / 1000000) || ' days') AS day FROM calls)
INSERT INTO budgets_charge (payer_id, agent_id, created, day, model, keys, held, cost, tokens, price, estimated)
SELECT :person + n * n % 1000003 % 30, id, day || ' 12:00:00', day, 'model-' || (n % 3), '[]', 0, 1000 * (n % 9973),
    '{}', '', 0
FROM spread CROSS JOIN numbered ON number = n * n % 999983 % 2000
"""
TOTALS = """
INSERT INTO budgets_total (kind, period, payer, start, name, cost)
SELECT '{}', '{}', {} + 0, {}, {}, sum(cost) FROM budgets_charge WHERE payer_id >= :person GROUP BY 4, 3, 5
ON CONFLICT DO UPDATE SET cost = cost + excluded.cost
"""


def fill(server, today):
    person, agents = run_in(server, CROWD)
    with closing(sqlite3.connect(server.home / "greenroom.sqlite3", timeout=20)) as database, database:
        database.execute("PRAGMA cache_size = -500000")
        database.execute("CREATE TEMP TABLE numbered (number INTEGER PRIMARY KEY, id)")
        database.executemany("INSERT INTO numbered VALUES (?, ?)", enumerate(agents))
        database.execute(CHARGES, {"today": str(today), "person": person})
        for kind, payer, name in (
            ("model", "payer_id", "model"),
            ("agent", "payer_id", "agent_id"),
            ("agent", 0, "agent_id"),
        ):
            for period, start in (("day", "day"), ("month", "substr(day, 1, 8) || '01'")):
                database.execute(TOTALS.format(kind, period, payer, start, name), {"person": person})


def usage(server, browser):
    today = datetime.now(UTC).date()
    fill(server, today)
    pages = {
        "Usage page, a million charges: this month": "/usage/",
        "The same, for 30 days": f"/usage/?first={today - timedelta(days=29)}",
        "The same, for 365 days": f"/usage/?first={today - timedelta(days=364)}",
        "The list of those charges": f"/usage/charges/?first={today - timedelta(days=364)}",
    }
    report_pages(browser, pages, showing="agent_")

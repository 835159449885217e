"""Real use passes the usual limits, and turns at once are counted across processes."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.support.agents import ASKING, PLAIN
from tests.support.cluster import Cluster, seen_by
from tests.support.script import shell
from tests.support.server import until

pytestmark = pytest.mark.slow

SEATS = """SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
           WHERE locktype = 'advisory' AND datname = current_database()"""


async def test_a_script_holds_100_turns_and_makes_500_requests_at_once(fresh, model):
    ada = fresh.start().person("ada", "--daily-budget", "1000")
    agent = ada.agent(ASKING)
    conversations = [ada.open(agent=agent) for _ in range(100)]
    model.will(*[shell("true")] * 100)
    unlimited = httpx2.Limits(max_connections=None)
    async with httpx2.AsyncClient(
        base_url=ada.http.base_url, headers=ada.headers, limits=unlimited, timeout=120
    ) as http:
        sent = [http.post(f"conversations/{each.id}/messages", json={"text": "Go"}) for each in conversations]
        assert Counter(answer.status_code for answer in await asyncio.gather(*sent)) == {202: 100}
        assert all(each.wait_for("approval_requested") for each in conversations)
        burst = [http.get(f"conversations/{each.id}/events") for each in conversations * 5]
        assert Counter(answer.status_code for answer in await asyncio.gather(*burst)) == {200: 500}
    assert fresh.errors.read_text() == ""


def test_racing_turns_on_two_workers_share_the_seats_and_a_dead_worker_leaves_its_own(services, model, tmp_path):
    environment = services.environment() | model.environment()
    environment |= {"GREENROOM_MAX_TURNS": "3", "GREENROOM_WORKER_TIMEOUT": "3"}
    with Cluster(tmp_path / "home", environment) as cluster:
        people = cluster.person("ada", "--daily-budget", "100")
        agent = people[0].agent(ASKING)
        conversations = [seen_by(people[n % 2], people[0].open(agent=agent)) for n in range(16)]
        model.will(*[shell("true")] * 3)
        with ThreadPoolExecutor(16) as threads:
            statuses = list(threads.map(lambda each: each.post("messages", text="Go").status_code, conversations))
        assert Counter(statuses) == {202: 3, 429: 13}
        until(lambda: len(model.requests) == 3)
        assert len(cluster.query(SEATS)) == 3
        for worker in cluster.workers:
            worker.kill()
        until(lambda: not cluster.query(SEATS))
        cluster.add_worker()
        assert people[0].talk_to(PLAIN).turn()[-1]["status"] == "done"

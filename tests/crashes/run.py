"""Kills a server, a web process or a worker at seeded random moments, and checks what is left each time."""

import argparse
import contextlib
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from runtime import money
from tests.crashes import checks
from tests.crashes.provider import ASKER, DOER, SPENDER, Provider
from tests.crashes.viewer import PHASES, Viewer, phase_of, unanswered
from tests.support.cluster import Cluster, seen_by
from tests.support.services import Services
from tests.support.waiting import until

PLENTY = money.from_usd(10_000)
ALLOWANCE = money.from_usd(0.08)
"""What the spender's budget gains for each kill. Its two conversations race for it."""


class Crashes:
    def __init__(self, cluster, provider):
        self.cluster, self.provider, self.counts = cluster, provider, Counter()
        self.ada = cluster.person("ada", "--daily-budget", money.to_usd(PLENTY))
        self.spender = cluster.person("spender", "--daily-budget", 0)
        self.ids, self.budget = dict(cluster.query("SELECT name, id FROM accounts_person")), 0
        self.agents = {source: self.ada[0].agent(source) for source in (ASKER, DOER)}
        self.agents[SPENDER] = self.spender[0].agent(SPENDER)
        self.workers = dict(zip(self._worker_ids(), cluster.workers, strict=True)) if cluster.workers else {}

    def crash(self, seed):
        random = Random(seed)
        self.budget += ALLOWANCE
        holder = f"person/{self.ids['spender']}"
        self.cluster.query("UPDATE budgets_budget SET monthly = ?, daily = NULL WHERE holder = ?", self.budget, holder)
        self.provider.pace = 1
        aim = random.choice(PHASES)
        cast = [(self.ada, ASKER), (self.ada, random.choice([ASKER, DOER])), *[(self.spender, SPENDER)] * 2]
        talks = [random.choice(people).open(agent=self.agents[source]) for people, source in cast]
        viewers = [Viewer(talk, Random(random.random())) for talk in talks]
        with ThreadPoolExecutor(2 * len(viewers)) as pool, contextlib.ExitStack() as stack:
            watching = []
            for viewer in viewers:
                socket = stack.enter_context(viewer.talk.socket())
                stack.callback(viewer.leave.set)
                watching.append(pool.submit(viewer.watch, socket))
            list(pool.map(lambda talk: talk.send(f"Job {talk.id}"), talks))
            victim = self._kill(viewers, aim, random)
            self.provider.pace = 0
            for viewer in viewers:
                self._see_out(viewer, victim)
        for each in watching:
            each.result()
        checks.no_request_came_twice(self.provider.requests)
        self.provider.requests.clear()
        for viewer, (people, _) in zip(viewers, cast, strict=True):
            self._carry_on(seen_by(random.choice(people), viewer.talk), people is self.spender, random)
            checks.shown_is_stored(viewer.shown, stored := viewer.talk.events())
            checks.effects_happened_once(viewer.talk.workspace, stored)
            self.counts["events shown"] += len(viewer.shown)
        checks.no_request_came_twice(self.provider.requests)
        self.provider.requests.clear()
        for name, budget in (("ada", PLENTY), ("spender", self.budget)):
            checks.ledger_is_right(self.cluster.query, self.provider, name, self.ids[name], budget)
        assert "Traceback" not in (errors := self.cluster.errors.read_text()), errors

    def _kill(self, viewers, aim, random):
        """A moment after the first conversation reaches the phase, kill a process that it depends on."""
        lead, web = viewers[0], viewers[0].talk.person.installation
        victim = random.choice(["worker"] * 3 + ["web process"]) if self.workers else "server"
        process = self._worker_of(lead.talk) if victim == "worker" else web.process
        until(lambda: lead.phases & {aim, "finished"}, 60)
        time.sleep(0.3 * random.random() ** 2)
        for viewer in viewers:
            viewer.hands_off.set()
        self.counts.update([f"kills of a {victim}", f"kills during: {phase_of(lead.shown)}"])
        self.counts["processes that ended with it"] += len(checks.kill_and_outlast(process))
        if victim == "worker":
            self.cluster.workers.remove(process)
            worker = self.cluster.add_worker()
            self.workers[self._worker_ids()[-1]] = worker
        else:
            web.start()
        return victim

    def _worker_ids(self):
        return [id for (id,) in self.cluster.query("SELECT id FROM procrastinate_workers ORDER BY id")]

    def _worker_of(self, talk):
        job = "SELECT worker_id FROM procrastinate_jobs WHERE status = 'doing' AND lock = ?"
        [(id,)] = self.cluster.query(job, talk.id.replace("-", ""))
        # A worker that a busy machine made late for its heartbeat begins again, under a new id.
        known = [self.workers.get(each) for each in self._worker_ids()]
        return self.workers.get(id) or next(each for each in self.cluster.workers if each not in known)

    def _see_out(self, viewer, victim):
        """The turn must end with no help but answers, and each question that was left alone must still take one."""
        for approval in unanswered(viewer.shown):
            if approval["id"] not in viewer.tried:
                answer = viewer.talk.post(f"approvals/{approval['id']}", allow=True)
                assert answer.status_code == 200, f"A waiting approval was lost: {answer.text}"
                self.counts["approvals answered after the kill"] += 1
        end = allow_all(viewer.talk)
        assert end["status"] in ("done", "over_budget", *["interrupted"] * (victim != "web process")), end
        self.counts[f"turns that ended as {end['status']}"] += 1

    def _carry_on(self, talk, spends, random):
        if talk.events()[-1]["status"] == "interrupted" and random.random() < 0.7:
            assert talk.post("resume").status_code == 202
        else:
            talk.send("Carry on")
        assert (end := allow_all(talk))["status"] == ("over_budget" if spends else "done"), end


def allow_all(talk):
    def end():
        events = talk.events()
        for approval in unanswered(events):
            # An answer that was on its way at the kill may still arrive first.
            assert (answer := talk.post(f"approvals/{approval['id']}", allow=True)).status_code in (200, 409), (
                answer.text
            )
        time.sleep(0.05)
        return events[-1]["kind"] == "turn_ended" and events[-1]

    return until(end, 60)


def run(folder, seeds, services=None, worker_timeout=5):
    """With `services`, on two web processes and two workers. Returns what it counted."""
    provider = Provider()
    environment = provider.environment() | {"GREENROOM_WORKER_TIMEOUT": str(worker_timeout)}
    size = {} if services else {"webs": 1, "workers": 0}
    with contextlib.ExitStack() as stack:
        stack.callback(provider.stop)
        cluster = Cluster(folder / "home", environment | (services.environment() if services else {}), **size)
        crashes = Crashes(stack.enter_context(cluster), provider)
        stack.callback(lambda: print(*(f"{n:6} {what}" for what, n in sorted(crashes.counts.items())), sep="\n"))
        for seed in seeds:
            print(f"Seed {seed}", flush=True)
            crashes.crash(seed)
            crashes.counts["kills after which every check held"] += 1
    return crashes.counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set_up", choices=["one-machine", "cluster"])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1)
    asked = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        services = stack.enter_context(Services()) if asked.set_up == "cluster" else None
        run(folder, range(asked.first_seed, asked.first_seed + asked.kills), services)


if __name__ == "__main__":
    main()

"""A steady load on one machine and on a cluster. It fails unless what their processes hold stays flat."""

import argparse
import contextlib
import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil

from tests.support.agents import ASKING, PLAIN
from tests.support.browser import sign_up
from tests.support.cluster import Cluster, seen_by
from tests.support.script import numbers, says, shell
from tests.support.scripted_model import ScriptedModel
from tests.support.server import ended, of_kind, receive_until, reply
from tests.support.services import Services

ROUND_SECONDS = 3
KEPT_SECONDS = 300
"""How long an idle conversation keeps its sandbox, which is two processes and two file handles."""
WARM_UP_MINUTES = 7
MOST_GROWTH = {"memory, MB": 8, "other file handles": 8, "other processes": 4, "threads": 6}


def script(request):
    wants_shell = "Use the shell" in json.dumps(request["messages"][-1])
    return says("On it.") + shell("echo x >> x") if wants_shell else says(*numbers(1, 60), gap=0.002)


def use(people, browser, agents):
    """One round, which returns when its sandbox fell idle. The people are one person, at each web process."""
    talk = people[0].open(agent=agents[ASKING])
    there = seen_by(people[-1], talk)
    with there.socket() as socket:
        talk.send("Use the shell")
        asked = receive_until(socket, lambda events: of_kind("approval_requested", events))[-1]
    with talk.socket(after=asked["seq"]) as socket:
        there.post(f"approvals/{asked['id']}", allow=True).raise_for_status()
        assert receive_until(socket, ended)[-1]["status"] == "done"
    assert (talk.workspace / "x").read_text() == "x\n"
    idle_since = time.monotonic()

    plain = people[-1].open(agent=agents[PLAIN])
    with plain.socket() as socket:
        plain.send()
        receive_until(socket, reply)
        socket.close_socket()
    assert plain.finish()[-1]["status"] == "done"
    for page in ("/", "/conversations/", f"/conversations/{talk.id}/", f"/agents/{talk.agent}/"):
        browser.get(people[0].installation.url + page).raise_for_status()
    return idle_since


def measure(cluster, recent):
    """The sandboxes of `recent` conversations are left out, since their number follows the speed of the machine."""
    own = [psutil.Process(each.pid) for each in cluster.processes]
    return {
        "recent conversations": recent,
        "memory, MB": sum(each.memory_info().rss for each in own) / 1e6,
        "other file handles": sum(each.num_fds() for each in own) - 2 * recent,
        "other processes": sum(1 + len(each.children(recursive=True)) for each in own) - 2 * recent,
        "threads": sum(each.num_threads() for each in own),
    }


def soak(name, cluster, model, minutes):
    people = cluster.person("ada", "--daily-budget", "10000")
    agents = {source: people[0].agent(source) for source in (ASKING, PLAIN)}
    samples, began, shown, rounds = [], time.monotonic(), 0, []
    with httpx2.Client(timeout=30) as browser:
        sign_up(browser, people[0].link)
        while (now := time.monotonic()) < began + 60 * minutes:
            people.reverse()
            rounds.append(use(people, browser, agents))
            model.requests.clear()
            time.sleep(max(0, now + ROUND_SECONDS - time.monotonic()))
            sample = measure(cluster, sum(time.monotonic() - each < KEPT_SECONDS for each in rounds))
            if now > began + 60 * WARM_UP_MINUTES:
                samples.append(sample)
            if now >= began + 60 * shown:
                print(f"{name}, minute {shown}:", {key: round(value) for key, value in sample.items()}, flush=True)
                shown += 1
    return len(rounds), samples


def growth(samples, key):
    """From the first quarter after the warm-up to the last, by their medians."""
    quarter = len(samples) // 4
    return [statistics.median(sample[key] for sample in part) for part in (samples[:quarter], samples[-quarter:])]


def report(name, cluster, rounds, samples):
    """True if all is flat, and nothing was logged."""
    print(f"\n{name}: {rounds} rounds")
    flat = True
    for key, most in MOST_GROWTH.items():
        first, last = growth(samples, key)
        within = last - first <= most
        print(f"  {key}: {first:.0f} to {last:.0f}", "" if within else f"GREW by over {most}")
        flat &= within
    print(errors := cluster.errors.read_text(), end="")
    return flat and not errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    minutes = parser.parse_args().minutes
    if minutes < WARM_UP_MINUTES + 2:
        parser.error(f"The warm-up takes {WARM_UP_MINUTES} minutes. Give it at least two more.")
    model = ScriptedModel()
    model.otherwise = script
    with contextlib.ExitStack() as stack:
        folder, services = Path(stack.enter_context(tempfile.TemporaryDirectory())), stack.enter_context(Services())
        set_ups = {
            "One machine": Cluster(folder / "one", model.environment(), webs=1, workers=0),
            "Cluster": Cluster(folder / "cluster", model.environment() | services.environment()),
        }
        for cluster in set_ups.values():
            stack.enter_context(cluster)
        with ThreadPoolExecutor() as pool:
            runs = {name: pool.submit(soak, name, cluster, model, minutes) for name, cluster in set_ups.items()}
            for run in runs.values():
                run.add_done_callback(
                    lambda run: run.exception() and print("Failed:", repr(run.exception()), flush=True)
                )
        flat = [report(name, set_ups[name], *run.result()) for name, run in runs.items()]
    return 0 if all(flat) else 1


if __name__ == "__main__":
    sys.exit(main())

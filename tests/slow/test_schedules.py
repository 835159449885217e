"""Schedules across stops, crashes and several processes."""

import subprocess
import sys
import threading

import pytest

from tests.support.agents import ASKING
from tests.support.schedules import Scheduled
from tests.support.script import says, shell
from tests.support.server import until

pytestmark = pytest.mark.slow

SCHEDULER = """
import asyncio, os, sys
from authoring.startup import open_database
open_database()
from authoring.conversations import commands, live
from authoring.schedules.ticking import tick

async def main():
    for _ in range(3):
        await tick()
    await asyncio.gather(*(each.running.ended for each in live.loaded.values() if each.running))

if "crash" in sys.argv:
    commands.send = lambda *arguments: os._exit(9)
print("ready", flush=True)
input()
asyncio.run(main())
"""


def run_schedulers(installation, count, *arguments):
    options = {"env": installation.environment, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", SCHEDULER, *arguments], **options) for _ in range(count)]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * count
    for process in processes:
        print(file=process.stdin, flush=True)
    for process in processes:
        process.communicate(timeout=60)
    return [process.returncode for process in processes]


def test_two_schedulers_catch_up_once_and_list_the_misses(fresh, model):
    ada = fresh.start().person("ada")
    schedules = [Scheduled(ada, every_minutes=60) for _ in range(5)]
    fresh.kill()
    for each in schedules:
        each.age(210)
    assert run_schedulers(fresh, 2) == [0, 0] and len(model.requests) == 5
    fresh.start()
    for each in schedules:
        assert [run["status"] for run in each.ended()] == ["missed"] * 3 + ["done"]
    assert len(model.requests) == 5 and fresh.errors.read_text() == ""


def test_a_run_that_was_claimed_before_a_crash_starts_with_no_request(fresh, model):
    schedule = Scheduled(fresh.start().person("ada"), every_minutes=60)
    fresh.kill()
    schedule.age(61)
    assert run_schedulers(fresh, 1, "crash") == [9] and model.requests == []
    fresh.query("UPDATE schedules_run SET claimed = datetime(claimed, '-2 minutes')")
    fresh.start()
    until(lambda: fresh.query("SELECT status FROM schedules_run") == [("done",)])
    assert len(model.requests) == 1 and "began late" in schedule.runs()[0]["detail"]


def test_a_crash_during_a_run_is_reported_and_not_repeated(fresh, model):
    schedule = Scheduled(fresh.start().person("ada"), every_minutes=60)
    model.will(says("Half", hold := threading.Event()))
    schedule.post("runs")
    until(lambda: model.requests)
    fresh.restart()
    hold.set()
    assert [run["status"] for run in schedule.ended()] == ["interrupted"] and len(model.requests) == 1


def test_a_waiting_approval_is_refused_on_time_after_a_restart(fresh, model):
    schedule = Scheduled(fresh.start().person("ada"), ASKING, every_minutes=60, approval_wait_seconds=4)
    model.will(shell("touch marker"), says("I could not."))
    chat = schedule.conversation(schedule.post("runs").json())
    chat.wait_for("approval_requested")
    fresh.restart()
    assert schedule.ended()[0]["detail"] == "1 approval was refused." and not (chat.workspace / "marker").exists()


def test_the_clock_wakes_for_the_next_time(fresh, model):
    schedule = Scheduled(fresh.start().person("ada"), every_minutes=60)
    fresh.query("UPDATE schedules_schedule SET next_at = datetime('now', '+2 seconds')")
    schedule.post("pause", paused=False)
    assert [(run["cause"], run["status"]) for run in schedule.ended()] == [("timetable", "done")]

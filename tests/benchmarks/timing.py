import json
import statistics
import time

import psutil

from tests.support.server import ended, of_kind, receive_until, reply

RUNS = 9


def report(work, samples, unit="ms"):
    print(
        f"{work:<58}{statistics.median(samples):>9.1f} {unit:<6}({min(samples):.1f} to {max(samples):.1f})", flush=True
    )


def timed(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def turn(socket, text, expected):
    socket.send(json.dumps({"kind": "message", "text": text}))
    events = receive_until(socket, ended)
    assert events[-1]["status"] == "done" and expected in reply(events), events[-3:]
    assert not any(result["is_error"] for result in of_kind("tool_result", events))


def megabytes(server):
    process = psutil.Process(server.process.pid)
    return sum(each.memory_full_info().pss for each in (process, *process.children(recursive=True))) / 1e6


def first_token(person, agent):
    start = time.perf_counter()
    with person.open(agent=agent).socket() as socket:
        socket.send(json.dumps({"kind": "message", "text": "Say hello"}))
        receive_until(socket, reply)
        took = time.perf_counter() - start
        receive_until(socket, ended)
    return took * 1000


async def samples(work, runs=RUNS):
    took = []
    for _ in range(runs):
        start = time.perf_counter()
        await work()
        took.append((time.perf_counter() - start) * 1000)
    return took

"""A thousand open conversations, of which two hundred stream fifty pieces a second, while someone opens pages."""

import asyncio
import json
import re
import statistics
import time
from contextlib import AsyncExitStack

import psutil
from websockets.asyncio.client import connect

from tests.benchmarks.timing import megabytes, report, timed, turn
from tests.benchmarks.turns import AGENT
from tests.support.inside import run_in
from tests.support.server import Person

PEOPLE, OPEN, STREAMING = 20, 1000, 200
PIECES, RAMP_SECONDS = 600, 3
SENT_AT = re.compile(r"\d{10}\.\d{4}")

FILL = """
from django.test import Client
from authoring.accounts.tokens import new_token
def person(number):
    person, client = Person.objects.create(name=f"colleague{number}"), Client()
    client.force_login(person)
    return new_token(person), "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())
print(json.dumps([person(number) for number in range(%d)]))
"""


def load(bench):
    server, rows = bench.server, []
    with bench.person.open(agent=bench.agent).socket() as socket:
        turn(socket, "Say hello", "Hello")
    for token, cookie in run_in(server, FILL % PEOPLE):
        person = Person(server, token, None)
        agent = person.agent(AGENT)
        rows += [(person.open(agent=agent).id, person.headers, cookie) for _ in range(OPEN // PEOPLE)]
    root = server.url.replace("http", "ws", 1)
    programs = [(f"{root}/api/v1/conversations/{id}/socket", headers) for id, headers, _ in rows]
    pages = [(f"{root}/conversations/{id}/socket", {"Cookie": cookie, "Origin": server.url}) for id, _, cookie in rows]
    step = OPEN // STREAMING
    asyncio.run(under_load(bench, "the API's sockets", programs, slice(0, None, step)))
    asyncio.run(under_load(bench, "pages' sockets", pages, slice(1, None, step)))


async def under_load(bench, kind, addresses, streaming):
    paths = ["/", "/library/", "/conversations/", f"/agents/{bench.agent}/"]
    process, pages = psutil.Process(bench.server.process.pid), []
    for path in paths:
        bench.browser.get(path).raise_for_status()
    async with AsyncExitStack() as stack:
        sockets = [
            await stack.enter_async_context(connect(address, additional_headers=headers, proxy=None))
            for address, headers in addresses
        ]
        replies = asyncio.gather(*(reply(each, n / STREAMING) for n, each in enumerate(sockets[streaming])))
        await asyncio.sleep(RAMP_SECONDS)
        process.cpu_percent()
        until = time.monotonic() + PIECES / 50 - RAMP_SECONDS
        while time.monotonic() < until:
            path = paths[len(pages) % len(paths)]
            pages.append(await asyncio.to_thread(timed, lambda: bench.browser.get(path).raise_for_status()))  # noqa: B023
            await asyncio.sleep(0.25)
        busy, delays = process.cpu_percent(), [delay for each in await replies for delay in each]
        report(f"Over {kind}: added to a piece", delays)
        report("  at the 99th percentile", [statistics.quantiles(delays, n=100)[-1]])
        report("  a page meanwhile", pages)
        report("  the server's share of one core", [busy], "%")
        report("  its memory", [megabytes(bench.server)], "MB")


async def reply(socket, place):
    """Each piece is the time at which the model sent it. Returns how long each took to arrive."""
    await asyncio.sleep(place * RAMP_SECONDS)
    await socket.send(json.dumps({"kind": "message", "text": f"paced {PIECES}"}))
    delays = {}
    async for frame in socket:
        now = time.time()
        for sent in SENT_AT.findall(frame):
            delays.setdefault(sent, (now - float(sent)) * 1000)
        if '"turn_ended"' in frame or '"ended"' in frame:
            break
    # Pieces that the model sent late, in one go, may carry the same time.
    assert "done" in frame and len(delays) > 0.9 * PIECES, (len(delays), frame)
    return delays.values()

"""A thousand open conversations, of which two hundred stream fifty pieces a second, while someone opens pages."""

import asyncio
import gc
import json
import math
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
PIECES_A_SECOND, REPLY_SECONDS = 50, 20
RAMP_SECONDS, MEASURED_SECONDS = REPLY_SECONDS // 2, 30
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

    def open_page(path):
        bench.browser.get(path).raise_for_status()

    for path in paths:
        open_page(path)
    # A pause to collect this process's garbage would count as the server's delay.
    gc.disable()
    async with AsyncExitStack() as stack:
        stack.callback(gc.enable)
        sockets = [
            await stack.enter_async_context(connect(address, additional_headers=headers, proxy=None))
            for address, headers in addresses
        ]
        begin = time.time() + RAMP_SECONDS
        replies = asyncio.gather(*(talk(each, n / STREAMING, begin) for n, each in enumerate(sockets[streaming])))
        await asyncio.sleep(RAMP_SECONDS)
        process.cpu_percent()
        while time.time() < begin + MEASURED_SECONDS:
            pages.append(await asyncio.to_thread(timed, open_page, paths[len(pages) % len(paths)]))
            await asyncio.sleep(0.25)
        busy, memory = process.cpu_percent(), megabytes(bench.server)
        delays = [delay for each in await replies for delay in each]
    assert len(delays) > 0.8 * STREAMING * PIECES_A_SECOND * MEASURED_SECONDS, len(delays)
    report(f"Over {kind}: added to a piece", delays)
    report("  at the 99th percentile", [statistics.quantiles(delays, n=100)[-1]])
    report("  a page meanwhile", pages)
    report("  at the 95th percentile", [statistics.quantiles(pages, n=20)[-1]])
    report("  the server's share of one core", [busy], "%")
    report("  its memory", [memory], "MB")


async def talk(socket, place, begin):
    """One reply follows another, and their ends are spread evenly. Returns how long each piece took to arrive."""
    await asyncio.sleep(place * RAMP_SECONDS)
    delays, seconds = {}, RAMP_SECONDS * (1 + place)
    while (left := begin + MEASURED_SECONDS - time.time()) > 0:
        pieces = math.ceil(min(seconds, left) * PIECES_A_SECOND)
        await socket.send(json.dumps({"kind": "message", "text": f"paced {pieces}"}))
        async for frame in socket:
            # Each piece is the time at which the model sent it.
            now = time.time()
            for sent in SENT_AT.findall(frame):
                delays.setdefault(sent, (now - float(sent)) * 1000)
            if '"turn_ended"' in frame or '"ended"' in frame:
                break
        assert '"done"' in frame, frame
        seconds = REPLY_SECONDS
    return [delay for sent, delay in delays.items() if begin <= float(sent) < begin + MEASURED_SECONDS - 0.5]

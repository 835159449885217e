"""Whole processes: the server's start, and the command."""

import time

import httpx2

from tests.benchmarks.timing import megabytes, report, timed
from tests.support.agents import PLAIN


def start(server):
    client, starts = httpx2.Client(follow_redirects=True), []
    for _ in range(5):
        server.kill()
        starts.append(timed(lambda: client.get(server.start().url).raise_for_status()))
    report("Server start to first page", starts)
    time.sleep(3)
    report("Idle memory, with the model's SDK loaded", [megabytes(server)], "MB")


def commands(server):
    def run(*arguments):
        assert server.command(*arguments).returncode == 0

    (server.home.parent / "a.yaml").write_text(PLAIN)
    for arguments in (["run", "a.yaml", "-p", "Say hello"], ["validate", "a.yaml"], ["--help"]):
        report(f"greenroom {' '.join(arguments)}", [timed(run, *arguments) for _ in range(5)])

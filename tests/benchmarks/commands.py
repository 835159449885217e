"""Whole processes: the server's start, and the command."""

import shlex
import time

import httpx2

from tests.benchmarks.timing import first_token, megabytes, report, timed
from tests.support.agents import PLAIN

COMMANDS = ('run a.yaml -p "Say hello"', "validate a.yaml", "--help", "convert a.yaml --to adl", "doctor")


def start(server):
    client, starts, messages = httpx2.Client(follow_redirects=True), [], []
    person = server.person("early")
    agent = person.agent(PLAIN)
    for _ in range(5):
        server.kill()
        starts.append(timed(lambda: client.get(server.start().url).raise_for_status()))
        messages.append(first_token(person, agent))
    report("Server start to first page", starts)
    report("A message sent at that moment, to its first token", messages)
    server.restart()
    client.get(server.url).raise_for_status()
    time.sleep(2)
    report("Idle memory, with the model's SDK loaded", [megabytes(server)], "MB")
    report("The first message after that, to its first token", [first_token(person, agent)])


def commands(server):
    def run(*arguments):
        assert server.command(*arguments).returncode == 0

    (server.home.parent / "a.yaml").write_text(PLAIN)
    for command in COMMANDS:
        report(f"greenroom {command}", [timed(run, *shlex.split(command)) for _ in range(5)])
    report("greenroom user add NAME", [timed(run, "user", "add", f"person{number}") for number in range(5)])

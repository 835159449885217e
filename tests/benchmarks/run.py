"""Time the product against an instant model, so that all time is overhead. Sign-in, policies and the ledger are on."""

import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx2

from tests.benchmarks import features
from tests.benchmarks.calling import calling
from tests.benchmarks.conversations import conversations
from tests.benchmarks.documents.run import documents
from tests.benchmarks.evals import evals
from tests.benchmarks.formats import formats
from tests.benchmarks.harnesses import harnesses
from tests.benchmarks.library import library
from tests.benchmarks.timing import RUNS, first_token, megabytes, report, timed, turn
from tests.benchmarks.usage import usage
from tests.support.agents import PLAIN, with_policy
from tests.support.browser import sign_up
from tests.support.scripted_model import KEY, MODELS
from tests.support.server import Installation

AGENT = with_policy("cost_budget", max_cost_usd=1000)


def turns(person, agent):
    first_token(person, agent)
    report("New conversation to first token", [first_token(person, agent) for _ in range(RUNS)])
    later, first_call, call, long, longer = [], [], [], [], []
    for _ in range(RUNS):
        with person.open(agent=agent).socket() as socket:
            turn(socket, "Say hello", "Hello")
            later += [timed(turn, socket, "Say hello", "Hello") for _ in range(5)]
            first_call.append(timed(turn, socket, "calls 1", "Ran 1."))
            one, eleven = timed(turn, socket, "calls 1", "Ran 1."), timed(turn, socket, "calls 11", "Ran 11.")
            call.append((eleven - one) / 10)
            long.append(timed(turn, socket, "stream 2000", "2000"))
            longer.append(timed(turn, socket, "stream 8000", "8000"))
    report("A later turn, to its end", later)
    report("Each sandboxed shell call, with its model round trip", call)
    report("A turn with a first shell call, which starts the sandbox", first_call)
    report("A reply of 2,000 pieces", long)
    report("A reply of 8,000 pieces", longer)


def many_at_once(server, person, agent):
    def five_turns(socket):
        for _ in range(5):
            turn(socket, "Say hello", "Hello")

    with ExitStack() as stack, ThreadPoolExecutor(10) as pool:
        before = megabytes(server)
        sockets = [stack.enter_context(person.open(agent=agent).socket()) for _ in range(20)]
        for socket in sockets:
            turn(socket, "calls 1", "Ran 1.")
        report("Memory per live conversation that has used its shell", [(megabytes(server) - before) / 20], "MB")
        rounds = [timed(lambda: list(pool.map(five_turns, sockets[:10]))) for _ in range(5)]
        report("Turns a second, 10 conversations at once", [50_000 / took for took in rounds], "/s")


def pages(server, person, agent):
    with httpx2.Client(base_url=server.url) as browser:
        sign_up(browser, person.link)
        for name, path in (("Home", "/"), ("The studio", f"/agents/{agent}/")):
            report(f"{name} page", [timed(lambda path=path: browser.get(path).raise_for_status()) for _ in range(RUNS)])
        assets = re.findall(r'"(/static/[^"]+\.(?:js|css))"', browser.get("/").text)
        transferred = sum(int(browser.get(asset).headers["Content-Length"]) for asset in assets)
        report("JavaScript and CSS of the first page, as transferred", [transferred / 1000], "kB")
        features.large(person, browser)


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


def main():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-m", "tests.benchmarks.model"], **pipes) as model,
        tempfile.TemporaryDirectory() as folder,
    ):
        url = model.stdout.readline().strip()
        environment = {
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": url,
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{url}/v1",
            "GREENROOM_MODEL": MODELS["anthropic"],
        }
        print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}. Medians, with the lowest and highest.")
        with Installation(Path(folder, "home"), environment) as server:
            start(server)
            person = server.person("bench", "--daily-budget", "100000")
            agent = person.agent(AGENT)
            turns(person, agent)
            many_at_once(server, person, agent)
            features.tools(person)
            harnesses(server, person)
            pages(server, person, agent)
            commands(server)
            formats(server)
            evals(server)
            calling(server)
        with Installation(Path(folder, "team"), environment) as server, httpx2.Client(base_url=server.url) as browser:
            sign_up(browser, server.person("admin", "--admin").link)
            for part in (library, conversations, usage):
                part(server, browser)
    documents()
    # A child's peak memory starts at its parent's, and this process has grown.
    subprocess.run([sys.executable, "-m", "tests.benchmarks.backup"], check=True)


if __name__ == "__main__":
    main()

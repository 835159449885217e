"""What a part of the benchmark works on: a fresh server, an instant model, and a person with an agent."""

import compileall
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import httpx2

from tests.benchmarks.turns import AGENT
from tests.support.browser import sign_up
from tests.support.scripted_model import KEY, MODELS
from tests.support.server import Installation


class Bench:
    def __init__(self, server):
        self.server = server

    @cached_property
    def person(self):
        return self.server.person("bench", "--admin", "--daily-budget", "100000")

    @cached_property
    def agent(self):
        return self.person.agent(AGENT)

    @cached_property
    def browser(self):
        browser = httpx2.Client(base_url=self.server.url)
        sign_up(browser, self.person.link)
        return browser


@contextmanager
def instant_model():
    """Yields the environment that points a server at it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "tests.benchmarks.model"], **pipes) as model:
        url = model.stdout.readline().strip()
        yield {
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": url,
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{url}/v1",
            "GREENROOM_MODEL": MODELS["anthropic"],
        }


def compile_checkout():
    """As pip does for an installed copy. Under PYTHONDONTWRITEBYTECODE, each start would compile it again."""
    for package in ("authoring", "runtime"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)


@contextmanager
def fresh_bench(environment):
    compile_checkout()
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home"), environment) as server:
        yield Bench(server)

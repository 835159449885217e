"""Greenroom, with sign-in, a policy, the ledger and the stored log all on."""

import json
import time
from contextlib import ExitStack

from tests.benchmarks.peer.product import PROMPT, Reply
from tests.support.agents import with_policy
from tests.support.browser import accept_link
from tests.support.harnesses import SHARED
from tests.support.server import Installation, ended, of_kind, receive_until, reply

SHELL = "os_env:\n  sandbox: {write_paths: [.], allow_network: false}\n"


class Greenroom:
    def __init__(self, folder, harness, model_environment):
        self.harness, self.server = harness, Installation(folder / "home", model_environment)
        self.file = folder / "agent.yaml"
        self.file.write_text(self._source(shell=False))

    def _source(self, shell):
        plain = f"name: bench\nprompt: {PROMPT}\nexecutor: {{harness: {self.harness}}}\n"
        return with_policy("cost_budget", plain + SHELL * shell, max_cost_usd=1000)

    def launch(self):
        self.url = self.server.start().url

    def get_ready(self):
        (self.server.home / "harnesses").symlink_to(SHARED)
        self.person = self.server.person("bench", "--daily-budget", "100000")

    def sign_in(self, page):
        accept_link(page, f"{self.url}/{self.person.link.split('/', 3)[3]}")

    def agent(self, shell):
        return self.person.agent(self._source(shell))

    def open(self, agent):
        return GreenroomChat(self.person.open(agent=agent))

    def run(self, text):
        return self.server.command("run", self.file, "-p", text)


class GreenroomChat:
    def __init__(self, conversation):
        self.workspace, self.held = conversation.workspace, ExitStack()
        self.socket = self.held.enter_context(conversation.socket())

    def say(self, text):
        """A socket that is cut raises, and so fails the measurement."""
        self.socket.send(json.dumps({"kind": "message", "text": text}))
        events = receive_until(self.socket, lambda events: events[-1]["kind"] in ("text", "turn_ended"))
        began = time.perf_counter()
        if not ended(events):
            events += receive_until(self.socket, ended)
        end = time.perf_counter()
        assert events[-1]["status"] == "done", events[-3:]
        assert not any(result["is_error"] for result in of_kind("tool_result", events)), events
        return Reply(reply(events), began, end)

    def close(self):
        self.held.close()

"""Omnigent, in a home of its own, with no sign-in, policy, telemetry or generated titles to slow it."""

import io
import json
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path

import httpx2

from tests.benchmarks.peer.isolation import isolated
from tests.benchmarks.peer.omnigent_chat import OmnigentChat
from tests.benchmarks.peer.product import PROMPT
from tests.support.scripted_model import KEY, MODELS
from tests.support.waiting import until

PORT = 6767
MODEL_OF = {"openai-agents": MODELS["openai"], "claude-sdk": MODELS["anthropic"]}
SHELL = {
    "type": "caller_process",
    "cwd": ".",
    "sandbox": {"type": "linux_bwrap", "write_paths": ["."], "allow_network": False},
}
# Without these it would wait for a network that is not there.
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "DISABLE_TELEMETRY": "true",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OMNIGENT_DISABLE_TELEMETRY": "true",
    "OMNIGENT_DISABLE_CATALOG_LOOKUP": "1",
    "OMNIGENT_NO_UPDATE_CHECK": "1",
    "OMNIGENT_HOST_NO_OPEN": "1",
}


def settings(model_url):
    common = {"api_key": KEY, "pricing": {"input_per_million": 3.0, "output_per_million": 15.0}}
    openai = {"base_url": f"{model_url}/v1", "wire_api": "responses", "models": {"default": MODELS["openai"]}}
    anthropic = {"base_url": model_url, "models": {"default": MODELS["anthropic"]}}
    gateway = {"kind": "gateway", "default": True, "openai": common | openai, "anthropic": common | anthropic}
    return {"telemetry": False, "providers": {"scripted": gateway}}


class Omnigent:
    url = f"http://127.0.0.1:{PORT}"

    def __init__(self, folder, harness, model_url, venv):
        assert isolated(), "Omnigent runs only without a network."
        self.folder, self.harness, self.program = folder, harness, venv / "bin/omnigent"
        for name in ("home/.omnigent", "work", "t", "bin"):
            (folder / name).mkdir(parents=True)
        (folder / "home/.omnigent/config.yaml").write_text(json.dumps(settings(model_url)))
        (folder / "work/agent.yaml").write_bytes(self._source(shell=False))
        (folder / "bin/claude").symlink_to(next(venv.glob("lib/*/site-packages/claude_agent_sdk/_bundled/claude")))
        passed_on = OFFLINE | {"OMNIGENT_HARNESS_TMP_PARENT": str(folder / "t")}
        environment = passed_on | {
            "OMNIGENT_RUNNER_ENV_PASSTHROUGH": ",".join(passed_on),
            "HOME": str(folder / "home"),
            "TMPDIR": str(folder / "t"),
            "PATH": f"{folder}/bin:{venv}/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "IS_SANDBOX": "1",  # Claude Code refuses to run as root otherwise.
        }
        self.options = {"env": environment, "cwd": folder / "work", "stdin": subprocess.DEVNULL}
        headers = {"Origin": self.url, "X-Omnigent-Background-Session-Titles": "off"}
        self.http = httpx2.Client(base_url=f"{self.url}/v1/", headers=headers, timeout=60, trust_env=False)

    def _source(self, shell):
        executor = {"harness": self.harness, "model": MODEL_OF[self.harness]}
        agent = {"name": "worker" if shell else "plain", "prompt": PROMPT, "executor": executor}
        return json.dumps(agent | ({"os_env": SHELL} if shell else {})).encode()

    def _spawn(self, *arguments):
        with (self.folder / f"{arguments[0]}.log").open("a") as log:
            subprocess.Popen([self.program, *arguments], stdout=log, stderr=log, **self.options)

    def ask(self, method, path, **options):
        response = self.http.request(method, path, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text[:400]}"
        return response.json()

    def launch(self):
        self._spawn("server", "--port", str(PORT), "--no-open")

    def get_ready(self):
        def online():
            time.sleep(0.1)
            return [host for host in self.ask("GET", "hosts")["hosts"] if host["status"] == "online"]

        self._spawn("host", "--server", self.url, "--non-interactive", "--no-open")
        self.host = until(online, 60)[0]["host_id"]

    def sign_in(self, page):
        """A local server asks for none."""

    def agent(self, shell):
        source, bundle = self._source(shell), io.BytesIO()
        with tarfile.open(fileobj=bundle, mode="w:gz") as archive:
            member = tarfile.TarInfo("agent.yaml")
            member.size = len(source)
            archive.addfile(member, io.BytesIO(source))
        files = {"bundle": ("agent.tar.gz", bundle.getvalue())}
        session = self.ask("POST", "sessions", data={"metadata": "{}"}, files=files)["session_id"]
        return self.ask("GET", f"sessions/{session}")["agent_id"]

    def open(self, agent):
        workspace = tempfile.mkdtemp(dir=self.folder / "work")
        session = self.ask("POST", "sessions", json={"agent_id": agent, "host_id": self.host, "workspace": workspace})
        return OmnigentChat(self, f"sessions/{session['id']}", Path(workspace))

    def run(self, text):
        command = [self.program, "run", "agent.yaml", "-p", text]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **self.options)

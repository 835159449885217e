"""A real `greenroom serve` process, and a person who uses its API."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx2
import psycopg
from psycopg.adapt import Loader
from websockets.sync.client import connect

from tests.support.services import postgres_program
from tests.support.waiting import PATIENCE_SECONDS, until

GREENROOM = str(Path(sys.executable).with_name("greenroom"))


class AsSqliteKeepsIt(Loader):
    def load(self, data):
        return bytes(data).decode().replace("-", "")


class Installation:
    services = None
    """With these, one that names no database is a web process and a worker on PostgreSQL and Redis."""

    def __init__(self, home, environment=None, program=GREENROOM, workers=1):
        """`workers` start and end with it, if the environment asks for several machines."""
        self.home, self.program, self.port = Path(home), program, 0
        inherited = {
            k: v
            for k, v in os.environ.items()
            if not k.startswith(("ANTHROPIC_", "OPENAI_", "GREENROOM_", "DJANGO_", "DATABASE_URL", "REDIS_URL"))
        }
        self.environment = (
            inherited | {"GREENROOM_HOME": str(home), "GREENROOM_STOP_SECONDS": "1"} | (environment or {})
        )
        if self.services and "DATABASE_URL" not in self.environment:
            self.environment |= self.services.environment()
        self.errors = self.home.with_name(f"{self.home.name}.log")
        self.process, self.workers = None, []
        self._workers_wanted = workers if "REDIS_URL" in self.environment else 0

    def command(self, *arguments, **options):
        options = {"input": "", "cwd": self.home.parent, "timeout": 120} | options
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, **options)

    def start(self, command=None):
        command = command or [self.program, "serve", "--no-open", "--port", str(self.port)]
        with self.errors.open("a") as errors:
            self.process = subprocess.Popen(
                command, env=self.environment, cwd=self.home.parent, stdout=subprocess.PIPE, stderr=errors, text=True
            )
        self.workers = [self._launch_worker() for _ in range(self._workers_wanted)]
        found = re.search(r"http://127.0.0.1:(\d+)", self.process.stdout.readline())
        assert found, self.errors.read_text()
        self.url, self.port = found[0], int(found[1])
        for worker in self.workers:
            self._once_ready(worker)
        return self

    def new_worker(self):
        return self._once_ready(self._launch_worker())

    def _launch_worker(self):
        with self.errors.open("a") as errors:
            return subprocess.Popen(
                [self.program, "worker"], env=self.environment, stdout=subprocess.PIPE, stderr=errors, text=True
            )

    def _once_ready(self, worker):
        assert "ready" in worker.stdout.readline(), self.errors.read_text()
        return worker

    def first_link(self):
        return next(line.strip() for line in self.process.stdout if "/welcome/" in line)

    def kill(self):
        for process in filter(None, [self.process, *self.workers]):
            process.kill()
            process.wait()
            process.stdout.close()

    def restart(self):
        self.kill()
        self.start()

    def person(self, name, *options):
        added = self.command("user", "add", name, *options)
        assert added.returncode == 0, added.stderr
        return Person(self, self.command("user", "token", name).stdout.strip(), added.stdout.strip())

    def query(self, sql, *values):
        if url := self.environment.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                database.adapters.register_loader("uuid", AsSqliteKeepsIt)
                rows = database.execute(sql.replace("%", "%%").replace("?", "%s"), values)
                return rows.fetchall() if rows.description else []
        with closing(sqlite3.connect(self.home / "greenroom.sqlite3", timeout=20)) as database, database:
            return database.execute(sql, values).fetchall()

    def stored_bytes(self):
        """All that someone with a copy of the database could read."""
        if url := self.environment.get("DATABASE_URL"):
            return subprocess.run([postgres_program("pg_dump"), url], capture_output=True, check=True).stdout
        return b"".join(path.read_bytes() for path in self.home.glob("greenroom.sqlite3*"))

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()


class Person:
    def __init__(self, installation, token, link):
        self.installation, self.link = installation, link
        self.headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx2.Client(base_url=f"{installation.url}/api/v1/", headers=self.headers, timeout=30)

    def agent(self, source, **fields):
        response = self.http.post("agents", json={"source": source, **fields})
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def talk_to(self, source):
        return self.open(agent=self.agent(source))

    def open(self, **body):
        response = self.http.post("conversations", json=body)
        assert response.status_code == 201, response.text
        return Conversation(self, **response.json())


class Conversation:
    def __init__(self, person, id, agent):
        self.person, self.id, self.agent, self.seen = person, id, agent, 0
        self.workspace = person.installation.home / "workspaces" / id.replace("-", "")

    def draft(self):
        return self.person.http.get(f"agents/{self.agent}").json()

    def post(self, route, **body):
        return self.person.http.post(f"conversations/{self.id}/{route}", json=body)

    def send(self, text="Go"):
        self.seen = len(self.events())
        assert self.post("messages", text=text).status_code == 202

    def events(self, after=0):
        page = self.person.http.get(f"conversations/{self.id}/events", params={"after": after}).json()
        return page["events"] + (self.events(page["events"][-1]["seq"]) if page["more"] else [])

    def wait_for(self, kind, count=1, seconds=PATIENCE_SECONDS):
        """The events of that kind since the last message."""

        def enough():
            found = of_kind(kind, self.events(self.seen))
            return found if len(found) >= count else None

        return until(enough, seconds)

    def finish(self, seconds=PATIENCE_SECONDS):
        self.wait_for("turn_ended", seconds=seconds)
        return self.events(self.seen)

    def turn(self, text="Go"):
        self.send(text)
        return self.finish()

    def socket(self, after=0, **options):
        address = f"ws://127.0.0.1:{self.person.installation.port}/api/v1/conversations/{self.id}/socket?after={after}"
        return connect(address, **{"additional_headers": self.person.headers, "proxy": None} | options)


def of_kind(kind, events):
    return [event for event in events if event["kind"] == kind]


def reply(events):
    return "".join(event["text"] for event in of_kind("text", events))


def receive_until(socket, condition, seconds=PATIENCE_SECONDS):
    events = []
    while not (events and condition(events)):
        events.append(json.loads(socket.recv(timeout=seconds)))
    return events


def ended(events):
    return events[-1]["kind"] == "turn_ended"

"""Real PostgreSQL and Redis on loopback, for as long as a test session lasts."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import psycopg

from tests.support.waiting import until

# PostgreSQL refuses to run as root.
USER = {"user": "nobody"} if os.geteuid() == 0 else {}
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    return shutil.which(name) or str(max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")))


class Postgres:
    def __init__(self):
        self.folder, self.port, self.numbers = (
            tempfile.mkdtemp(prefix="greenroom-postgres-"),
            free_port(),
            itertools.count(),
        )
        if USER:
            shutil.chown(self.folder, USER["user"])
        command = [postgres_program("initdb"), "-U", "greenroom", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N"]
        subprocess.run([*command, self.folder], check=True, cwd="/", stdout=subprocess.DEVNULL, **USER)
        self.start()

    def start(self):
        options = ["-p", str(self.port), "-h", "127.0.0.1", "-k", "", "-F", "-N", "300"]
        self.process = subprocess.Popen(
            [postgres_program("postgres"), "-D", self.folder, *options], cwd="/", **QUIET, **USER
        )
        until(self._ready)

    def _ready(self):
        try:
            return psycopg.connect(self.url("postgres")).close() is None
        except psycopg.OperationalError:
            return False

    def url(self, name):
        return f"postgres://greenroom@127.0.0.1:{self.port}/{name}"

    def new_database(self, template="template0"):
        name = f"greenroom_{next(self.numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def stop(self):
        """At once, as in a crash."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""], **QUIET
        )
        until(lambda: answers(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()


class Services:
    def __enter__(self):
        self.postgres, self.redis = Postgres(), Redis()
        return self

    def environment(self, migrated=True):
        """For one installation, with a database of its own."""
        database = self.postgres.new_database(self._template) if migrated else self.postgres.new_database()
        return {"DATABASE_URL": database, "REDIS_URL": self.redis.url}

    @cached_property
    def _template(self):
        """Copying a database takes a small part of the time that migrating one does."""
        empty = self.environment(migrated=False)
        with tempfile.TemporaryDirectory() as home:
            command = [sys.executable, "-c", "from authoring.startup import open_database; open_database()"]
            subprocess.run(command, env=os.environ | empty | {"GREENROOM_HOME": home}, check=True)
        return empty["DATABASE_URL"].rpartition("/")[2]

    def __exit__(self, *error):
        self.redis.stop()
        self.postgres.stop()
        shutil.rmtree(self.postgres.folder)

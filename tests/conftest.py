import os
import threading
import time
import uuid

import pytest
from django.conf import settings as django_settings
from django.db import connections
from hypothesis import HealthCheck, settings

from authoring.storage import database
from tests.support.cast import cast_of
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Installation
from tests.support.services import Services
from tests.support.waiting import until

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--on-postgres",
        action="store_true",
        help="Use real PostgreSQL, and run each installation as a web process and a worker, with Redis.",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("on_postgres"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("one_machine")])
        items[:] = [item for item in items if not item.get_closest_marker("one_machine")]


@pytest.fixture(scope="session", autouse=True)
def chosen_database(request):
    if request.config.getoption("on_postgres"):
        Installation.services = request.getfixturevalue("services")
        django_settings.DATABASES["default"]["PORT"] = Installation.services.postgres.port
        os.environ.pop("DATABASE_URL")


@pytest.fixture(scope="session")
def django_db_modify_db_settings(chosen_database):
    """Each of pytest's processes has a server of its own, so the test database needs no other name."""


@pytest.fixture(autouse=True)
def within_one_day():
    """Budgets begin again at midnight, UTC, so a test that would run into it waits."""
    if (left := -time.time() % 86400) < 10:
        time.sleep(left)


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    """The threads of `in_database` keep their connections, and PostgreSQL drops no database that has one."""
    yield
    all_there = threading.Barrier(database.THREADS)

    def disconnect(_):
        all_there.wait()
        connections.close_all()

    list(database._threads.map(disconnect, range(database.THREADS)))


@pytest.fixture(scope="session")
def model_server():
    server = ScriptedModel()
    yield server
    server.stop()


@pytest.fixture
def model(model_server):
    model_server.reset()
    return model_server


@pytest.fixture(scope="session")
def services():
    with Services() as started:
        yield started


@pytest.fixture(scope="session")
def shared_server(model_server, tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("server") / "home", model_server.environment()) as installation:
        yield installation


@pytest.fixture
def server(shared_server, model):
    """A running app that tests share. Whatever it logs as an error fails the test."""
    shared_server.errors.write_text("")
    yield shared_server

    def is_quiet():
        """A turn or a timer that was left behind would take the next test's steps, and add to its bill."""
        awake = shared_server.query("select id from conversations_conversation where awake")
        for (id,) in awake:
            cast_of(shared_server).admin.http.post(f"conversations/{uuid.UUID(id)}/cancel")
        return not awake

    until(is_quiet)
    assert shared_server.errors.read_text() == ""


@pytest.fixture(scope="session")
def shared_person(shared_server):
    return shared_server.person("ada", "--daily-budget", "1000")


@pytest.fixture
def ada(server, shared_person):
    return shared_person


@pytest.fixture
def fresh(model, tmp_path):
    """An installation of the test's own, not yet started."""
    installation = Installation(tmp_path / "home", model.environment() | {"GREENROOM_WORKER_TIMEOUT": "4"})
    yield installation
    installation.kill()

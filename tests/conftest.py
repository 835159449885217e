import os

import pytest
from django.conf import settings as django_settings
from hypothesis import settings

from tests.support.scripted_model import ScriptedModel
from tests.support.server import Installation
from tests.support.services import Services

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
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

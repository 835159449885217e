import pytest
from hypothesis import settings

from tests.support.scripted_model import ScriptedModel
from tests.support.server import Installation
from tests.support.services import Services

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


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
    installation = Installation(tmp_path / "home", model.environment())
    yield installation
    installation.kill()

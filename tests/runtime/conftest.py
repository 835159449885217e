import pytest

from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.models.catalog import Catalog, providers_in
from runtime.network import Reach
from runtime.sandbox.grants import Place
from runtime.server_settings import ServerSettings
from tests.support.sandbox import Tools
from tests.support.talk import Talk


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


@pytest.fixture
def dialect():
    return "anthropic"


@pytest.fixture
async def catalog(model, dialect):
    environment = model.environment(dialect)
    catalog = Catalog(providers_in(environment), environment["GREENROOM_MODEL"])
    yield catalog
    await catalog.close()


@pytest.fixture
async def talk(catalog, workspace):
    talks = []

    def begin(source, secrets=None, settings=None, private_hosts=()):
        """`settings` is the server's, as a dict that the test may change later."""
        place = Place(workspace, reach=Reach(private_hosts))
        current = lambda: ServerSettings.model_validate({} if settings is None else settings)  # noqa: E731
        talks.append(
            Talk(source, Host(catalog, MemoryLedger(), place, workspace.parent / "results", secrets or {}, current))
        )
        return talks[-1]

    yield begin
    for each in talks:
        await each.agent.close()


@pytest.fixture
def play(talk, model):
    async def play(source, *steps, **options):
        model.will(*steps)
        conversation = talk(source, **options)
        conversation.ended = await conversation.turn()
        return conversation

    return play


@pytest.fixture
async def boxed(workspace):
    opened = []

    def box(place=None, **granted):
        opened.append(Tools(Place(workspace, **(place or {})), **granted))
        return opened[-1]

    yield box
    for tools in opened:
        await tools.sandbox.close()

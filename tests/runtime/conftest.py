import pytest

from runtime.agent import Agent
from runtime.events import EVENT, Message
from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.log import Log
from runtime.models.catalog import Catalog, providers_in
from runtime.network import Reach
from runtime.running import Running, recover
from runtime.sandbox.grants import Place
from runtime.server_settings import ServerSettings
from runtime.spec.reader import read_agent
from tests.support.sandbox import Tools


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


@pytest.fixture
def dialect():
    return "anthropic"


class Talk:
    """One conversation with an agent, on the real SDK and in the real sandbox."""

    def __init__(self, source, host):
        self.spec, self.host, self.log = read_agent(source).runnable(), host, Log("test")
        self.agent = Agent.of(self.spec)

    def start(self, text="Go"):
        self.begun = len(self.log.events)
        self.log.append(Message(text=text))
        self.running = Running(self.log, self.agent.run(self.log, self.host))

    async def turn(self, text="Go"):
        self.start(text)
        return await self.running.ended

    async def restart(self):
        """Go on from what was stored, as a new process would."""
        await self.log.flush()
        stored = [EVENT.validate_json(event.model_dump_json()) for event in self.log.events]
        self.running.stop()
        await self.running.ended
        await self.agent.close()
        self.log = Log("test", stored)
        recover(self.log)
        assert self.log.transcript.waiting
        self.running = Running(self.log, self.agent.run(self.log, self.host))

    async def wait_for(self, kind, count=1):
        await self.log.until(lambda: len(self.events(kind)) >= count or self.events("turn_ended"))
        return self.events(kind)[count - 1]

    def events(self, kind):
        return [event for event in self.log.events[self.begun :] if event.kind == kind]

    @property
    def reply(self):
        return "".join(event.text for event in self.events("text"))

    @property
    def results(self):
        by_id = {result.id: result for result in self.events("tool_result")}
        return [by_id[call.id] for call in self.events("tool_call")]

    @property
    def outcomes(self):
        return ["refused" if result.refused else "failed" if result.is_error else "ran" for result in self.results]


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

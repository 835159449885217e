import pytest

from runtime.events import Message
from runtime.ledger import MemoryLedger
from runtime.log import Log
from runtime.models.catalog import Catalog, providers_in
from runtime.run import Host, run_agent
from runtime.sandbox.grants import Place
from runtime.sandbox.sandbox import Sandbox
from runtime.spec.reader import read_agent
from runtime.turn import Running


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
        self.sandbox = Sandbox(self.spec.os_env, host.place)

    def start(self, text="Go"):
        self.begun = len(self.log.events)
        self.log.append(Message(text=text))
        self.running = Running(self.log, run_agent(self.spec, self.sandbox, self.log, self.host))

    async def turn(self, text="Go"):
        self.start(text)
        return await self.running.ended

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

    def begin(source):
        talks.append(Talk(source, Host(catalog, MemoryLedger(), Place(workspace))))
        return talks[-1]

    yield begin
    for each in talks:
        await each.sandbox.close()


@pytest.fixture
def play(talk, model):
    async def play(source, *steps):
        model.will(*steps)
        conversation = talk(source)
        conversation.ended = await conversation.turn()
        return conversation

    return play

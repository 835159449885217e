"""What a turn runs on the server: the pinned version of an agent, or the builder on its draft."""

from pathlib import Path

from django.conf import settings

from authoring import home
from authoring.agents import drafts
from authoring.agents.models import Agent
from authoring.budgets.ledger import DatabaseLedger
from authoring.builder.builder import build
from authoring.builder.draft import Saved, Stale
from authoring.conversations.models import Conversation
from authoring.database import in_database
from authoring.installation.catalog import current_catalog
from authoring.refusals import Conflict
from runtime import agent as runtime
from runtime.host import Host
from runtime.log import Log
from runtime.network import Reach
from runtime.sandbox.grants import Place
from runtime.spec.reader import Reading


class StoredDraft:
    """The builder's view of an agent in the database."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation

    async def load(self) -> Saved:
        agent = await in_database(self._agent)
        return Saved(agent.version, agent.draft.source if agent.draft else "")

    async def read(self, source: str) -> Reading:
        return await in_database(lambda: drafts.read_change(self._agent(), source))

    async def save(self, source: str, base: int) -> int:
        return await in_database(self._save, source, base)

    def _agent(self) -> Agent:
        return Agent.objects.select_related("draft").get(id=self.conversation.agent_id)

    def _save(self, source: str, base: int) -> int:
        agent = self._agent()
        try:
            drafts.save(agent, self.conversation.person, source, base, "Written by the builder")
        except Conflict as conflict:
            raise Stale from conflict
        return agent.version


class Work:
    def __init__(self, conversation: Conversation, log: Log) -> None:
        self.conversation, self.log = conversation, log
        self.draft = StoredDraft(conversation) if conversation.version is None else None
        self._agent: runtime.Agent | None = None

    async def run(self) -> None:
        ledger = DatabaseLedger(self.conversation.person_id, self.conversation.agent_id)
        host = Host(await current_catalog(), ledger, place_for(self.conversation.workspace), self.conversation.results)
        if self.draft:
            return await build(self.draft, self.log, host)
        if self._agent is None:
            assert self.conversation.version
            spec = drafts.read_version(self.conversation.agent, self.conversation.version).runnable()
            self._agent = runtime.Agent.of(spec)
        return await self._agent.run(self.log, host)

    async def rest(self) -> None:
        """Give back the sandbox. The next tool call starts another."""
        if self._agent:
            await self._agent.close()


def place_for(workspace: Path) -> Place:
    return Place(workspace, hidden=[home.folder()], reach=Reach(settings.PRIVATE_HOSTS))

"""What a turn runs on the server: the pinned version of an agent, or the builder on its draft."""

from collections.abc import Mapping

from authoring.agents import drafts
from authoring.builder.builder import build
from authoring.conversations.hosting import host_for
from authoring.conversations.models import Conversation
from authoring.conversations.stored_draft import StoredDraft
from authoring.installation.halts import refuse_if_halted
from authoring.secrets import store
from authoring.storage.database import in_database
from runtime.agent import AgentRunner
from runtime.log import Log
from runtime.sandbox.grants import Place
from runtime.spec.reader import Reading


class Work:
    def __init__(self, conversation: Conversation, log: Log) -> None:
        self.conversation, self.log = conversation, log
        self.draft = StoredDraft(conversation) if conversation.version is None else None
        self._agent: AgentRunner | None = None
        self._given: tuple[Mapping[str, str], Place] | None = None

    async def reading(self) -> Reading | None:
        """Of the pinned version. What the server lacks is asked afresh, since an admin can switch a flag off."""
        agent, version = self.conversation.agent, self.conversation.version
        return await in_database(drafts.read_version, agent, version) if version else None

    async def run(self) -> None:
        refuse_if_halted(self.conversation.agent_id)
        each, reading = self.conversation, await self.reading()
        host = await host_for(
            each.person_id, each.agent_id, reading.spec if reading else None, each.workspace, each.results
        )
        if reading is None:
            return await build(StoredDraft(each), self.log, host)
        spec = reading.including(store.missing(reading.runnable(), dict(host.secrets))).runnable()
        # Sandboxes and servers keep what they were started with.
        if (host.secrets, host.place) != self._given:
            await self.rest()
        self._agent, self._given = self._agent or AgentRunner.of(spec), (host.secrets, host.place)
        return await self._agent.run(self.log, host)

    async def rest(self) -> None:
        """Give back the sandboxes and servers. The next turn starts them again."""
        if self._agent:
            await self._agent.close()

"""One person's agents on this server, for one MCP request."""

import contextlib
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.core.cache import cache
from mcp import types

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Summary
from authoring.calling import names, talking
from authoring.calling.answers import Approvals, Tell
from authoring.calling.mcp_listing import tools_for
from authoring.calling.mcp_server import CallFailed, answered
from authoring.calling.offers import Call
from authoring.conversations import commands, live
from authoring.conversations.models import Conversation
from authoring.refusals import Refused
from authoring.storage.database import in_database

ORIGIN = "mcp"
CANCELLED = "cancelled"
LONGEST_CALL_SECONDS = 86_400


@dataclass(frozen=True)
class ServedAgents:
    person: Person
    approvals: Approvals
    only: Sequence[str]
    """The agents that the address names. With none, all are on offer."""
    session: str
    """Empty unless the host speaks a version of MCP that cancels by a second request."""
    request_id: object = None

    async def tools(self) -> list[types.Tool]:
        try:
            agents = await in_database(self._agents)
        except Refused as refusal:
            raise CallFailed(str(refusal)) from None
        return await tools_for(self.person, agents)

    async def call(self, name: str, call: Call, progress: Tell) -> types.CallToolResult:
        try:
            commands.check_message(call.message)
            conversation = await in_database(self._conversation, name, call)
            if call.conversation_id and call.params:
                await self._check_params(conversation, call)
            if self.session and not await in_database(cache.add, self._key, conversation.id, LONGEST_CALL_SECONDS):
                raise Refused("This request was cancelled, or its id is still in use.")
            try:
                return await answered(
                    lambda: talking.ask(conversation, call.message, self.approvals, progress=progress), progress
                )
            finally:
                if self.session:
                    await in_database(cache.delete, self._key)
        except Refused as refusal:
            raise CallFailed(str(refusal)) from None

    async def cancel(self) -> None:
        """The request may be with another process, or may not have got as far as its turn."""
        noted = await in_database(cache.get_or_set, self._key, CANCELLED, 60)
        calls = Conversation.objects.of(self.person)
        if isinstance(noted, UUID) and (conversation := await in_database(calls.filter(id=noted).first)):
            await talking.stop(conversation)

    @property
    def _key(self) -> str:
        return "mcp-" + hashlib.sha256(repr((self.person.id, self.session, self.request_id)).encode()).hexdigest()

    def _agents(self) -> list[Summary]:
        return list({names.find_model(self.person, name) for name in set(self.only)}) or names.agents_of(self.person)

    def _conversation(self, name: str, call: Call) -> Conversation:
        agent = names.load(self.person, names.find(self._agents(), name, names.as_tool))
        if not call.conversation_id:
            return talking.begin(self.person, agent, call.params, ORIGIN)
        # Not the person's own chats, with what they said and allowed there.
        calls = Conversation.objects.of(self.person).filter(agent=agent, origin=ORIGIN)
        with contextlib.suppress(ValueError, Conversation.DoesNotExist):
            return calls.get(id=UUID(call.conversation_id))
        raise Refused("No call to this agent has that conversation_id. Leave it out to begin a conversation.")

    async def _check_params(self, conversation: Conversation, call: Call) -> None:
        assert conversation.version
        spec = (await in_database(drafts.read_version, conversation.agent, conversation.version)).spec
        async with live.watching(conversation) as log:
            try:
                if spec:
                    call.check_continues(spec, log.transcript.tree.params)
            except ValueError as error:
                raise Refused(str(error)) from error

"""The builder's view of an agent in the database, with the rights of the person who talks to it."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q

from authoring.accounts.models import Person
from authoring.agents import consent, drafts
from authoring.agents.models import Agent, Version
from authoring.agents.server_trial import cleared, servers_of, try_server
from authoring.builder.draft import Saved, Stale
from authoring.conversations.models import Conversation
from authoring.documents.shelf import Shelf
from authoring.evals.running import run_for_builder
from authoring.evals.state import state_of
from authoring.refusals import Conflict, Refused
from authoring.secrets.models import Secret
from authoring.storage.database import in_database
from runtime.evals.results import Result
from runtime.events import Notice
from runtime.host import Host
from runtime.knowledge.citations import SEARCH
from runtime.spec.editing.knowledge_edits import FOLDER
from runtime.spec.problems import did_you_mean
from runtime.spec.reader import Package, Reading
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import Tool, ToolFailed

AGENTS_SHOWN = 50


class StoredDraft:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.person_id, self.agent_id = conversation.person_id, conversation.agent_id

    async def load(self) -> Saved:
        """In our own keys, which are the ones that the builder knows. It is converted only when a change is saved."""
        return await in_database(self._load)

    async def read(self, source: str) -> Reading:
        agent, ours = await in_database(self._agent_in_our_keys)
        return await in_database(drafts.read_change, agent, source, ours is not None)

    async def save(self, source: str, base: int, confirmed: bool) -> int:
        @transaction.atomic
        def save() -> int:
            (agent, ours), person = self._agent_in_our_keys(), self.conversation.person
            if agent.version != base:
                raise Stale
            if ours:
                drafts.make_ours(agent, person)
            drafts.save(agent, person, source, agent.version, "Written by the builder", by_hand=confirmed)
            return agent.version

        try:
            return await in_database(save)
        except Conflict as conflict:
            raise Stale from conflict

    async def check_accepted(self, version: int, spec: AgentSpec) -> None:
        if question := await in_database(consent.question_for, self.person_id, self.agent_id, version, spec):
            raise ToolFailed(f"Nothing ran. {question} The person must first accept that, on the Overview tab.")

    async def run_evals(self, saved: Saved, names: Sequence[str], host: Host) -> list[Result]:
        try:
            return await run_for_builder(self.person_id, self.agent_id, saved.version, names, host.limits)
        except Refused as refusal:
            raise ToolFailed(f"Nothing ran. {refusal}") from refusal

    async def eval_state(self, saved: Saved) -> Notice:
        state = await in_database(lambda: state_of(Version.objects.get(agent=self.agent_id, number=saved.version)))
        return Notice(text=f"Version {saved.version}: {state}", good=state.tested)

    async def server_tools(self, name: str) -> list[Tool]:
        agent = await in_database(self._agent)
        servers = {str(server.location[-1]): server for server in await in_database(servers_of, agent)}
        if name not in servers:
            advice = did_you_mean(name, servers) if servers else "Save it there first."
            raise ToolFailed(f'The draft has no MCP server "{name}". {advice}')
        spec = await in_database(cleared, self.person_id, agent, servers[name])
        return await try_server(self.person_id, agent.id, spec, servers[name], lambda warning: None, by_builder=True)

    async def secret_names(self) -> list[str]:
        granted = Q(team__memberships__person=self.person_id, grants__agent=self.agent_id)
        names = Secret.objects.filter(Q(person=self.person_id) | granted).values_list("name", flat=True)
        return await in_database(lambda: sorted(set(names)))

    async def other_agents(self) -> list[str]:
        def described() -> list[str]:
            agents = Agent.objects.visible_to(self.conversation.person).exclude(id=self.agent_id).without_texts()
            recent = agents.order_by("-updated")[:AGENTS_SHOWN]
            return [f"{a.name}, by {a.owner.name}: {a.current.about[:200]}" for a in recent if a.current]

        return await in_database(described)

    def _load(self) -> Saved:
        agent, ours = self._agent_in_our_keys()
        source = (ours or drafts.package_of(agent.draft)).source
        documents = Shelf(Person(id=self.person_id), agent).documents()
        spec = drafts.spec_of(agent, agent.draft) if documents else None
        knowledge = spec.knowledge if spec else [FOLDER] if documents else []
        may_search = spec is None or spec.allows(SEARCH)
        return Saved(agent.version, source, agent.published_id is not None, knowledge, documents, may_search)

    def _agent_in_our_keys(self) -> tuple[Agent, Package | None]:
        agent = self._agent()
        try:
            return agent, drafts.as_ours(agent.draft)
        except Refused:
            return agent, None

    def _agent(self) -> Agent:
        return Agent.objects.select_related("draft").get(id=self.agent_id)

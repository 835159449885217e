"""A person's agents as MCP tools. A version's file is read once, and what the person accepted is read every time."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from mcp import types

from authoring.accounts.models import Person
from authoring.agents import consent
from authoring.agents.models import Summary, Version
from authoring.calling import names, talking
from authoring.calling.mcp_server import as_tool
from authoring.installation.server_settings import server_settings
from authoring.secrets import store
from authoring.storage.database import in_database
from runtime.spec.own_files import Given
from runtime.spec.reader import read_agent
from runtime.spec.schema import ParamSpec

FILES_AT_ONCE = 20
"""So that a long list does not keep turns from the database."""
MOST_KEPT = 10_000


@dataclass(frozen=True)
class Offer:
    about: str
    params: Mapping[str, ParamSpec]
    asks: consent.Asks


Key = tuple[UUID, int, bool]
"""The agent, its version, and whether agents may leave the sandbox: all that an offer depends on."""
_kept: dict[Key, Offer | None] = {}


async def tools_for(person: Person, agents: Sequence[Summary]) -> list[types.Tool]:
    accepted = await in_database(consent.accepted_by, person.id)
    offers = await _offers([agent for agent in agents if agent.id in accepted])
    uses = [use for offer in offers.values() for use in offer.asks.secrets]
    own = await in_database(store.own_for, person.id, uses)
    # Reversed once, because that would be most of the work for each tool.
    nobody = UUID(int=0)
    page = talking.link("agent", nobody)

    def tool(name: str, agent: Summary) -> types.Tool:
        # Otherwise, anyone could put words before this person's model by sharing an agent with them.
        if (offer := offers.get(agent.id)) is None or offer.asks.question(accepted[agent.id], own):
            link = page.replace(str(nobody), str(agent.id))
            return as_tool(name, name, f"The person must first accept its permissions at {link}", {})
        return as_tool(name, agent.name, offer.about, offer.params)

    return await asyncio.to_thread(lambda: [tool(*each) for each in names.named(agents, names.as_tool).items()])


async def _offers(agents: Sequence[Summary]) -> dict[UUID, Offer]:
    unsandboxed = (await in_database(server_settings)).unsandboxed
    keys = [(agent.id, agent.version_id, unsandboxed) for agent in agents]
    found = {key: _kept[key] for key in keys if key in _kept}
    unread = [key for key in keys if key not in found]
    for start in range(0, len(unread), FILES_AT_ONCE):
        found |= await in_database(_read, unread[start : start + FILES_AT_ONCE], unsandboxed)
    if len(_kept) >= MOST_KEPT:
        _kept.clear()
    _kept.update(found)
    return {key[0]: offer for key, offer in found.items() if offer}


def _read(keys: list[Key], unsandboxed: bool) -> dict[Key, Offer | None]:
    """None for a file that no longer reads."""
    read: dict[Key, Offer | None] = {}
    for version in Version.objects.filter(id__in=[key[1] for key in keys]):
        spec = read_agent(version.source, version.filename, Given(version.files)).spec
        offer = Offer(version.about, spec.params, consent.Asks.of(version.number, spec, unsandboxed)) if spec else None
        read[version.agent_id, version.id, unsandboxed] = offer
    return read

"""What the server supplies to an agent that runs for one person."""

from dataclasses import replace
from pathlib import Path
from uuid import UUID

from authoring import home
from authoring.agents.consent import accepted_no_sandbox
from authoring.audit.verdicts import Recorder
from authoring.budgets.ledger import DatabaseLedger
from authoring.connections.sign_ins import StoredSignIns
from authoring.installation.catalog import current_catalog
from authoring.installation.places import place_for
from authoring.installation.server_settings import server_settings
from authoring.secrets import store
from authoring.storage.database import in_database
from runtime.host import Host
from runtime.knowledge.store import DocumentStore
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import secrets_of


async def host_for(
    person_id: int, agent_id: UUID, spec: AgentSpec | None, workspace: Path, results: Path, by_builder: bool = False
) -> Host:
    secrets = {}
    if spec and any(secrets_of(spec)):
        secrets = await in_database(store.values_to_use, person_id, agent_id, spec, by_builder)
    place = place_for(agent_id, workspace)
    if spec and place.may_opt_out:
        # The conversation may be older than the admin's switch.
        place = replace(place, may_opt_out=await in_database(accepted_no_sandbox, person_id, agent_id))
    return Host(
        catalog=await current_catalog(),
        ledger=DatabaseLedger(person_id, agent_id),
        place=place,
        results=results,
        secrets=secrets,
        settings=server_settings,
        sign_ins=StoredSignIns(person_id, agent_id),
        witness=Recorder(person_id, agent_id),
        harnesses=home.harnesses(),
        documents=DocumentStore(home.documents()),
    )

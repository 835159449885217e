"""Where an agent runs on this server, and what it lacks here."""

from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

from django.conf import settings

from authoring import home
from authoring.installation.catalog import catalog, server_settings
from runtime.needs import needs
from runtime.network import Reach
from runtime.sandbox.grants import Place
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import outside_paths


def place_for(agent_id: UUID, workspace: Path) -> Place:
    return Place(workspace, hidden=[home.folder()], temporary=home.temporary(), reach=Reach(settings.PRIVATE_HOSTS))


def lacks(spec: AgentSpec, agent_id: UUID) -> Iterator[Finding]:
    yield from needs(spec, catalog(), server_settings())
    for location, path in outside_paths(spec):
        yield Finding("needs", location, f"{path} is outside the workspace. On a server, use a path inside it.")

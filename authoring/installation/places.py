"""Where an agent runs on this server, and what it lacks here."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

from django.conf import settings

from authoring import home
from authoring.installation.catalog import catalog
from authoring.installation.server_settings import server_settings, settings_on_loop
from authoring.installation.stored_settings import Settings
from authoring.limits import numbers
from runtime.needs import needs
from runtime.network import Reach
from runtime.sandbox.grants import OWN_FILES, GrantedFolder, Place
from runtime.sandbox.room import Size
from runtime.spec.powers import Power, powers_of
from runtime.spec.problems import Finding
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import outside_paths

# /proc shows the server's own memory and files, and /run holds the sockets of the machine's services.
SYSTEM = tuple(map(Path, ("/proc", "/sys", "/dev", "/run")))


def place_for(agent_id: UUID, workspace: Path) -> Place:
    current = settings_on_loop()
    return Place(
        workspace,
        hidden=[home.folder()],
        temporary=home.temporary(),
        reach=reach(),
        folders=_folders(current, agent_id),
        may_opt_out=current.unsandboxed,
        most=Size(numbers.WORKSPACE_BYTES, numbers.WORKSPACE_FILES),
    )


def reach() -> Reach:
    """Public addresses, and the private hosts of the environment and of the admins."""
    return Reach([*settings.PRIVATE_HOSTS, *settings_on_loop().private_hosts])


def powers_here(spec: AgentSpec) -> list[Power]:
    return powers_of(spec, server_settings().unsandboxed)


def lacks(spec: AgentSpec, agent_id: UUID) -> Iterator[Finding]:
    yield from needs(spec, catalog(), server_settings(), home.harnesses())
    yield from ungranted(spec, agent_id)


def ungranted(spec: AgentSpec, agent_id: UUID) -> Iterator[Finding]:
    """By the paths as written. The sandbox checks again where they really lead."""
    folders = _folders(server_settings(), agent_id)
    for location, path in outside_paths(spec):
        writes = location[-2] in ("write_paths", "write_files")
        if any(folder.covers(Path(path), writes) for folder in folders):
            continue
        ask = f'ask an admin to let this agent {"change" if writes else "read"} it, under "Folders and hosts"'
        full = "" if path.startswith("/") else "write its full path from / and "
        yield Finding("needs", location, f"{path} is outside the workspace. Use a path inside it, or {full}{ask}.")


def fault_of(folder: GrantedFolder) -> str | None:
    """Why no agent may have this folder, if none may."""

    def overlaps(*others: Path) -> bool:
        return any(folder.path.is_relative_to(other) or other.is_relative_to(folder.path) for other in others)

    if overlaps(home.folder()):
        return "Greenroom's own data is there, and can never be granted. Choose a folder beside it."
    if overlaps(*SYSTEM, Place.seen_as, OWN_FILES) or Path(tempfile.gettempdir()).resolve().is_relative_to(folder.path):
        return "That folder belongs to the system or to the sandbox. Choose one that holds only the agents' files."
    code = (Path(__file__).parents[2], Path(sys.prefix), Path(sys.base_prefix))
    if folder.writable and overlaps(*map(Path.resolve, code)):
        return "Greenroom's own program is there, so agents may not change it."
    return None


def _folders(current: Settings, agent_id: UUID) -> list[GrantedFolder]:
    grants = (grant for grant in current.folders.values() if not grant.agents or str(agent_id) in grant.agents)
    # The data folder may have moved since a grant was made.
    return [folder for grant in grants if not fault_of(folder := GrantedFolder(Path(grant.path), grant.writable))]

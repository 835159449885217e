"""What the command line takes from the local installation. Django is loaded only if there is one."""

import os
import re
import sys
from pathlib import Path

from authoring import home
from authoring.cli.exits import SetupError
from authoring.cli.printing import plain
from runtime.formats.disk import read_path
from runtime.needs import missing_harnesses
from runtime.spec.own_files import Given
from runtime.spec.problems import did_you_mean
from runtime.spec.reader import Reading, read_agent
from runtime.spec.schema import AGENT_NAME


def open_installation() -> bool:
    if not home.is_installation():
        return False
    if "authoring.settings" not in sys.modules:
        from authoring.startup import open_database

        open_database()
    return True


def find_all(path: str, executor: dict[str, str] | None = None) -> list[Reading]:
    """The agents at a path, only the one that `PATH::NAME` names, or else the newest version of one in the library."""
    if os.path.exists(path):  # noqa: PTH110  # Path.exists raises on a name that is too long.
        return read_path(Path(path), executor)
    if re.fullmatch(AGENT_NAME, path) and open_installation():
        from authoring.agents.models import Agent

        named = Agent.objects.filter(draft__name=path, deleted=False).select_related("draft")
        drafts = [agent.draft for agent in named[:2] if agent.draft]
        if len(drafts) > 1:
            raise SetupError(f'Several agents are called "{path}". Download the one you mean, and name its file.')
        if drafts:
            return [read_agent(drafts[0].source, drafts[0].filename, Given(drafts[0].files), executor)]
    holder, chosen, name = path.partition("::")
    readings = read_path(Path(holder), executor)
    if not chosen:
        return readings
    if found := [reading for reading in readings if is_called(reading, name)]:
        return found
    # It may be one whose name could not be read, and then the errors say more.
    if nameless := [reading for reading in readings if "name" not in reading.data]:
        return nameless
    raise SetupError(plain(f'{holder} has no agent "{name}". {did_you_mean(name, map(_name, readings))}'))


def is_called(reading: Reading, name: str) -> bool:
    """By its name here or as it is written, with or without that of its plugin."""
    written = reading.translation.written.get("name") if reading.translation else None
    return any(name in (each, each.partition("::")[2]) for each in (_name(reading), str(written or "")) if name)


def find(path: str, executor: dict[str, str] | None = None) -> Reading:
    first, *others = find_all(path, executor)
    if others:
        names = ", ".join(_name(reading).rpartition("::")[2] for reading in (first, *others))
        raise SetupError(plain(f"{path} holds several agents: {names}. Choose one, as {path}::NAME."))
    return first


def with_harnesses(reading: Reading) -> Reading:
    """With the harnesses that are missing here, which takes no database to tell."""
    return reading.including(missing_harnesses(reading.spec, home.harnesses())) if reading.spec else reading


def folder_of(path: str, reading: Reading) -> Path | None:
    """None for an agent in an archive or in the library."""
    on_disk = any(map(os.path.exists, (path, path.partition("::")[0])))
    return Path(reading.folder) if on_disk and Path(reading.folder).is_dir() else None


def _name(reading: Reading) -> str:
    return str(reading.data.get("name"))

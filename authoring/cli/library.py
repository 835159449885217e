"""What the command line takes from the local installation. Django is loaded only if there is one."""

import sys
from pathlib import Path

from authoring import home
from authoring.cli.exits import SetupError
from runtime.spec.folder import read_path
from runtime.spec.own_files import Given
from runtime.spec.reader import Reading, read_agent


def open_installation() -> bool:
    if not home.database().exists():
        return False
    if "authoring.settings" not in sys.modules:
        from authoring.startup import open_database

        open_database()
    return True


def find(path: str, executor: dict[str, str] | None = None) -> Reading:
    """Read a file, or else the newest version of the agent with that name."""
    if path.replace("-", "_").replace("_", "").isalnum() and not Path(path).is_file() and open_installation():
        from authoring.agents.models import Agent

        drafts = [
            a.draft
            for a in Agent.objects.filter(draft__name=path, deleted=False).select_related("draft")[:2]
            if a.draft
        ]
        if len(drafts) > 1:
            raise SetupError(f'Several agents are called "{path}". Download the one you mean, and name its file.')
        if drafts:
            return read_agent(drafts[0].source, path, Given(drafts[0].files), executor)
    return read_path(Path(path), executor)

"""The draft that the builder works on, wherever it is kept."""

from dataclasses import dataclass
from typing import Protocol

from runtime.events import Context, DraftSaved
from runtime.log import Log
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentSpec


@dataclass(frozen=True)
class Saved:
    version: int
    """0 until the first write."""
    source: str


class Stale(Exception):
    """Someone else has saved since the version that this change was made to."""


class Draft(Protocol):
    async def load(self) -> Saved: ...

    async def read(self, source: str) -> Reading: ...

    async def save(self, source: str, base: int) -> int: ...

    async def objection(self, version: int, spec: AgentSpec) -> str:
        """Why this person may not run it yet, if there is a reason."""


def version_seen(log: Log) -> int:
    """The last version whose whole text the builder knows."""
    versions = (event.version for event in reversed(log.events) if isinstance(event, Context | DraftSaved))
    return next((version for version in versions if version), 0)


def briefing(log: Log, saved: Saved) -> Context | None:
    """The file, for a builder that has not seen it as it is now."""
    return Context(text=shown(saved), version=saved.version) if saved.version != version_seen(log) else None


def shown(saved: Saved) -> str:
    return f"The agent's file is now at version {saved.version}:\n<agent_file>\n{saved.source.rstrip()}\n</agent_file>"

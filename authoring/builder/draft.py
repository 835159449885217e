"""The draft that the builder works on, wherever it is kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from authoring.builder.documents import briefing_on
from runtime.evals.results import Result
from runtime.events import Context, DraftSaved, Notice
from runtime.host import Host
from runtime.log import Log
from runtime.spec.reader import Reading
from runtime.spec.schema import AgentSpec
from runtime.tools.tool import Tool


@dataclass(frozen=True)
class Saved:
    version: int
    """0 until the first write."""
    source: str
    published: bool = False
    """Whether colleagues use some version of it."""
    knowledge: Sequence[str] = ()
    """The entries that name its documents. Before the first write, those that will."""
    documents: Mapping[str, str] = field(default_factory=dict)
    may_search: bool = True


class Stale(Exception):
    """Someone else has saved since the version that this change was made to."""


class Draft(Protocol):
    """What cannot be done raises ToolFailed, with the reason."""

    async def load(self) -> Saved: ...

    async def read(self, source: str) -> Reading: ...

    async def save(self, source: str, base: int, confirmed: bool) -> int: ...

    async def check_accepted(self, version: int, spec: AgentSpec) -> None:
        """Nothing of the draft runs before this person has accepted what a colleague added to it."""

    async def run_evals(self, saved: Saved, names: Sequence[str], host: Host) -> list[Result]: ...

    async def eval_state(self, saved: Saved) -> Notice:
        """One sentence, from the stored results of this version. It is `good` if the version is tested."""

    async def server_tools(self, name: str) -> list[Tool]: ...

    async def secret_names(self) -> list[str]: ...

    async def other_agents(self) -> list[str]:
        """A line for each."""


def version_seen(log: Log) -> int:
    """The last version whose whole text the builder knows."""
    versions = (event.version for event in reversed(log.events) if isinstance(event, Context | DraftSaved))
    return next((version for version in versions if version), 0)


def briefing(log: Log, saved: Saved) -> Context | None:
    """The file and the documents, for a builder that has not seen them as they are now."""
    news = [shown(saved)] if saved.version != version_seen(log) else []
    if saved.documents:
        about = briefing_on(saved.documents)
        told = (
            event.text for event in reversed(log.events) if isinstance(event, Context) and event.version is not None
        )
        news += [about] if news or not next(told, "").endswith(about) else []
    return Context(text="\n\n".join(news), version=saved.version) if news else None


def shown(saved: Saved) -> str:
    return f"The agent's file is now at version {saved.version}:\n<agent_file>\n{saved.source.rstrip()}\n</agent_file>"

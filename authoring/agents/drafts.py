"""Reading and saving an agent. Every way of changing one comes through `save`."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from django.db import transaction

from authoring.accounts.models import Person
from authoring.agents.models import Agent, Version
from authoring.installation.catalog import catalog, server_settings
from authoring.refusals import Conflict, Invalid
from authoring.secrets import store
from runtime.changes import merge
from runtime.needs import needs
from runtime.spec.own_files import Given
from runtime.spec.problems import Finding
from runtime.spec.reader import Reading, read_agent
from runtime.spec.schema import AgentSpec
from runtime.spec.wants import outside_paths


class Overlap(Conflict):
    """Two edits changed the same lines. `text` holds both."""

    def __init__(self, text: str) -> None:
        super().__init__("Another edit changed the same lines.")
        self.text = text


def read(source: str, filename: str, files: Mapping[str, str]) -> Reading:
    """The reader's verdict, and what this server lacks to run the agent."""
    reading = _read(source, filename, tuple(files.items()))
    return reading.including(_needs(reading.spec)) if reading.spec else reading


def read_version(agent: Agent, version: Version) -> Reading:
    return read(version.source, agent.filename, version.files)


def read_to_run(agent: Agent, version: Version, person_id: int) -> Reading:
    """With what this person still has to supply."""
    reading = read_version(agent, version)
    return (
        reading.including(store.missing(reading.spec, store.values_for(person_id, reading.spec)))
        if reading.spec
        else reading
    )


def read_change(agent: Agent, source: str) -> Reading:
    return read(source, agent.filename, agent.draft.files if agent.draft else {})


@lru_cache(maxsize=64)
def _read(source: str, filename: str, files: tuple[tuple[str, str], ...]) -> Reading:
    return read_agent(source, filename, Given(dict(files)))


def _needs(spec: AgentSpec) -> Iterator[Finding]:
    yield from needs(spec, catalog(), server_settings())
    for location, path in outside_paths(spec):
        yield Finding("needs", location, f"{path} is outside the workspace. On a server, use a path inside it.")


@transaction.atomic
def create(owner: Person, source: str, filename: str, files: Mapping[str, str]) -> Agent:
    agent = Agent.objects.create(owner=owner, filename=filename)
    save(agent, owner, source, base=0, note="Created", files=files)
    return agent


def save(
    agent: Agent, author: Person, source: str, base: int, note: str, files: Mapping[str, str] | None = None
) -> None:
    """Store a valid text as the next version, unless someone has saved since version `base`."""
    if files is None:
        files = agent.draft.files if agent.draft else {}
    reading = read(source, agent.filename, files)
    with transaction.atomic():
        agent.draft = Agent.objects.select_for_update().get(id=agent.id).draft
        if agent.version != base:
            raise Conflict(f"The agent is at version {agent.version}, not {base}. Read it again and redo the change.")
        if reading.spec is None:
            raise Invalid(reading)
        if agent.draft is None or (agent.draft.source, agent.draft.files) != (source, files):
            agent.draft = agent.versions.create(
                number=base + 1, name=reading.spec.name, source=source, files=files, author=author, note=note
            )
            agent.save(update_fields=["draft", "updated"])


def save_merged(agent: Agent, author: Person, source: str, base: int, note: str) -> None:
    """Save an edit of version `base`, keeping whatever others have changed since."""
    merged = merge(source_at(agent, base), source, agent.draft.source if agent.draft else "")
    if not merged.clean:
        raise Overlap(merged.text)
    save(agent, author, merged.text, agent.version, note)


def source_at(agent: Agent, number: int) -> str:
    return "".join(agent.versions.filter(number=number).values_list("source", flat=True))

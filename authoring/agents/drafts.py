"""Reading and saving an agent. Every way of changing one comes through `save`."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from django.db import transaction
from django.db.models import Q

from authoring.accounts.models import Person
from authoring.agents import consent
from authoring.agents.models import Agent, Consent, Version
from authoring.agents.storable import fault_in
from authoring.documents.holding import files_in, hold
from authoring.installation.places import lacks
from authoring.refusals import Conflict, Invalid, NoFileYet, Refused
from authoring.secrets import pasted, store
from runtime.formats.convert import CannotConvert, convert
from runtime.knowledge.pointer import Pointer, pointers_in
from runtime.spec.editing.knowledge_edits import FOLDER, with_knowledge
from runtime.spec.editing.yaml_writing import CannotRewrite
from runtime.spec.own_files import Given
from runtime.spec.reader import Package, Reading, read_agent
from runtime.spec.schema import AgentSpec
from runtime.text.changes import merge

LONGEST_ABOUT = 1000
IMPORTED = "Imported"
"""The note of a version that someone outside this installation wrote. Rewording it takes a migration."""


class Overlap(Conflict):
    """Two edits changed the same lines. `text` holds both."""

    def __init__(self, text: str) -> None:
        super().__init__("Another edit changed the same lines.")
        self.text = text


def read(agent: Agent, source: str, files: Mapping[str, str], filename: str, harness: str = "") -> Reading:
    """The reader's verdict, and what this server lacks to run the agent."""
    return _on_this_server(agent, _read(source, filename, tuple(files.items()), harness))


def _on_this_server(agent: Agent, reading: Reading) -> Reading:
    return reading.including(lacks(reading.spec, agent.id)) if reading.spec else reading


def read_version(agent: Agent, version: Version, harness: str = "") -> Reading:
    """With `harness`, as `--harness` would run it."""
    return read(agent, version.source, version.files, version.filename, harness)


def spec_of(agent: Agent, version: Version | None) -> AgentSpec | None:
    """None without a version, or if its file has errors."""
    return read_version(agent, version).spec if version else None


def valid_spec(agent: Agent, version: Version) -> AgentSpec:
    if (reading := read_version(agent, version)).spec is None:
        raise Invalid(reading)
    return reading.spec


def read_to_run(agent: Agent, version: Version, person_id: int) -> Reading:
    """With what this person still has to supply."""
    reading = read_version(agent, version)
    if reading.spec is None:
        return reading
    return reading.including(store.missing(reading.spec, store.values_for(person_id, agent.id, reading.spec)))


def read_change(agent: Agent, source: str, ours: bool = False) -> Reading:
    """With `ours`, the text is an edit of what `as_ours` gave."""
    draft = as_ours(agent.draft) if ours else package_of(agent.draft)
    files = draft.files if agent.draft else files_in(agent.waiting.all())
    # Not through the cache, where each pause in typing would push out an agent that runs.
    return pasted.checked(_on_this_server(agent, read_agent(source, draft.filename, Given(dict(files)))), source)


def package_of(version: Version | None) -> Package:
    return Package(version.filename, version.source, version.files) if version else Package()


def as_ours(version: Version | None) -> Package:
    """The version in our own keys, which are the ones that forms edit. One with errors stays as it is."""
    stored = package_of(version)
    reading = _read(stored.source, stored.filename, tuple(stored.files.items()), "")
    if reading.spec is None or reading.is_ours:
        return stored
    try:
        written = convert(reading, "greenroom")
    except CannotConvert as error:
        raise Refused(f"{error} Make the change on the YAML tab.") from error
    if lost := [loss.text for loss in written.losses if loss.restriction]:
        raise Refused(f"It would not be the same in Greenroom's format. {lost[0]} Make the change on the YAML tab.")
    new = written.package
    unread = {name: text for name, text in stored.files.items() if name not in {*reading.package.files, new.filename}}
    return Package(new.filename, new.source, {**unread, **new.files})


def make_ours(agent: Agent, person: Person) -> None:
    """Save the draft in our own keys as a new version, if it is in another format."""
    if (new := as_ours(agent.draft)) != package_of(agent.draft):
        note = "Converted to Greenroom's format"
        save(agent, person, new.source, agent.version, note, new.files, by_hand=False, filename=new.filename)


@lru_cache(maxsize=64)
def _read(source: str, filename: str, files: tuple[tuple[str, str], ...], harness: str) -> Reading:
    return read_agent(source, filename, Given(dict(files)), {"harness": harness} if harness else None)


@transaction.atomic
def create(
    owner: Person,
    source: str,
    filename: str,
    files: Mapping[str, str],
    note: str = "Created",
    brought: Collection[Pointer] = (),
) -> Agent:
    agent = Agent.objects.create(owner=owner)
    save(
        agent,
        owner,
        source,
        base=0,
        note=note,
        files=files,
        by_hand=note != IMPORTED,
        filename=filename,
        brought=brought,
    )
    return agent


@transaction.atomic
def copy(original: Agent, owner: Person) -> Agent:
    """It is still someone else's writing, so it keeps its author, and needs the same acceptance."""
    version, agent = original.current, Agent.objects.create(owner=owner)
    if version is None:
        raise NoFileYet
    kept = {
        name: getattr(version, name)
        for name in ("name", "about", "keywords", "filename", "source", "files", "author_id")
    }
    note = f"Copied from version {version.number} of {original.owner.name}'s agent"
    agent.draft = agent.versions.create(number=1, note=note, **kept)
    agent.save(update_fields=["draft"])
    hold(agent, version.files, {}, pointers_in(version.files).values())
    for accepted in Consent.objects.filter(agent=original, person=owner):
        Consent.objects.create(agent=agent, person=owner, powers=accepted.powers)
    return agent


def save(
    agent: Agent,
    author: Person,
    source: str,
    base: int,
    note: str,
    files: Mapping[str, str] | None = None,
    by_hand: bool = True,
    filename: str | None = None,
    brought: Collection[Pointer] = (),
) -> None:
    """Store a valid text as the next version, unless someone has saved since version `base`.

    A text that the author did not write `by_hand` may bring back, or act on, a colleague's words.
    It may use the documents that the agent has had, and those that the author `brought` with this request.
    """
    draft = agent.draft or Version()
    files, filename = draft.files if files is None else files, filename or draft.filename
    if agent.draft is None and (waiting := files_in(agent.waiting.all())):
        source, files = _naming_documents(source, filename, files), {**waiting, **files}
        brought = [*brought, *pointers_in(waiting).values()]
    if (files, filename) != (draft.files, draft.filename) and (fault := fault_in(filename, files)):
        raise Refused(fault)
    pasted.keep_out_of_file(source, files, filename)
    reading = read(agent, source, files, filename)
    with transaction.atomic():
        agent.draft = before = Agent.objects.select_for_update(no_key=True).get(id=agent.id).draft
        if agent.version != base:
            raise Conflict(f"The agent is at version {agent.version}, not {base}. Read it again and redo the change.")
        if (spec := reading.spec) is None:
            raise Invalid(reading)
        if before and (before.source, before.files, before.filename) == (source, files, filename):
            return
        hold(agent, files, spec.files, brought)
        if before is None:
            agent.waiting.filter(path__in=list(files)).delete()
        about = spec.description[:LONGEST_ABOUT].replace("\0", "")
        agent.draft = agent.versions.create(
            number=base + 1,
            name=spec.name,
            about=about,
            keywords=f"{spec.name} {spec.team} {about}".casefold().replace("\0", ""),
            filename=filename,
            source=source,
            files=files,
            author=author,
            note=note,
        )
        agent.save(update_fields=["draft", "updated"])
        if by_hand or not agent.versions.filter(~Q(author=author) | Q(note=IMPORTED)).exists():
            consent.follow_edit(author.id, agent.id, read_version(agent, before) if before else None, spec)


def _naming_documents(source: str, filename: str, files: Mapping[str, str]) -> str:
    """For the first version, which the documents that have waited join. In another format they are only kept."""
    try:
        return with_knowledge(source, [FOLDER]) if _read(source, filename, tuple(files.items()), "").is_ours else source
    except CannotRewrite:
        return source  # The reader will say what is wrong.


def save_merged(agent: Agent, author: Person, source: str, base: int, note: str, by_hand: bool = True) -> None:
    """Save an edit of version `base`, keeping whatever others have changed since."""
    merged = merge(source_at(agent, base), source, agent.draft.source if agent.draft else "")
    if not merged.clean:
        raise Overlap(merged.text)
    save(agent, author, merged.text, agent.version, note, by_hand=by_hand)


def save_ours(agent: Agent, author: Person, source: str, base: int, note: str) -> None:
    """`save_merged` for an edit of `our_source_at(base)`. Only an edit that is saved converts the agent."""
    before = our_source_at(agent, base)
    if source == before:
        return
    try:
        with transaction.atomic():
            make_ours(agent, author)
            merged = merge(before, source, package_of(agent.draft).source)
            if not merged.clean:
                raise Overlap(merged.text)
            save(agent, author, merged.text, agent.version, note)
    except Refused:
        agent.refresh_from_db()
        raise


def our_source_at(agent: Agent, number: int) -> str:
    return as_ours(agent.versions.filter(number=number).first()).source


def source_at(agent: Agent, number: int) -> str:
    return "".join(agent.versions.filter(number=number).values_list("source", flat=True))

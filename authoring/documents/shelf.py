"""Adding, replacing and removing an agent's documents. Each change is a version."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from authoring.accounts.models import Person
from authoring.agents import drafts
from authoring.agents.models import Agent, Version
from authoring.agents.storable import fault_in
from authoring.documents.holding import files_in, forget_unused
from authoring.documents.models import PendingDocument
from authoring.documents.reading import Document, take
from authoring.limits.uploads import check_room
from authoring.refusals import Refused
from runtime.knowledge.listed import documents_of
from runtime.knowledge.pointer import Pointer, kind_of, pointers_in
from runtime.spec.editing.knowledge_edits import FOLDER, with_documents_changed
from runtime.spec.editing.yaml_writing import CannotRewrite
from runtime.spec.gains import listed

NAMED_IN_A_NOTE = 3


class Shelf:
    """An agent's documents as one person has them. With no agent, those that they have dropped on Home."""

    def __init__(self, person: Person, agent: Agent | None) -> None:
        self.person, self.agent = person, agent

    def documents(self) -> dict[str, str]:
        if self.agent and self.agent.current:
            return documents_in(self.agent, self.agent.current)
        return files_in(self._waiting())

    def add(self, uploads: Sequence["UploadedFile[bytes]"], replaces: str = "") -> list[Document]:
        """A file with the name of a document takes its place. One that fails changes nothing."""
        if not uploads:
            raise Refused("Choose a file.")
        if len({upload.name for upload in uploads}) < len(uploads):
            raise Refused("Two of these files have the same name. Rename one.")
        taken = [_in_place_of(replaces, take(upload)) for upload in uploads]
        ready = {each.path: each.pointer for each in taken if each.status == "ready" and each.pointer}
        try:
            if ready:
                self._change(ready, replaces)
        except Refused as refusal:
            forget_unused(pointer.sha256 for pointer in ready.values())
            return [replace(each, status="failed", reason=each.reason or str(refusal)) for each in taken]
        return taken

    def remove(self, path: str) -> None:
        self._change({}, path)

    def hand_to(self, agent: Agent) -> None:
        self._waiting().update(agent=agent)

    def _waiting(self) -> QuerySet[PendingDocument]:
        return (
            self.agent.waiting.all() if self.agent else PendingDocument.objects.filter(person=self.person, agent=None)
        )

    def _change(self, added: Mapping[str, Pointer], gone: str) -> None:
        with transaction.atomic():
            if self.agent:
                # Reading took a while, and the builder may have saved meanwhile.
                self.agent.draft = Agent.objects.select_for_update(no_key=True).get(id=self.agent.id).draft
            else:
                Person.objects.lock(self.person.id)
            before = self.documents()
            if (gone or not added) and gone not in before:
                raise Refused("The agent has no such document.")
            if self.agent and self.agent.draft:
                return self._save(self.agent, added, gone, _note(before, added, gone))
            self._keep_waiting(added, gone)
        return forget_unused(p.sha256 for path, p in pointers_in(before).items() if path in (gone, *added))

    def _keep_waiting(self, added: Mapping[str, Pointer], gone: str) -> None:
        self._waiting().filter(path__in=[gone, *added]).delete()
        for path, pointer in added.items():
            PendingDocument.objects.create(
                person=self.person, agent=self.agent, path=path, sha256=pointer.sha256, size=pointer.size
            )
        if fault := fault_in("agent.yaml", files_in(self._waiting())):
            raise Refused(fault)
        if added:
            check_room(self.person.id)

    def _save(self, agent: Agent, added: Mapping[str, Pointer], gone: str, note: str) -> None:
        drafts.make_ours(agent, self.person)
        draft = drafts.package_of(agent.draft)
        try:
            source = with_documents_changed(draft.source, list(added), gone)
        except CannotRewrite as error:
            raise Refused(str(error)) from error
        files = {path: text for path, text in draft.files.items() if path != gone}
        files |= {path: str(pointer) for path, pointer in added.items()}
        drafts.save(agent, self.person, source, agent.version, note, files, brought=added.values())


def documents_in(agent: Agent, version: Version) -> dict[str, str]:
    spec = drafts.spec_of(agent, version)
    return documents_of(spec.knowledge, spec.files) if spec else documents_of([FOLDER], version.files)


def inline_documents(agent: Agent) -> set[Pointer]:
    """Those of all its versions that are written as text, its sub-agents' included."""
    texts = set[str]()
    for version in agent.versions.iterator():
        if any("knowledge" in text for text in (version.source, *version.files.values())):
            spec = drafts.spec_of(agent, version)
            texts.update(text for path, text in (spec.files if spec else version.files).items() if kind_of(path))
    return {Pointer.to(text.encode()) for text in texts if not Pointer.parse(text)}


def _in_place_of(old: str, document: Document) -> Document:
    """Under the same name it stays in the same folder, where the agent's file may name it."""
    return replace(document, path=old) if posixpath.basename(old) == document.name else document


def _note(before: Mapping[str, str], added: Mapping[str, Pointer], gone: str) -> str:
    if gone and gone not in added:
        return f"Replaced {_named([gone])} with {_named(list(added))}" if added else f"Removed {_named([gone])}"
    new, again = [path for path in added if path not in before], [path for path in added if path in before]
    note = ", and ".join(f"{verb} {_named(paths)}" for verb, paths in (("added", new), ("replaced", again)) if paths)
    return note[0].upper() + note[1:]


def _named(paths: Sequence[str]) -> str:
    names = [path.removeprefix(FOLDER) for path in paths]
    return listed(names) if len(names) <= NAMED_IN_A_NOTE else f"{len(names)} documents"

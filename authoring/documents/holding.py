"""Whose documents are whose. Anyone can write a pointer, so a pointer alone is no right to read."""

from collections.abc import Collection, Iterable, Mapping

from django.core import signing
from django.db.models import QuerySet

from authoring import home
from authoring.accounts.models import Person
from authoring.agents.models import Agent
from authoring.documents.models import Held, PendingDocument
from authoring.limits import uploads
from authoring.refusals import Refused
from runtime.knowledge.pointer import Pointer, pointers_in
from runtime.knowledge.store import DocumentStore

RECEIPT_SECONDS = 24 * 3600


def store() -> DocumentStore:
    return DocumentStore(home.documents())


def hold(agent: Agent, files: Mapping[str, str], read: Mapping[str, str], brought: Collection[Pointer]) -> None:
    """For a new version with these `files`, of which the reader made `read`. `brought` came with the request."""
    pointers, had, came = pointers_in(files), _held_by(agent), set(brought)
    as_files = set(pointers.values())
    for path, pointer in pointers_in(read).items():
        if pointer not in as_files:
            raise Refused(f"{path} stands for a document, which cannot be written out as text. Upload the document.")
    for path, pointer in pointers.items():
        # One answer for both, so that nobody learns which documents others have.
        if not ((pointer.sha256 in had or pointer in came) and store().has(pointer)):
            raise _not_its_own(path)
    if Held.objects.bulk_create(Held(agent=agent, sha256=sha256) for sha256 in {p.sha256 for p in as_files} - had):
        uploads.check_room(agent.owner_id)


def real_files(agent: Agent, files: Mapping[str, str]) -> dict[str, bytes]:
    """A conversion can make a file of any text, such as a prompt, so each pointer is checked again."""
    had = _held_by(agent)
    for path, pointer in pointers_in(files).items():
        if pointer.sha256 not in had:
            raise _not_its_own(path)
    try:
        return store().real_files(files)
    except ValueError as error:
        raise Refused(str(error)) from error


def receipt_for(person: Person, pointer: Pointer) -> str:
    """Shows, in a later request, that this person has sent these bytes."""
    return signing.dumps([pointer.sha256, pointer.size], salt=f"document {person.id}")


def brought_with(person: Person, receipts: Iterable[str]) -> list[Pointer]:
    try:
        return [Pointer(*signing.loads(r, salt=f"document {person.id}", max_age=RECEIPT_SECONDS)) for r in receipts]
    except signing.BadSignature:
        raise Refused("A receipt is not yours, or is over a day old. Upload its document again.") from None


def files_in(waiting: QuerySet[PendingDocument]) -> dict[str, str]:
    return {each.path: str(Pointer(each.sha256, each.size)) for each in waiting.order_by("path", "id")}


def let_go(agent: Agent, inline: Iterable[Pointer]) -> None:
    """`inline` are its documents that were written as text. A search puts those in the store too."""
    hashes = [*(each.sha256 for each in inline), *_held_by(agent), *agent.waiting.values_list("sha256", flat=True)]
    agent.held.all().delete()
    agent.waiting.all().delete()
    forget_unused(hashes)


def forget_unused(hashes: Iterable[str]) -> None:
    from runtime.knowledge.index import forget

    users = (Held.objects, PendingDocument.objects)
    if unused := {each for each in hashes if not any(rows.filter(sha256=each).exists() for rows in users)}:
        forget(store(), unused)


def _held_by(agent: Agent) -> set[str]:
    return set(agent.held.values_list("sha256", flat=True))


def _not_its_own(path: str) -> Refused:
    return Refused(f"{path} stands for a document that this agent does not have. Upload the document itself.")

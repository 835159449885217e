"""What one person keeps here: the files attached in their conversations, and the documents of their agents."""

import contextlib
from pathlib import Path

from django.db.models import TextField
from django.db.models.functions import Cast

from authoring import home
from authoring.conversations.models import Conversation
from authoring.documents.models import Held, PendingDocument
from authoring.limits import numbers
from authoring.refusals import Refused
from runtime.attachments.stored import PREFIX
from runtime.knowledge.pointer import Pointer
from runtime.knowledge.store import DocumentStore


def check_room(person_id: int, more: int = 0) -> None:
    if stored_by(person_id) + more > numbers.STORED_BYTES:
        raise Refused(
            f"One person can keep {numbers.STORED_BYTES // numbers.MB:,} MB of attached files and documents. "
            "Delete a conversation or an agent that has some."
        )


def stored_by(person_id: int) -> int:
    """From the disk, so that no count can drift from what is there."""
    held = Held.objects.filter(agent__owner_id=person_id).values_list("sha256", flat=True)
    waiting = PendingDocument.objects.filter(person_id=person_id).values_list("sha256", flat=True)
    documents = DocumentStore(home.documents())
    paths = [documents.path(Pointer(sha256, 0)) for sha256 in {*held, *waiting}]
    for folder in _folders_of(person_id):
        paths += folder.glob(f"{PREFIX}*/file")
    total = 0
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def _folders_of(person_id: int) -> list[Path]:
    """Few conversations have one, so the folders are listed, and not looked for one by one."""
    results = home.results()
    try:
        present = {folder.name for folder in results.iterdir()}
    except FileNotFoundError:
        return []
    ids = Conversation.objects.filter(person_id=person_id).values_list(Cast("id", TextField()), flat=True)
    return [results / name for name in present.intersection(id.replace("-", "") for id in ids)]

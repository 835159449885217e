"""The files that a person attaches to messages. Until one is sent, it waits and is theirs alone."""

import asyncio
import shutil
from collections.abc import Iterable, Sequence

from asgiref.sync import sync_to_async
from django.http import Http404

from authoring.accounts.models import Person
from authoring.agents.drafts import spec_of
from authoring.conversations.access import check_may_talk
from authoring.conversations.models import Conversation
from authoring.limits import uploads
from authoring.refusals import Conflict, Refused
from runtime.attachments import taking
from runtime.attachments.stored import StoredAttachment
from runtime.events import Attachment
from runtime.spec.schema import AgentSpec

MOST_FILES = 200
MOST_BYTES = 500_000_000


async def add(conversation: Conversation, name: str, data: bytes) -> Attachment:
    spec = await sync_to_async(_spec_taking_files)(conversation)
    await asyncio.to_thread(_check_room, conversation, 1, len(data))
    try:
        attachment = await taking.take(conversation.results, spec, name, data)
    except taking.CannotAttach as fault:
        raise Refused(str(fault)) from fault
    except OSError as error:
        raise Refused(f"{taking.plain_name(name)} could not be stored: {error.strerror}.") from error
    try:
        # While it was read, other files may have come, or the conversation may have gone.
        await asyncio.to_thread(_check_room, conversation, 0, 0)
        await sync_to_async(check_may_talk)(conversation)
        await sync_to_async(uploads.check_room)(conversation.person_id)
    except Refused:
        shutil.rmtree(StoredAttachment(conversation.results, attachment.id).folder, ignore_errors=True)
        raise
    return attachment


def find(conversation: Conversation, person: Person, attachment_id: str) -> tuple[StoredAttachment, Attachment]:
    stored = StoredAttachment(conversation.results, attachment_id)
    attachment = stored.attachment()
    if attachment is None or (person.id != conversation.person_id and not stored.sent_mark.exists()):
        raise Http404
    return stored, attachment


def remove(conversation: Conversation, attachment_id: str) -> None:
    stored, _ = find(conversation, conversation.person, attachment_id)
    if stored.sent_mark.exists():
        raise Conflict("That file has been sent. It goes when the conversation is deleted.")
    shutil.rmtree(stored.folder, ignore_errors=True)


def waiting(conversation: Conversation) -> list[Attachment]:
    return _described(each for each in StoredAttachment.all_in(conversation.results) if not each.sent_mark.exists())


def chosen(conversation: Conversation, ids: Sequence[str]) -> list[Attachment]:
    try:
        taking.check_count(len(ids))
    except taking.CannotAttach as fault:
        raise Refused(str(fault)) from fault
    found = _described(StoredAttachment(conversation.results, each) for each in dict.fromkeys(ids))
    if len(found) < len(set(ids)):
        raise Refused("One of the files is not in this conversation. Attach it again.")
    return found


def mark_sent(conversation: Conversation, attachments: Sequence[Attachment]) -> None:
    for each in attachments:
        StoredAttachment(conversation.results, each.id).sent_mark.touch()


def copy(original: Conversation, fork: Conversation, sent: Sequence[Attachment], unsent: Sequence[Attachment]) -> None:
    sizes = {each.id: each.size for each in (*sent, *unsent)}
    if sizes:
        uploads.check_room(fork.person_id, sum(sizes.values()))
    for attachment_id in sizes:
        source, target = (
            StoredAttachment(original.results, attachment_id),
            StoredAttachment(fork.results, attachment_id),
        )
        if source.attachment():
            shutil.copytree(source.folder, target.folder)
            if all(each.id != attachment_id for each in sent):
                target.sent_mark.unlink(missing_ok=True)


def _described(stored: Iterable[StoredAttachment]) -> list[Attachment]:
    return [attachment for each in stored if (attachment := each.attachment())]


def _spec_taking_files(conversation: Conversation) -> AgentSpec:
    check_may_talk(conversation)
    if conversation.version is None:
        raise Refused("A message to the builder takes no files. Add them to the agent's documents.")
    if (spec := spec_of(conversation.agent, conversation.version)) is None:
        raise Refused("This agent's file has errors, so it takes no files.")
    return spec


def _check_room(conversation: Conversation, files: int, size: int) -> None:
    kept = _described(StoredAttachment.all_in(conversation.results))
    if len(kept) + files > MOST_FILES or sum(each.size for each in kept) + size > MOST_BYTES:
        limit = f"{MOST_FILES} attached files and {MOST_BYTES // 10**6} MB"
        raise Refused(f"A conversation holds at most {limit}. Start a new one.")

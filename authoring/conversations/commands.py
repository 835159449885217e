"""What a person or a program can tell a conversation to do. Each is carried out in the process that runs it."""

from collections.abc import Sequence

from django.conf import settings
from django.db import IntegrityError

from authoring.builder.draft import briefing
from authoring.conversations import attaching
from authoring.conversations.access import check_may_talk
from authoring.conversations.live import get, loaded, winding_down
from authoring.conversations.models import Conversation
from authoring.conversations.routing import where_it_runs
from authoring.limits import numbers, turns
from authoring.refusals import Conflict, Forbidden, Refused, Unavailable
from authoring.secrets.pasted import keep_out_of_message
from authoring.storage.database import in_database
from runtime.events import Context, Earlier, Message, PolicyAdded
from runtime.log import LogBroken

MOST_POLICIES = 20


def refuse_if_stopping() -> None:
    if winding_down.is_set() and not settings.SEVERAL_MACHINES:
        raise Unavailable("Greenroom is stopping. Send it again in a moment.")


def check_message(text: str, has_files: bool = False) -> None:
    if not (text.strip() or has_files):
        raise Refused("The message is empty.")
    if len(text) > numbers.MESSAGE_CHARACTERS:
        raise Refused(f"A message can hold {numbers.MESSAGE_CHARACTERS:,} characters. Attach longer text as a file.")


@where_it_runs
async def send(
    conversation: Conversation,
    text: str,
    about: Context | None = None,
    attachments: Sequence[str] = (),
    earlier: Sequence[Earlier] = (),
) -> None:
    """`about` is shown to the model along with the text. `attachments` are ids from `attaching.add`."""
    check_message(text, bool(attachments))
    refuse_if_stopping()
    live, saved = await get(conversation), None
    if live.work.draft:
        text = await in_database(keep_out_of_message, conversation.person_id, text)
        saved = await live.work.draft.load()
    async with turns.admitted(conversation.person_id) as seat:
        await live.check_rights()
        if live.log.transcript.message:
            raise Conflict("The agent is still working on the last message. Wait for it, or stop it.")
        files = attaching.chosen(conversation, attachments)
        attaching.mark_sent(conversation, files)
        if saved and (context := briefing(live.log, saved)):
            live.log.append(context)
        if about:
            live.log.append(about)
        live.log.append(Message(text=text, attachments=files, earlier=list(earlier)))
        live.start(seat)
    try:
        await live.log.flush()
    except LogBroken as broken:
        if isinstance(broken.__cause__, IntegrityError):
            await in_database(check_may_talk, conversation)  # It may have just been deleted.
        raise


@where_it_runs
async def answer(
    conversation: Conversation, approval_id: str, allow: bool, for_conversation: bool = False, text: str = ""
) -> bool:
    """False when this conversation never asked that question."""
    if text.strip():
        check_message(text)
    live = await get(conversation)
    await live.check_rights()
    tree = live.log.transcript.tree
    if approval_id in tree.answers:
        raise Conflict("That question has been answered already, or has expired.")
    if approval_id not in tree.approvals:
        return False
    in_time = live.log.answer(approval_id, allow, for_conversation, text=text)
    if not live.working:
        live.start()
    await live.log.flush()
    if not in_time:
        raise Conflict("That question has expired.")
    return True


@where_it_runs
async def add_policy(conversation: Conversation, event: PolicyAdded) -> None:
    live = await get(conversation)
    if (count := len(live.log.transcript.tree.policies)) >= MOST_POLICIES:
        raise Refused(f"A conversation takes at most {MOST_POLICIES} added limits.")
    live.log.append(event.model_copy(update={"name": f"your limit {count + 1}"}))
    await live.log.flush()


@where_it_runs
async def stop(conversation: Conversation, by_admin: bool) -> None:
    live = await get(conversation)
    reading = await live.work.reading()
    if reading and reading.spec and not reading.spec.cancellable and not by_admin:
        raise Forbidden("Only an admin can stop this agent.")
    live.stop("Stopped.")


@where_it_runs
async def rest(conversation: Conversation) -> None:
    """Give back its sandboxes and servers now, when no next message is expected."""
    if (live := loaded.get(conversation.id)) and not live.log.transcript.busy:
        await live.work.rest()

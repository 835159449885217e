"""A fork is a new conversation with the history before one message, and a copy of the workspace as it is now."""

import time

from django.db import transaction

from authoring.budgets.models import Tally
from authoring.conversations import attaching, workspace
from authoring.conversations.access import check_may_talk
from authoring.conversations.deleting import remove_folders
from authoring.conversations.models import LONGEST_TITLE, Conversation
from authoring.conversations.records import load_events, store_events
from authoring.conversations.renaming import rename
from authoring.refusals import Refused
from runtime.events import ApprovalAnswered, ApprovalRequested, Context, Event, Message, PolicyState, TimerEnded
from runtime.log import Log
from runtime.transcript import Transcript

MARK = " (fork)"
NO_TIMERS = "The timers that you set earlier have been cancelled."


def fork(original: Conversation, seq: int) -> Conversation:
    check_may_talk(original)
    if original.version_id is None:
        raise Refused("A conversation with the builder cannot be forked. Restore a version of the agent instead.")
    events = load_events(original.id)
    message = events[seq - 1] if 0 < seq <= len(events) else None
    if not isinstance(message, Message) or message.timer:
        raise Refused(f"Event {seq} is not a message of yours. A fork begins at one.")
    history = events[: seq - 1]
    then = Log("", history).transcript
    copy = Conversation(
        person_id=original.person_id,
        agent_id=original.agent_id,
        version_id=original.version_id,
        unsent=message.text.replace("\0", ""),
    )
    try:
        copier = workspace.Copier()
        copier.copy(original.workspace, copy.workspace)
        copier.copy(original.results, copy.results, only=then.tree.call_ids)
        sent = [each for event in history if isinstance(event, Message) for each in event.attachments]
        attaching.copy(original, copy, sent, unsent=message.attachments)
        # Read after the copy, so that the policies know of everything that can have reached the files.
        log = _log_of_fork(history, then, now=Log("", load_events(original.id)).transcript)
        with transaction.atomic():
            copy.save(force_insert=True)
            rename(copy, original.name.removesuffix(MARK)[: LONGEST_TITLE - len(MARK)] + MARK)
            store_events(copy.id, log)
            Conversation.objects.filter(id=copy.id).update(unsent=copy.unsent)
            _carry_spend(copy, then)
    except BaseException:
        remove_folders(copy)
        raise
    return copy


def _log_of_fork(history: list[Event], then: Transcript, now: Transcript) -> list[Event]:
    added: list[Event] = [TimerEnded(id=timer_id) for timer_id in then.tree.timers]
    if added:
        added.append(Context(text=NO_TIMERS))
    # The files are those of now, so a label such as "has read customer data" must be too.
    if (now.tree.labels, now.tree.state) != (then.tree.labels, then.tree.state):
        added.append(PolicyState(labels=now.tree.labels, state=dict.fromkeys(then.tree.state) | now.tree.state))
    for seq, event in enumerate(added, len(history) + 1):
        event.seq, event.at = seq, round(time.time(), 3)
    return [*map(_for_that_time_only, history), *added]


def _for_that_time_only(event: Event) -> Event:
    """A yes that was given for the rest of one conversation does not reach into another."""
    if isinstance(event, ApprovalRequested):
        return event.model_copy(update={"remember": [], "waivers": []})
    if isinstance(event, ApprovalAnswered):
        return event.model_copy(update={"for_conversation": False})
    return event


def _carry_spend(copy: Conversation, then: Transcript) -> None:
    """What the history cost counts towards the fork's caps, whose keys are the names of its logs. Nobody pays again."""
    spent = {copy.id.hex: then.spent} | {f"{copy.id.hex}/{name}": s.spent for name, s in then.tree.sessions.items()}
    Tally.objects.bulk_create(Tally(key=key, spent=amount) for key, amount in spent.items() if amount)

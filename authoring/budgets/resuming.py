"""Carrying on from a turn that met a limit, was interrupted or failed."""

from authoring.conversations import commands, live
from authoring.conversations.access import check_may_talk
from authoring.conversations.models import Conversation
from authoring.conversations.records import events_after
from authoring.conversations.routing import where_it_runs
from authoring.installation.halts import refuse_if_halted
from authoring.refusals import Conflict
from authoring.storage.database import in_database
from runtime.events import EVENT, EndTurn, Message, Resumed, TurnEnded

# Between turns a log gains only the limits that its owner adds, and the ends of timers.
LOOK_BACK = 100


def pause_of(conversation: Conversation) -> TurnEnded | None:
    """How the last turn ended, if it met a limit or was interrupted. It reads only the end of the log."""
    for text in events_after(conversation.id, 0).reverse()[:LOOK_BACK]:
        event = EVENT.validate_json(text)
        if isinstance(event, Message | Resumed | TurnEnded):
            return event if isinstance(event, TurnEnded) and event.status in ("over_budget", "interrupted") else None
    return None


@where_it_runs
async def resume(conversation: Conversation) -> None:
    commands.refuse_if_stopping()
    await in_database(check_may_talk, conversation)
    try:
        refuse_if_halted(conversation.agent_id)
    except EndTurn as halt:
        # A turn that was denied could not be resumed once the stop is lifted.
        raise Conflict(halt.reason) from halt
    held = await live.get(conversation)
    if not held.log.transcript.resumable:
        raise Conflict("There is nothing to resume: the last turn did not fail, stop at a limit or get interrupted.")
    held.log.append(Resumed())
    held.start()
    await held.log.flush()

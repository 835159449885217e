"""A change of rights takes hold at once, in open sockets and running turns too."""

import asyncio

from asgiref.sync import async_to_sync

from authoring.accounts.models import Person
from authoring.conversations import live
from authoring.conversations.access import may_talk
from authoring.conversations.consumers import open_sockets
from authoring.database import in_database


def rights_changed(person_id: int | None = None) -> None:
    """Call it after the change is committed, with the person if only one can have lost something."""
    async_to_sync(_enforce)(person_id)


async def _enforce(person_id: int | None) -> None:
    theirs = []
    for each in live.in_memory():
        if person_id in (None, each.conversation.person_id):
            each.rights_changes += 1
            theirs.append(each.conversation)

    def lost() -> set[object]:
        removed = set(Person.objects.filter(is_active=False).values_list("id", flat=True))
        return {each.id for each in theirs if each.person_id in removed or not may_talk(each)}

    ended = await in_database(lost) if theirs else set()
    await asyncio.gather(
        *(socket.check_again() for socket in list(open_sockets) if person_id in (None, socket.person_id)),
        live.stop_all(lambda conversation: conversation.id in ended, "Stopped: your access to this agent has ended."),
    )

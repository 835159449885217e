"""A change of rights takes hold at once, in open sockets and running turns too."""

import asyncio

from asgiref.sync import async_to_sync

from authoring.accounts.models import Person
from authoring.cluster import changes
from authoring.conversations import live, stopping
from authoring.conversations.access import may_talk
from authoring.conversations.consumers import open_sockets
from authoring.evals import running
from authoring.evals.planning import may_run
from authoring.storage.database import in_database


def rights_changed(person_id: int | None = None) -> None:
    """Call it after the change is committed, with the person if only one can have lost something."""
    changes.announce("rights")
    async_to_sync(_enforce)(person_id)


async def _enforce(person_id: int | None) -> None:
    live.rights_may_have_changed(person_id)
    theirs = [each for each in await stopping.active() if person_id in (None, each.person_id)]
    runs = [each for each in await running.conversations() if person_id in (None, each.person_id)]

    def lost() -> set[object]:
        removed = set(Person.objects.filter(is_active=False).values_list("id", flat=True))
        silenced = {each.id for each in theirs if each.person_id in removed or not may_talk(each)}
        return silenced | {each.id for each in runs if not may_run(each.person_id, each.agent_id)}

    ended = await in_database(lost) if theirs or runs else set()
    await asyncio.gather(
        _check_sockets(person_id),
        stopping.stop_all(
            lambda conversation: conversation.id in ended, "Stopped: your access to this agent has ended."
        ),
    )


@changes.reacts_to("rights")
async def _check_sockets(person_id: int | None = None) -> None:
    await asyncio.gather(*(each.check_again() for each in list(open_sockets) if person_id in (None, each.person_id)))

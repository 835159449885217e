"""A message that arrives while retention deletes its conversation either keeps it, or is refused."""

import pytest

from tests.support.inside import run_in

pytestmark = pytest.mark.slow

RACE = '''
import asyncio
from datetime import timedelta
from django.db.models import Q
from django.db.models.signals import post_init
from django.utils import timezone
from authoring.agents import drafts
from authoring.conversations import group_commit, commands, live
from authoring.conversations.models import Conversation
from authoring.housekeeping import retention
from authoring.refusals import Refused

ada = Person.objects.create(name="ada")
agent = drafts.create(ada, "name: plain\\nprompt: Be brief.\\n", "agent.yaml", {})
long_ago = timezone.now() - timedelta(days=9)
talk = Conversation.objects.create(person=ada, agent=agent, version=agent.draft, active=long_ago)


async def race():
    loop, store = asyncio.get_running_loop(), group_commit.store
    at_the_database, chosen = asyncio.Event(), asyncio.Event()

    async def store_once_chosen(batch):
        at_the_database.set()
        await chosen.wait()
        await store(batch)

    async def nothing_in_use():
        """As retention saw it, a moment before the message."""
        return set()

    group_commit.store, retention._in_use = store_once_chosen, nothing_in_use
    sending = asyncio.create_task(commands.send(talk, "Hello"))
    await at_the_database.wait()
    post_init.connect(lambda **_: loop.call_soon_threadsafe(chosen.set), Conversation, weak=False)
    await retention._delete_idle(Q(), timezone.now() - timedelta(days=1))
    try:
        await sending
        return "taken"
    except Refused as refusal:
        return str(refusal)


print(json.dumps([asyncio.run(race()), Conversation.objects.count()]))
'''


def test_a_message_is_never_taken_and_then_deleted(fresh):
    fresh.environment.pop("REDIS_URL", None)
    assert run_in(fresh, RACE) == ["That conversation has been deleted.", 0]

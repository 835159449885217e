import asyncio
import uuid

import pytest
from django.db import IntegrityError

from authoring.conversations import group_commit
from authoring.conversations.records import Batch, load_events
from authoring.conversations.starting import start_talking
from runtime.events import Text

pytestmark = pytest.mark.django_db(transaction=True)


def store_together(*batches):
    async def store():
        return await asyncio.gather(*map(group_commit.store, batches), return_exceptions=True)

    return asyncio.run(store())


def test_a_batch_that_cannot_be_stored_fails_alone_and_whole(owner, agent):
    first, taken, last = (start_talking(owner, agent).id for _ in range(3))
    store_together(Batch(taken, [Text(seq=2, text="by another")]))
    outcomes = store_together(
        Batch(first, [Text(seq=1, text="a")]),
        Batch(taken, [Text(seq=1, text="b"), Text(seq=2, text="c")]),
        Batch(uuid.uuid4(), [Text(seq=1, text="of a deleted conversation")]),
        Batch(last, [Text(seq=seq, text="d") for seq in range(1, 1001)]),
    )
    assert [outcome and type(outcome) for outcome in outcomes] == [None, IntegrityError, IntegrityError, None]
    assert [event.text for event in load_events(first)] == ["a"]
    assert [event.text for event in load_events(taken)] == ["by another"]
    assert [event.seq for event in load_events(last)] == list(range(1, 1001))

import asyncio
import sqlite3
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


@pytest.mark.one_machine
def test_a_locked_file_is_waited_for_once_and_not_again_for_each_batch(monkeypatch):
    tries, locked = [], sqlite3.OperationalError("database is locked")
    locked.sqlite_errorcode = sqlite3.SQLITE_BUSY

    def store_batches(batches):
        tries.append(len(batches))
        raise locked

    monkeypatch.setattr(group_commit, "store_batches", store_batches)
    assert store_together(*(Batch(uuid.uuid4(), []) for _ in range(3))) == [locked] * 3 and tries == [3]

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runtime.events import Message, Text, TurnEnded
from runtime.log import Log, LogBroken
from runtime.packed_events import PackedEvents


async def test_nothing_is_shown_before_it_is_stored():
    disk = asyncio.Event()

    async def store(batch):
        await disk.wait()

    log = Log("test", store=store)
    log.append(Message(text="Hi"))
    shown = asyncio.ensure_future(anext(log.follow(0)))
    await asyncio.sleep(0.02)
    assert not shown.done()
    disk.set()
    assert [event.text for event in await shown] == ["Hi"]


async def test_the_first_piece_goes_alone_and_the_rest_in_few_batches():
    stored = []

    async def store(batch):
        stored.extend(batch)

    log = Log("test", store=store)
    for number in range(1000):
        log.say(f"{number} ")
        await asyncio.sleep(0)
    log.append(TurnEnded(status="done"))
    await log.flush()
    assert stored[0].text == "0 " and len(stored) < 100
    assert "".join(event.text for event in stored[:-1]).split() == [str(number) for number in range(1000)]
    assert [event.seq for event in stored] == list(range(1, len(stored) + 1))


async def test_a_log_that_cannot_store_shows_and_takes_nothing_more():
    async def store(batch):
        raise OSError("disk full")

    log = Log("test", store=store)
    log.append(Message(text="Hi"))
    for attempt in (log.flush(), anext(log.follow(0))):
        with pytest.raises(LogBroken):
            await attempt
    with pytest.raises(LogBroken):
        log.say("more")


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from([Text, Text, Message]), st.text()), max_size=40), st.slices(45))
def test_packed_events_read_as_a_list_of_them_would(made, part):
    events = [kind(seq=seq, at=seq / 7, text=text) for seq, (kind, text) in enumerate(made, 1)]
    packed = PackedEvents()
    for event in events:
        packed.append(event)
    assert (list(packed), packed[part], list(reversed(packed))) == (events, events[part], events[::-1])
    assert list(packed.without_pieces(20)) == [event for event in events[:20] if event.kind != "text"]


async def test_a_log_that_is_given_up_while_it_gathers_pieces_stores_no_more(monkeypatch):
    monkeypatch.setattr("runtime.log.TEXT_BATCH_SECONDS", 60)
    stored = []

    async def store(batch):
        stored.extend(batch)

    log = Log("test", store=store)
    log.say("One")
    await log.flush()
    log.say(" two")
    await asyncio.sleep(0)
    log.failure = OSError("Another worker has it now.")
    with pytest.raises(LogBroken):
        log.append(TurnEnded(status="cancelled"))
    await log._writer
    assert [event.kind for event in stored] == ["text"]

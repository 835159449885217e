"""Providers that send nothing, only pings, or no end, and a log that cannot be stored."""

import asyncio
import contextlib
import itertools
import threading
import time

import pytest

from runtime.log import Log, LogBroken
from runtime.models import bounds
from tests.support import scripted_model
from tests.support.agents import PLAIN
from tests.support.script import says
from tests.support.waiting import eventually, skip_ahead

pytestmark = pytest.mark.parametrize("dialect", ["anthropic", "openai"])


@contextlib.contextmanager
def streaming(frames):
    """The provider sends these in place of its script."""
    with pytest.MonkeyPatch.context() as patch:
        for path in ("messages", "completions"):
            patch.setitem(scripted_model.STREAMS, path, lambda *_: frames)
        yield


def slowly(frames):
    for frame in frames:
        time.sleep(0.02)
        yield frame


async def is_cut_off(conversation, model, words, skip_when=lambda: False):
    """Each time that `skip_when` holds, a hundred seconds pass."""
    conversation.start()
    while not conversation.running.ended.done():
        await eventually(lambda: conversation.running.ended.done() or skip_when())
        skip_ahead(100)
        await asyncio.sleep(0.02)
    ended = await conversation.running.ended
    assert ended.status == "failed" and words in ended.reason
    assert len(model.requests) == 1
    tallies = conversation.host.ledger.tallies.values()
    assert tallies and all(tally.spent and not tally.held for tally in tallies)


async def carries_on(conversation):
    assert (await conversation.turn("Again")).status == "done"
    assert conversation.reply == "Hello there."


async def test_a_silent_provider_is_given_up_and_not_paid_again(talk, model):
    model.will(says(never := threading.Event(), "late"))
    await is_cut_off(conversation := talk(PLAIN), model, "stalled", lambda: model.requests)
    never.set()
    await carries_on(conversation)


async def test_pings_alone_do_not_keep_a_call_open(talk, model, dialect):
    ping = 'event: ping\ndata: {"type": "ping"}\n\n' if dialect == "anthropic" else ": waiting\n\n"
    with streaming(slowly(itertools.repeat(ping))):
        await is_cut_off(conversation := talk(PLAIN), model, "stalled", lambda: model.requests)
    await carries_on(conversation)


def piece(dialect, text):
    if dialect == "openai":
        return f'data: {{"choices": [{{"delta": {{"content": "{text}"}}}}]}}\n\n'
    delta = f'{{"type": "text_delta", "text": "{text}"}}'
    return f'event: content_block_delta\ndata: {{"type": "content_block_delta", "delta": {delta}}}\n\n'


async def test_a_trickle_is_no_stall_and_still_has_an_end(talk, model, monkeypatch, dialect):
    monkeypatch.setattr(bounds, "LONGEST_CALL_SECONDS", bounds.STALL_SECONDS + 200)
    conversation, lengths = talk(PLAIN), [0]

    def has_grown():
        lengths.append(len(conversation.reply))
        return lengths[-1] > lengths[-2]

    with streaming(slowly(itertools.repeat(piece(dialect, "more ")))):
        await is_cut_off(conversation, model, "was still sending", has_grown)


async def test_an_endless_reply_is_cut_off(talk, model, dialect):
    with streaming(itertools.repeat(piece(dialect, "x" * 20_000))):
        conversation = talk(PLAIN + "executor:\n  max_output_tokens: 100\n")
        await is_cut_off(conversation, model, "far more than was asked for")
    assert 2**20 < len(conversation.reply) < 2**21


async def test_an_endless_line_is_cut_off(talk, model):
    with streaming(itertools.repeat("x" * 100_000)):
        await is_cut_off(conversation := talk(PLAIN), model, "far more than was asked for")
    await carries_on(conversation)


async def test_no_model_is_called_for_a_message_that_could_not_be_stored(talk, model):
    async def store(batch):
        raise OSError("disk full")

    conversation = talk(PLAIN)
    conversation.log = Log("test", store=store)
    with pytest.raises(LogBroken):
        await conversation.turn()
    assert model.requests == []

import asyncio
import threading

from runtime.models import pace
from tests.support.agents import PLAIN
from tests.support.script import numbers, says


async def test_replies_that_are_read_in_turn_arrive_whole_and_their_connections_serve_again(talk, model):
    talks, pieces, all_begun = (
        [talk(PLAIN) for _ in range(2 * pace.UNHURRIED_STREAMS)],
        numbers(1, 30),
        threading.Event(),
    )
    model.otherwise = lambda request: says("Go: ", all_begun, *pieces, gap=0.002)
    for _ in range(2):
        all_begun.clear()
        for each in talks:
            each.start()
        await asyncio.gather(*(each.wait_for("text") for each in talks))
        all_begun.set()
        assert {ended.status for ended in await asyncio.gather(*(each.running.ended for each in talks))} == {"done"}
        assert {each.reply for each in talks} == {"Go: " + "".join(pieces)}

"""What a page's socket costs the server while a reply streams, two words to a frame."""

import json
import re
import time
from uuid import uuid4

import django

from tests.benchmarks.timing import report
from tests.support.long_talks import SHAPES, numbered, reply


def patches():
    django.setup()
    from authoring.conversations.feed import Feed
    from authoring.conversations.models import Conversation
    from runtime.events import Text, TurnEnded
    from runtime.transcript import Transcript

    for shape in SHAPES:
        for words in (5000, 20_000, 80_000):
            pieces = re.findall(r"\s*\S+\s*\S*", reply(shape, words) + "The end.")
            log = numbered([*(Text(text=piece) for piece in pieces), TurnEnded(status="done")])
            feed, start = Feed(Conversation(agent_id=uuid4()), Transcript()), time.process_time()
            frames = [json.dumps(feed.patches([event])) for event in log]
            took = time.process_time() - start
            assert "The end." in frames[-1]
            report(f"{words:,} words, {shape}: CPU for a frame", [took / len(frames) * 1e6], "µs")
            report(f"{words:,} words, {shape}: sent for a word", [sum(map(len, frames)) / words], "B")


if __name__ == "__main__":
    patches()

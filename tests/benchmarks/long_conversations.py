"""A turn in a conversation that has grown long, beside one in a new conversation."""

import statistics

from tests.benchmarks.timing import report, timed, turn

ROUND = [("Say hello", "Hello"), ("stream 40", "40"), ("calls 1", "Ran 1.")]
RUNS = 30


def long_conversations(bench):
    conversation = bench.person.open(agent=bench.agent)
    with conversation.socket() as socket:
        while not conversation.events(after=5000):
            for message in ROUND * 5:
                turn(socket, *message)
        long, new = [], []
        for _ in range(RUNS):
            with bench.person.open(agent=bench.agent).socket() as other:
                turn(other, "Say hello", "Hello")
                new.append(timed(turn, other, "Say hello", "Hello"))
            long.append(timed(turn, socket, "Say hello", "Hello"))
    report("A turn in a conversation of 5,000 events", long)
    report("  as a multiple of one in a new conversation", [statistics.median(long) / statistics.median(new)], "times")
    bench.server.restart()
    with bench.person.open(agent=bench.agent).socket() as other:
        turn(other, "Say hello", "Hello")
    last = conversation.events(after=5000)[-1]["seq"]

    def take_up():
        with conversation.socket(after=last) as socket:
            turn(socket, "Say hello", "Hello")

    report("  its first after a restart, which reads the log", [timed(take_up)])

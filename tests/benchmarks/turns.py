"""Turns through the API and its socket."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.benchmarks.timing import RUNS, first_token, megabytes, report, timed, turn
from tests.support.agents import with_policy

AGENT = with_policy("cost_budget", max_cost_usd=1000)


def turns(person, agent):
    first_token(person, agent)
    report("New conversation to first token", [first_token(person, agent) for _ in range(RUNS)])
    later, first_call, call, long, longer = [], [], [], [], []
    for _ in range(RUNS):
        with person.open(agent=agent).socket() as socket:
            turn(socket, "Say hello", "Hello")
            later += [timed(turn, socket, "Say hello", "Hello") for _ in range(5)]
            first_call.append(timed(turn, socket, "calls 1", "Ran 1."))
            one, eleven = timed(turn, socket, "calls 1", "Ran 1."), timed(turn, socket, "calls 11", "Ran 11.")
            call.append((eleven - one) / 10)
            long.append(timed(turn, socket, "stream 2000", "2000"))
            longer.append(timed(turn, socket, "stream 8000", "8000"))
    report("A later turn, to its end", later)
    report("Each sandboxed shell call, with its model round trip", call)
    report("A turn with a first shell call, which starts the sandbox", first_call)
    report("A reply of 2,000 pieces", long)
    report("A reply of 8,000 pieces", longer)


def many_at_once(server, person, agent):
    def five_turns(socket):
        for _ in range(5):
            turn(socket, "Say hello", "Hello")

    first_token(person, agent)
    with ExitStack() as stack, ThreadPoolExecutor(10) as pool:
        before = megabytes(server)
        sockets = [stack.enter_context(person.open(agent=agent).socket()) for _ in range(20)]
        for socket in sockets:
            turn(socket, "calls 1", "Ran 1.")
        report("Memory per live conversation that has used its shell", [(megabytes(server) - before) / 20], "MB")
        rounds = [timed(lambda: list(pool.map(five_turns, sockets[:10]))) for _ in range(5)]
        report("Turns a second, 10 conversations at once", [50_000 / took for took in rounds], "/s")

from runtime.harnesses.vendors import VENDORS
from tests.benchmarks.timing import first_token, megabytes, report, timed, turn
from tests.support.agents import with_policy
from tests.support.harnesses import installed


def harnesses(server, person, names=VENDORS):
    for name in names:
        folder = installed(name)
        if not (link := server.home / "harnesses").exists():
            link.symlink_to(folder)
        source = with_policy("cost_budget", max_cost_usd=1000) + f"executor: {{harness: {name}}}\n"
        agent, later, call = person.agent(source), [], []
        before = megabytes(server)
        first_token(person, agent)
        report(f"{name}: memory of a conversation", [megabytes(server) - before], "MB")
        report(f"{name}: new conversation to first token", [first_token(person, agent) for _ in range(5)])
        with person.open(agent=agent).socket() as socket:
            turn(socket, "calls 1", "Ran 1.")
            for _ in range(5):
                later.append(timed(turn, socket, "Say hello", "Hello"))
                one, eleven = timed(turn, socket, "calls 1", "Ran 1."), timed(turn, socket, "calls 11", "Ran 11.")
                call.append((eleven - one) / 10)
        report(f"{name}: a later turn, to its end", later)
        report(f"{name}: each shell call, with its model round trip", call)
        server.kill()
        server.start()

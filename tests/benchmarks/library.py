"""The library and the history, with 2,000 agents that thirty people share."""

import subprocess
import sys

from tests.benchmarks.timing import RUNS, report, timed

AGENTS, PEOPLE, VERSIONS = 2000, 30, 500


def fill():
    from authoring.startup import open_database

    open_database()
    from django.db import transaction

    from authoring.accounts.models import Person
    from authoring.agents import drafts, sharing

    with transaction.atomic():
        people = [Person.objects.create(name=f"colleague{number}") for number in range(PEOPLE)]
        for number in range(AGENTS):
            owner, prompt = people[number % PEOPLE], "Mind the details. " * 200
            source = f"name: agent{number}\ndescription: Looks after area {number}.\nprompt: {prompt}\n"
            agent = drafts.create(owner, source, "agent.yaml", {})
            sharing.publish(agent, owner, 1, "First")
            sharing.set_tags(agent, f"group{number % 40}, kind{number % 7}")
            sharing.share(agent, "view", team="everyone")
            sharing.share(agent, "edit", user=people[(number + 1) % PEOPLE].name)
        for base in range(1, VERSIONS):
            drafts.save(agent, owner, f"{source}# Change {base}\n", base, "Changed")
            sharing.publish(agent, owner, base + 1, "Better")
    print(agent.id)


def library(server, browser):
    filled = subprocess.run(
        [sys.executable, "-m", __name__], env=server.environment, stdout=subprocess.PIPE, check=True
    )
    pages = {
        f"The library of {AGENTS:,} agents": "/library/",
        "A search of it, for two words": "/library/?q=area+group3",
        "Its last page": "/library/?page=84",
        f"A history of {VERSIONS} versions, with a diff": f"/library/{filled.stdout.decode().strip()}/history/?from=1",
    }
    for name, page in pages.items():
        report(name, [timed(lambda page=page: browser.get(page).raise_for_status()) for _ in range(RUNS)])


if __name__ == "__main__":
    fill()

"""The library and the history, with 2,000 agents that thirty people share."""

from tests.benchmarks.timing import report_pages
from tests.support.inside import run_in

FILL = r"""
from django.db import transaction
from authoring.agents import drafts, sharing
with transaction.atomic():
    people = [Person.objects.create(name=f"colleague{number}") for number in range(30)]
    for number in range(2000):
        owner, prompt = people[number % 30], "Mind the details. " * 200
        source = f"name: agent{number}\ndescription: Looks after area {number}.\nprompt: {prompt}\n"
        agent = drafts.create(owner, source, "agent.yaml", {})
        sharing.publish(agent, owner, 1, "First")
        sharing.set_tags(agent, f"group{number % 40}, kind{number % 7}")
        sharing.share(agent, "view", team="everyone")
        sharing.share(agent, "edit", user=people[(number + 1) % 30].name)
    for base in range(1, 500):
        drafts.save(agent, owner, f"{source}# Change {base}\n", base, "Changed")
        sharing.publish(agent, owner, base + 1, "Better")
print(json.dumps(str(agent.id)))
"""


def library(server, browser):
    agent = run_in(server, FILL)
    pages = {
        "The library of 2,000 agents": "/library/",
        "A search of it, for two words": "/library/?q=area+group3",
        "A history of 500 versions, with a diff": f"/library/{agent}/history/?from=1",
    }
    report_pages(browser, pages, showing="agent")

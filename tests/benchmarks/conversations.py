"""One person's list of conversations, on a server where thirty people have 100,000."""

from tests.benchmarks.timing import report_pages
from tests.support.inside import run_in

FILL = """
import random, string, uuid
from authoring.agents.models import Agent
from authoring.conversations.models import Conversation, Passage
people, agent = list(Person.objects.order_by("id")[:30]), Agent.objects.first()
texts = ["".join(random.choices(string.ascii_lowercase + " " * 5, k=1000)) for _ in range(500)]
ids = [uuid.uuid4() for _ in range(100_000)]
Conversation.objects.bulk_create(
    Conversation(id=id, person=people[number % 30], agent=agent, version=agent.draft, title="A title")
    for number, id in enumerate(ids)
)
for seq in (1, 2, 3):
    Passage.objects.bulk_create(Passage(conversation_id=id, seq=seq, text=random.choice(texts)) for id in ids)
print(json.dumps(len(ids)))
"""


def conversations(server, browser):
    run_in(server, FILL)
    pages = {
        "One person's conversations, among 100,000": "/conversations/",
        "A search of them that finds nothing": "/conversations/?q=nowhere-at-all",
    }
    report_pages(browser, pages, showing="Conversations")

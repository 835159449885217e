"""The list, search and inbox with 100,000 conversations. Run: python -m tests.benchmarks.history"""

import os
import random
import statistics
import string
import time
import uuid

import django

CONVERSATIONS, PEOPLE, TURNS = 100_000, 30, 3


def fill():
    from authoring.accounts.models import Person
    from authoring.agents import drafts
    from authoring.conversations.models import Conversation, Passage
    from tests.support.agents import PLAIN

    people = [Person.objects.create(name=f"person{number}") for number in range(PEOPLE)]
    agent = drafts.create(people[0], PLAIN, "agent.yaml", {})
    texts = ["".join(random.choices(string.ascii_lowercase + " " * 5, k=1000)) for _ in range(500)]
    ids = [uuid.uuid4() for _ in range(CONVERSATIONS)]
    Conversation.objects.bulk_create(
        Conversation(id=id, person=people[number % PEOPLE], agent=agent, version=agent.draft, title="A title")
        for number, id in enumerate(ids)
    )
    for seq in range(1, TURNS + 1):
        Passage.objects.bulk_create(Passage(conversation_id=id, seq=seq, text=random.choice(texts)) for id in ids)
    return people[0]


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.management import call_command
    from django.test import Client

    call_command("migrate", verbosity=0)
    client = Client(headers={"Host": "localhost"})
    client.force_login(fill())
    for path in ("/conversations/", "/conversations/?q=nowhere-at-all", "/inbox/"):
        seconds = []
        for _ in range(9):
            began = time.process_time()
            assert client.get(path).status_code == 200
            seconds.append(time.process_time() - began)
        print(f"{path}: {statistics.median(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    main()

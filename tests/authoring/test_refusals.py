"""A refusal reaches the person in its own words, wherever it is raised."""

import pytest

from authoring.accounts.models import Person
from authoring.agents import sharing
from authoring.agents.models import Agent
from authoring.conversations.models import Conversation
from authoring.documents.models import PendingDocument
from authoring.environment import time_zone
from authoring.refusals import Unavailable


@pytest.fixture
def no_worker(monkeypatch):
    async def send(*_, **__):
        raise Unavailable("No worker is running.")

    monkeypatch.setattr("authoring.conversations.commands.send", send)


def test_a_description_that_cannot_be_sent_stays_on_home_with_its_documents(owners, owner, no_worker):
    PendingDocument.objects.create(person=owner, path="documents/faq.txt", sha256="0" * 64, size=1)
    page = owners.post("/agents/", {"text": "A patient tutor"}).text
    assert "No worker is running." in page and "A patient tutor</textarea>" in page
    assert not Agent.objects.exists() and not Conversation.objects.exists()
    assert PendingDocument.objects.get().agent is None


def test_a_refusal_that_a_view_leaves_is_no_server_error(owners, agent, no_worker):
    answer = owners.post(f"/agents/{agent.id}/test/", {"hello": "1"})
    assert (answer.status_code, answer.json()) == (503, {"detail": "No worker is running."})


def test_a_forbidden_page_says_whom_it_is_for(client_of, owner, agent):
    colleague = client_of(Person.objects.create(name="colleague"))
    sharing.publish(agent, owner, 1, "")
    sharing.share(agent, "view", user="colleague")
    for address, words in ((f"/agents/{agent.id}/setup/", "only for its editors"), ("/people/", "only for admins")):
        answer = colleague.get(address)
        assert answer.status_code == 403 and words in answer.text


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "../UTC"])
def test_an_unknown_time_zone_stops_the_command_and_names_the_variable(monkeypatch, capsys, zone):
    monkeypatch.setenv("GREENROOM_TIME_ZONE", zone)
    with pytest.raises(SystemExit):
        time_zone("GREENROOM_TIME_ZONE")
    assert "GREENROOM_TIME_ZONE must be a time zone" in capsys.readouterr().err

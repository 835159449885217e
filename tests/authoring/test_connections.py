import subprocess
import sys

from authoring.accounts.models import Person
from authoring.accounts.signals import person_removed
from authoring.agents import drafts
from authoring.connections.models import Connection, Record
from authoring.connections.store import Records
from tests.support.mcp_agents import agent_with

URL = "https://shop.invalid/mcp"


def test_a_record_changes_only_from_the_value_that_was_read(owner):
    records = Records(owner.id, URL)
    assert records.replace("k", None, "one", None) and not records.replace("k", None, "two", None)
    assert records.replace("k", "one", "two", None) and not records.replace("k", "one", None, None)
    assert (records.get("k"), Records(owner.id, f"{URL}/").get("k")) == ("two", None)
    Record.objects.update(encrypted="from another key")
    assert records.get("k") is None and records.replace("k", None, "three", 0)
    assert records.get("k") is None


def test_removing_a_person_deletes_their_sign_ins_alone(owner, agent):
    other = Person.objects.create(name="other")
    for person in (owner, other):
        Records(person.id, URL).want("shop", agent.id, {})
        Records(person.id, URL).replace(person.name, None, "tokens", None)
    person_removed.send(Person, person=other)
    assert Connection.objects.get().person == Record.objects.get().person == owner


def test_a_sign_in_needs_an_agent_that_the_person_may_run(agent, client_of):
    stranger = Person.objects.create(name="stranger")
    Records(stranger.id, URL).want("shop", agent.id, {})
    page = client_of(stranger).post(f"/connections/{Connection.objects.get().id}/sign-in/", follow=True)
    assert "You can no longer run the agent" in page.text


def test_the_card_says_where_an_agent_acts_as_me(owner, owners, agent):
    def card(url):
        other = drafts.create(owner, agent_with(store={"type": "mcp", "url": url}), "agent.yaml", {})
        return owners.get(f"/agents/{other.id}/").text

    Records(owner.id, URL).want("shop", agent.id, {})
    assert "Sign in to store" in card(URL) and "acts as you" not in card(URL)
    Connection.objects.update(wanted=False, signed_in="2030-01-01T00:00Z")
    assert "acts as you at <b>shop.invalid</b>" in card(URL)
    assert "acts as you" not in card(f"{URL}2")


def test_pages_do_not_import_the_sdk(fresh):
    code = "import django, sys; django.setup(); import authoring.urls, authoring.connections.templatetags.connections"
    environment = fresh.environment | {"DJANGO_SETTINGS_MODULE": "authoring.settings"}
    subprocess.run([sys.executable, "-c", f"{code}; assert 'mcp' not in sys.modules"], env=environment, check=True)

import pytest
from django.test import Client

from authoring.accounts.models import Person
from authoring.accounts.tokens import new_token
from authoring.agents import drafts
from authoring.installation.catalog import catalog
from tests.support.agents import WORKER


@pytest.fixture(autouse=True)
def own_catalog(monkeypatch):
    catalog.cache_clear()
    monkeypatch.setattr("authoring.installation.server_settings._settings", [])


@pytest.fixture
def owner(db):
    return Person.objects.create(name="owner")


@pytest.fixture
def agent(owner):
    return drafts.create(owner, WORKER, "agent.yaml", {})


@pytest.fixture
def client_of(db):
    def client_of(person):
        client = Client(headers={"Authorization": f"Bearer {new_token(person)}"})
        client.force_login(person)
        return client

    return client_of


@pytest.fixture
def owners(client_of, owner):
    return client_of(owner)


@pytest.fixture
def bob(db):
    return Person.objects.create(name="bob")

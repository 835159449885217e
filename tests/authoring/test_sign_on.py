"""OpenID Connect, against a provider on loopback."""

import subprocess
import sys

import httpx2
import pytest
from django.test import Client

from authoring.accounts.models import Invite, Person, SignOn
from authoring.accounts.tokens import new_invite
from tests.support.browser import PASSWORD
from tests.support.oidc_provider import SECRET, Provider
from tests.support.people import audited, who, with_password

CAROL = {"sub": "7", "preferred_username": "carol", "email": "carol@acme.example", "email_verified": True}


@pytest.fixture
def graces(client_of):
    return client_of(with_password("grace", is_admin=True))


@pytest.fixture
def provider(graces):
    with Provider() as provider:
        provider.claims = CAROL
        assert graces.post("/people/sign-on/", provider.settings(domains="@Acme.example")).status_code == 302
        yield provider


@pytest.fixture(scope="module")
def way_back():
    with httpx2.Client(trust_env=False) as http:

        def way_back(client, start="/sign-in/oidc/", **form):
            address = client.post(start, form)["Refresh"].removeprefix("0; url=")
            return http.get(http.get(address).headers["Location"]).headers["Location"]

        yield way_back


@pytest.fixture
def arrive(way_back):
    """Who a new browser is after the trip, or else the page that says why not."""

    def arrive(**form):
        client = Client()
        page = client.get(way_back(client, **form), follow=True)
        return who(client) or page.text

    return arrive


def test_the_settings_are_checked_and_the_secret_is_hidden(graces, provider):
    def save(**changes):
        return graces.post("/people/sign-on/", provider.settings(**changes), follow=True).text

    assert SECRET not in f"{save(client_secret='')}{SignOn.objects.values()}{audited()}"
    assert "No OpenID Connect provider" in save(issuer=f"{provider.url}/other")
    assert "must be the same" in save(issuer=f"{provider.url}/")
    assert "must start with https" in save(issuer="ftp://127.0.0.1") and "not a domain" in save(domains="*")
    assert "Enter the secret" in save(issuer=f"{provider.url}/other", client_secret="")
    provider.in_discovery = {"authorization_endpoint": "javascript:void(0)"}
    assert "must start with https" in save()
    assert SignOn.objects.get().issuer == provider.url and "with Acme" in Client().get("/sign-in/").text
    graces.post("/people/sign-on/off/")
    assert "not set up" in Client().post("/sign-in/oidc/", follow=True).text


def test_a_stranger_needs_a_verified_address_at_an_allowed_domain(provider, arrive):
    for changes in ({"email_verified": False}, {"email_verified": "false"}, {"email": "carol@not-acme.example"}):
        provider.claims = CAROL | changes
        assert "ask for an invite" in arrive()
    assert Person.objects.count() == 1 and "failed to sign in with Acme" in audited()
    provider.claims = CAROL
    assert arrive() == "carol" and not Person.objects.get(name="carol").is_admin
    provider.claims = {"sub": "7", "preferred_username": "grace"}
    assert arrive() == "carol"


def test_a_removed_person_with_a_space_in_their_name_gets_no_new_account(provider, arrive):
    Person.objects.create(name="Carol O'Day", is_active=False)
    provider.claims = CAROL | {"preferred_username": "Carol O'Day"}
    assert "exists already" in arrive()


def test_an_invite_lets_a_stranger_in_but_never_as_someone_else(provider, arrive, way_back):
    provider.claims = CAROL | {"preferred_username": "Grace"}
    assert "exists already" in arrive()
    SignOn.objects.update(domains="")
    token, late = new_invite(Person.objects.get(), None).split("/")[-2], Client()
    late_way = way_back(late, invite=token)
    assert "ask for an invite" in arrive() and arrive(invite=token) == "Grace2" and not Invite.objects.exists()
    provider.claims = {"sub": "8"}
    assert "no longer works" in late.get(late_way, follow=True).text


def test_connecting_and_disconnecting(provider, graces, arrive, way_back, client_of):
    def connect(client):
        return client.get(way_back(client, "/account/connect/"), follow=True).text

    assert "can now sign in" in connect(graces) and arrive() == "grace"
    assert "another account" in connect(client_of(with_password("bob")))
    with Provider() as other:
        graces.post("/people/sign-on/", other.settings())
        other.claims = CAROL
        assert "ask for an invite" in arrive()
    graces.post("/people/sign-on/", provider.settings())
    assert arrive() == "grace"
    graces.post("/account/disconnect/")
    assert "ask for an invite" in arrive()


def test_nobody_disconnects_their_only_way_in(provider, way_back):
    client = Client()
    assert client.get(way_back(client, next="/teams/"))["Location"] == "/teams/"
    assert "Set a password first" in client.post("/account/disconnect/", follow=True).text
    client.post("/account/", {"new_password": PASSWORD})
    assert "Disconnected" in client.post("/account/disconnect/", follow=True).text


def test_a_removed_person_stays_out(provider, graces, arrive):
    carol, bob = Person.objects.get(name=arrive()), with_password("bob")
    for person in (carol, bob):
        graces.post(f"/people/{person.id}/remove/", {"heir": "grace"})
    assert "has been removed" in arrive()
    provider.claims = CAROL | {"sub": "8", "preferred_username": "robert", "email": "bob@acme.example"}
    assert "exists already" in arrive()
    graces.post(f"/people/{carol.id}/restore/")
    provider.claims = CAROL
    assert arrive() == "carol"


@pytest.mark.parametrize(
    "wrong", [{"aud": "other"}, {"iss": "https://other.example"}, {"exp": 1}, {"sub": "8"}], ids=str
)
def test_a_wrong_id_token_signs_nobody_in(provider, arrive, wrong):
    provider.in_id_token = wrong
    assert "note error" in arrive() and Person.objects.count() == 1


def test_a_failed_trip_says_why(provider, graces, arrive, way_back):
    client = Client()
    address = way_back(client)
    assert "another browser" in Client().get(address, follow=True).text
    assert "cancelled" in client.get(f"{address}&error=access_denied", follow=True).text
    assert "expired" in client.get(address, follow=True).text
    provider.claims = {"name": "No subject"}
    assert "not valid" in arrive()
    graces.post("/people/sign-on/", provider.settings(client_secret="wrong"))
    assert "client ID and secret" in arrive()
    provider.in_discovery = {"token_endpoint": None}
    assert "No OpenID Connect provider" in client.post("/sign-in/oidc/", follow=True).text


def test_the_client_is_not_loaded_until_it_is_used():
    script = "import sys, django; django.setup(); import authoring.urls; print('requests' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"

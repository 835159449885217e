"""Passwords, their rate limits, and a person's own tokens."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from authoring.accounts.models import ApiToken
from authoring.accounts.tokens import new_link, person_for_token
from tests.support.browser import PASSWORD
from tests.support.people import audited, shown, sign_in, who, with_password


@pytest.fixture
def bob(db):
    return with_password("bob")


@pytest.fixture
def low_limits(settings):
    settings.ACCOUNT_RATE_LIMITS = {"login_failed": "5/10m/ip,3/10m/key"}


def test_signing_in_is_audited_without_what_was_typed(bob):
    assert "do not match" in sign_in("my-password-by-mistake").text and "do not match" in sign_in("BOB", "wrong").text
    assert sign_in("b\0b").status_code == 200 and sign_in("Bob").status_code == 302
    assert audited().splitlines() == [
        "failed to sign in as an unknown name from 127.0.0.1",
        "failed to sign in as bob from 127.0.0.1",
        "signed in with a password from 127.0.0.1",
    ]


@pytest.mark.parametrize("onward", ["/teams/", "//elsewhere.example", "https://elsewhere.example", "/\\elsewhere", "x"])
def test_signing_in_leads_only_to_our_pages(bob, onward):
    response = Client().post("/sign-in/", {"username": "bob", "password": PASSWORD, "next": onward})
    assert response["Location"] == ("/teams/" if onward == "/teams/" else "/")


def test_guesses_at_a_name_run_out_but_do_not_lock_out_its_own_browser(bob, low_limits):
    bobs, eves = Client(), Client()
    sign_in("bob", client=bobs), sign_in(with_password("eve").name, client=eves)
    bobs.post("/sign-out/")
    guesses = [
        sign_in(name, "wrong", REMOTE_ADDR=f"10.0.0.{n}") for n, name in enumerate(["bob", "BOB", " Bob", "bob"])
    ]
    assert [guess.status_code for guess in guesses] == [200, 200, 200, 429]
    assert sign_in("bob").status_code == sign_in("bob", client=eves).status_code == 429
    assert sign_in("bob", client=bobs).status_code == sign_in("eve").status_code == 302
    assert [sign_in("bob", "wrong", bobs).status_code for _ in range(4)] == [200, 200, 200, 429]


def test_only_failures_count(bob, low_limits):
    assert {sign_in("bob").status_code for _ in range(7)} == {302}


@pytest.mark.parametrize(("proxies", "from_elsewhere"), [(0, 429), (1, 302), (3, 429)])
def test_guesses_from_an_address_run_out(bob, low_limits, settings, proxies, from_elsewhere):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    for number in range(5):
        sign_in(f"name{number}", headers={"X-Forwarded-For": f"10.9.9.{number}, 10.0.0.1"})
    assert sign_in("bob", headers={"X-Forwarded-For": "10.0.0.1"}).status_code == 429
    assert sign_in("bob", headers={"X-Forwarded-For": "10.0.0.2"}).status_code == from_elsewhere


def test_a_new_password_ends_other_sessions_and_links(bob, client_of):
    here, there, link = client_of(bob), client_of(bob), new_link(bob)

    def change(current, new):
        return here.post("/account/", {"current_password": current, "new_password": new})

    assert (
        "not your current" in change("", "another-horse-42").text and "too common" in change(PASSWORD, "password").text
    )
    assert who(there) == "bob" and change(PASSWORD, "another-horse-42").status_code == 302
    assert (who(here), who(there), Client().get(link).status_code) == ("bob", None, 410)
    assert (sign_in("bob").status_code, sign_in("bob", "another-horse-42").status_code) == (200, 302)


def test_a_token_is_shown_once_and_can_be_revoked(bob, client, django_assert_num_queries):
    client.force_login(bob)
    assert "required" in client.post("/tokens/", {"name": " "}).text
    token = shown(client.post("/tokens/", {"name": "Nightly"}))
    page = client.get("/tokens/").text
    assert "Nightly" in page and "Never" in page
    assert token not in f"{page}{ApiToken.objects.values()}{audited()}{client.session.items()}"

    assert person_for_token(token) == bob and "Never" not in client.get("/tokens/").text
    with django_assert_num_queries(1):
        person_for_token(token)
    ApiToken.objects.update(last_used=(earlier := timezone.now() - timedelta(hours=1)))
    assert person_for_token(token) and ApiToken.objects.get().last_used > earlier

    client.post(f"/tokens/{ApiToken.objects.get().id}/revoke/")
    assert person_for_token(token) is None and "revoked the API token Nightly" in audited()


def test_a_browser_that_knew_only_the_old_password_gets_no_guesses_of_its_own(bob, low_limits):
    bobs, thiefs = Client(), Client()
    sign_in("bob", client=bobs), sign_in("bob", client=thiefs)
    bobs.post("/account/", {"current_password": PASSWORD, "new_password": "another-horse-42"})
    assert [sign_in("bob", "wrong").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert sign_in("bob", "wrong", thiefs).status_code == 429
    assert sign_in("bob", "another-horse-42", bobs).status_code == 302


def test_signing_in_clears_away_expired_sessions(bob):
    Client().get("/sign-in/oidc/callback/")
    assert Session.objects.update(expire_date=timezone.now()) == 1
    assert sign_in("bob").status_code == 302 and Session.objects.count() == 1

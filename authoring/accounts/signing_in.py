"""Checking a password within allauth's rate limits, and starting a session."""

import secrets
from contextlib import suppress
from datetime import timedelta
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.contrib.auth import login
from django.core.exceptions import ImproperlyConfigured, PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme

from authoring.accounts.models import Person
from authoring.audit.trail import record
from authoring.refusals import Refused

KNOWN_COOKIE, KNOWN_FOR = "greenroom_known", timedelta(days=365)


class TooManyTries(Refused):
    status = 429


class SignInLimits(DefaultAccountAdapter):  # type: ignore[misc]
    """A browser in which the person has signed in before has counts of its own, so nobody else can lock it out."""

    def get_client_ip(self, request: HttpRequest) -> str:
        return getattr(request, "known_browser", "") or address_of(request)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        return getattr(request, "known_browser", "") or f"name:{credentials['username'].casefold()}"


def address_of(request: HttpRequest) -> str:
    with suppress(ImproperlyConfigured, PermissionDenied):
        return str(DefaultAccountAdapter().get_client_ip(request))
    return str(request.META.get("REMOTE_ADDR") or "an unknown address")


def check_password(request: HttpRequest, name: str, password: str) -> Person | None:
    claimed = Person.objects.named(name)
    if claimed:
        known = request.get_signed_cookie(KNOWN_COOKIE, "", claimed.get_session_auth_hash(), KNOWN_FOR)
        request.known_browser = known  # type: ignore[attr-defined]
    try:
        person: Person | None = SignInLimits().authenticate(
            request, username=claimed.name if claimed else name, password=password
        )
    except ValidationError:
        raise TooManyTries("Too many wrong passwords. Try again in ten minutes.") from None
    if person is None:
        # What was typed as a name may be a password.
        who = claimed.name if claimed else "an unknown name"
        record(None, "sign-in", f"failed to sign in as {who} from {address_of(request)}")
    return person


def enter(request: HttpRequest, person: Person, how: str, onward: str = "/") -> HttpResponse:
    login(request, person)
    record(person.id, "sign-in", f"signed in with {how} from {address_of(request)}")
    request.session.clear_expired()
    ours = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, allowed_hosts=None)
    return remember_browser(HttpResponseRedirect(onward if ours else "/"), person)


def remember_browser(response: HttpResponse, person: Person) -> HttpResponse:
    """Until the password changes. Whoever knew the old one could have collected any number of these cookies."""
    response.set_signed_cookie(
        KNOWN_COOKIE,
        f"browser-{secrets.token_hex(8)}",
        salt=person.get_session_auth_hash(),
        max_age=KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response

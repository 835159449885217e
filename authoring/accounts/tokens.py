"""Sign-in links and API tokens. Only their digests are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from authoring import home
from authoring.accounts.models import ApiToken, Person, SignInLink

LINK_LIFE = timedelta(days=7)


def new_link(person: Person | None) -> str:
    token = secrets.token_urlsafe(24)
    SignInLink.objects.filter(person=person).delete()
    SignInLink.objects.create(digest=_digest(token), person=person, expires=timezone.now() + LINK_LIFE)
    return f"{home.address()}/welcome/{token}/"


def find_link(token: str) -> SignInLink | None:
    link = SignInLink.objects.filter(digest=_digest(token), expires__gt=timezone.now()).first()
    if link and link.person is None and Person.objects.filter(is_admin=True).exists():
        return None
    return link


def new_token(person: Person) -> str:
    token = f"gr_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(digest=_digest(token), person=person)
    return token


def person_for_token(token: str) -> Person | None:
    return next(iter(Person.objects.filter(tokens__digest=_digest(token), is_active=True)), None)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()

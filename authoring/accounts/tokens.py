"""Sign-in links, invites and API tokens. Only their digests are stored."""

import contextlib
import hashlib
import secrets
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.db import OperationalError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from authoring import home
from authoring.accounts.models import ApiToken, Invite, Person, SignInLink, Team
from authoring.storage import sql

LINK_LIFE = timedelta(days=7)
LAST_USED_STEP = timedelta(minutes=10)

OWNER = """
    SELECT person.*, token.last_used >= %s AS used_lately FROM accounts_apitoken token
    JOIN accounts_person person ON person.id = token.person_id WHERE token.digest = %s AND person.is_active
"""


def new_link(person: Person | None) -> str:
    token = secrets.token_urlsafe(24)
    # A web process that starts must not end the first admin's link that another has just printed.
    if person or not settings.SEVERAL_MACHINES:
        SignInLink.objects.filter(person=person).delete()
    SignInLink.objects.create(digest=_digest(token), person=person, expires=timezone.now() + LINK_LIFE)
    return f"{home.address()}/welcome/{token}/"


def find_link(token: str) -> SignInLink | None:
    link = SignInLink.objects.filter(digest=_digest(token), expires__gt=timezone.now()).first()
    if link and link.person is None and Person.objects.filter(is_admin=True).exists():
        return None
    return None if link and link.person and not link.person.is_active else link


def new_invite(
    inviter: Person, team: Team | None, note: str = "", life: timedelta = LINK_LIFE, agent_id: UUID | None = None
) -> str:
    token, now = secrets.token_urlsafe(24), timezone.now()
    Invite.objects.filter(expires__lte=now).delete()
    Invite.objects.create(
        digest=_digest(token), inviter=inviter, team=team, agent_id=agent_id, note=note, expires=now + life
    )
    return f"{home.address()}/join/{token}/"


def open_invites() -> QuerySet[Invite]:
    invites = Invite.objects.filter(expires__gt=timezone.now(), inviter__is_active=True)
    return invites.select_related("inviter", "team").order_by("-id")


def find_invite(token: str) -> Invite | None:
    return open_invites().filter(digest=_digest(token)).first()


def new_token(person: Person, name: str = "Command line") -> str:
    token = f"gr_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(digest=_digest(token), person=person, name=name)
    return token


def forget_token(token: str) -> None:
    ApiToken.objects.filter(digest=_digest(token)).delete()


def bearer_in(authorization: str) -> str | None:
    """None for a header of another scheme, or none at all."""
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def person_for_token(token: str) -> Person | None:
    now, digest = timezone.now(), _digest(token)
    person = next(iter(Person.objects.raw(OWNER, [sql.moment(now - LAST_USED_STEP), digest])), None)
    if person and not vars(person).pop("used_lately"):
        # Reading goes on when the disk is full.
        with contextlib.suppress(OperationalError):
            ApiToken.objects.filter(digest=digest).update(last_used=now)
    return person


def person_for_session(key: str | None) -> Person | None:
    """For a socket or a request that has not passed Django's middleware."""
    request = HttpRequest()
    request.session = SessionStore(key)
    return person if isinstance(person := get_user(request), Person) else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()

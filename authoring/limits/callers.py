"""Whom a request counts against. This gives no right: every view still checks the token or the session itself."""

import asyncio
import contextlib
import ipaddress
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from django.conf import settings
from django.http import parse_cookie

from authoring.accounts.tokens import bearer_in, person_for_session, person_for_token
from authoring.storage.database import in_database

Headers = Mapping[bytes, bytes]
Credential = tuple[Literal["token", "session"], str]

FRESH_SECONDS = 60
PATIENCE_SECONDS = 2
MOST_KNOWN = 20_000


@dataclass
class Known:
    lookup: asyncio.Task[None]
    person_id: int | None = None
    asked: float = field(default_factory=time.monotonic)


_known: dict[Credential, Known] = {}


def credential_in(headers: Headers) -> Credential | None:
    if (token := bearer_in(headers.get(b"authorization", b"").decode("latin-1"))) is not None:
        return "token", token
    session = parse_cookie(headers.get(b"cookie", b"").decode("latin-1")).get(settings.SESSION_COOKIE_NAME)
    return ("session", session) if session else None


def is_known(credential: Credential | None) -> bool:
    return credential in _known


async def person_of(credential: Credential | None, patience: float | None = PATIENCE_SECONDS) -> int | None:
    """Only the first requests with a credential wait for the database."""
    if credential is None:
        return None
    known = _known.get(credential)
    if known is None or time.monotonic() - known.asked > FRESH_SECONDS:
        _known.pop(credential, None)
        if len(_known) >= MOST_KNOWN:
            del _known[next(iter(_known))]
        lookup = asyncio.create_task(_look_up(credential))
        known = _known[credential] = Known(lookup, known.person_id if known else None)
    if known.person_id is None:
        await asyncio.wait([known.lookup], timeout=patience)
    return known.person_id


async def _look_up(credential: Credential) -> None:
    known, person_id = _known.get(credential), None
    # If the database fails, the view meets that too, and reports it.
    with contextlib.suppress(Exception):
        person_id = await in_database(_owner, credential)
    if known and person_id:
        known.person_id = person_id
    else:
        _known.pop(credential, None)


def _owner(credential: Credential) -> int | None:
    kind, value = credential
    person = person_for_token(value) if kind == "token" else person_for_session(value)
    return person.id if person else None


def address_in(forwarded_for: str, peer: str) -> str:
    """Only what the operator's own proxies have added is believed. One IPv6 customer has a whole /64."""
    forwarded = forwarded_for.split(",")
    written = forwarded[-settings.PROXIES].strip() if 0 < settings.PROXIES <= len(forwarded) else ""
    try:
        address = ipaddress.ip_address(written or peer)
    except ValueError:
        return peer
    if address.version == 4:
        return str(address)
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))

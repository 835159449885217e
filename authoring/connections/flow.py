"""Signing in, over two requests of one browser session, and disconnecting."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from asgiref.sync import async_to_sync
from django.utils import timezone
from mcp.client.oauth import Challenge, OAuthError, PreRegistrationRequiredError, issuer_hash

from authoring import home
from authoring.audit.trail import record
from authoring.connections.models import Connection
from authoring.connections.oauth import StoredSignIn, WithOwnClient
from authoring.connections.store import Records
from authoring.installation.places import place_for
from authoring.refusals import Refused
from authoring.storage.encryption import decrypt
from runtime.tools.mcp.oauth import explained


@dataclass(frozen=True)
class Start:
    issuer: str
    redirect_uri: str
    url: str = ""
    """Where the person goes. Empty while the provider needs a client that is registered by hand."""
    state: str = ""

    @property
    def host(self) -> str:
        return urlsplit(self.url or self.issuer).netloc

    @property
    def scopes(self) -> list[str]:
        return " ".join(parse_qs(urlsplit(self.url).query).get("scope", [])).split()


def start(connection: Connection, origin: str, session: str) -> Start:
    sign_in, steps = _sign_in(connection), WithOwnClient(decrypt(connection.encrypted_client))
    challenge = Challenge(server_url=connection.url, params=connection.challenge) if connection.challenge else None
    try:
        auth = sign_in.app(_callback(origin), steps).auth(connection.url, user_id=sign_in.user_id)
        request = async_to_sync(auth.start_authorization)(challenge, session_id=session)
    except PreRegistrationRequiredError as error:
        return Start(error.issuer, error.redirect_uri)
    except OAuthError as error:
        raise Refused(f"The sign-in to {connection.name} cannot start. {explained(error)}") from None
    return Start(steps.issuer, _callback(origin, issuer_hash(steps.issuer)), request.url, request.state)


def finish(connection: Connection, address: str, session: str) -> None:
    sign_in = _sign_in(connection)
    try:
        async_to_sync(sign_in.app().finish_authorization)(address, user_id=sign_in.user_id, session_id=session)
    except OAuthError as error:
        raise Refused(f"The sign-in to {connection.name} did not finish. {explained(error)}") from None
    if not Connection.objects.filter(id=connection.id).update(wanted=False, signed_in=timezone.now()):
        sign_in.records.forget()
        raise Refused(f"{connection.name} was disconnected during the sign-in.")
    record(connection.person_id, "sign-in", f"connected to {connection.name} at {connection.host}", connection.agent_id)


def disconnect(connection: Connection) -> None:
    """The provider is asked to revoke the tokens. They are deleted whatever it answers."""
    try:
        with suppress(OAuthError):
            async_to_sync(_sign_in(connection).auth.delete_tokens)()
    finally:
        Records(connection.person_id, connection.url).forget()
    if connection.signed_in:
        text = f"disconnected from {connection.name} at {connection.host}"
        record(connection.person_id, "sign-in", text, connection.agent_id)


def _callback(origin: str, provider: str = "{issuer_hash}") -> str:
    """Each provider has its own, so that one cannot pass off another's code as its own."""
    return f"{origin}/connections/callback/{provider}/"


def _sign_in(connection: Connection) -> StoredSignIn:
    reach = place_for(connection.agent_id, home.temporary()).reach
    assert reach
    return StoredSignIn(connection.person_id, connection.agent_id, connection.name, connection.url, reach)

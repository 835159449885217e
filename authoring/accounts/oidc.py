"""OpenID Connect, on allauth's client. It brings `requests` along, so it is imported only when it is used."""

from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import requests
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest

from authoring.accounts.identities import Identity
from authoring.accounts.models import SignOn
from authoring.refusals import Refused
from authoring.storage.encryption import decrypt

ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


class NotStarted(Refused):
    """This browser has no sign-in under way."""


class Arrived(Exception):
    """Leaves allauth's flow once the provider has vouched for someone, before allauth would sign them up or in."""

    def __init__(self, login: Any) -> None:
        self.login = login


class Outcomes(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(self, request: HttpRequest, sociallogin: Any, data: Any) -> Any:
        return sociallogin.user

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        raise Arrived(sociallogin)

    def on_authentication_error(self, request: HttpRequest, provider: Any, error: Any = None, **more: Any) -> None:
        if "state" not in more["extra_context"]:
            raise NotStarted("That sign-in has expired, or began in another browser. Try again.")
        if error == "cancelled":
            raise Refused(f"The sign-in was cancelled or denied at {provider.name}.")
        raise Refused(f"{provider.name} did not confirm the sign-in. An admin can check the client ID and secret.")


class Client(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def __init__(self, request: HttpRequest, sign_on: SignOn, callback: str) -> None:
        super().__init__(request, sign_on.key)
        self.sign_on, self.callback = sign_on, callback

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        return discover(self.sign_on.issuer)

    def get_callback_url(self, request: HttpRequest, app: Any) -> str:
        return self.callback

    def get_provider(self) -> Any:
        if (secret := decrypt(self.sign_on.encrypted_secret)) is None:
            raise Refused("The client secret cannot be read. An admin must enter it again.")
        app = SocialApp(
            provider=OpenIDConnectProvider.id,
            provider_id=self.sign_on.key,
            name=self.sign_on.label,
            client_id=self.sign_on.client_id,
            secret=secret,
            settings={"server_url": self.sign_on.issuer, "oauth_pkce_enabled": True},
        )
        provider = OpenIDConnectProvider(self.request, app=app)
        provider.get_oauth2_adapter = lambda request: self
        return provider

    def begin(self, purpose: dict[str, Any]) -> str:
        """Where to send the browser. `purpose` waits in the session."""
        return str(self.get_provider().redirect(self.request, "login", data=purpose).url)

    def finish(self) -> tuple[Identity, dict[str, Any]]:
        try:
            OAuth2CallbackView.adapter_view(self)(self.request)
        except Arrived as arrived:
            claims, subject = arrived.login.account.extra_data, arrived.login.account.uid
            # The ID token is what ties the answer to this issuer and this client.
            if claims.get("id_token", {}).get("sub") == subject:
                email = next((each.email for each in arrived.login.email_addresses if each.verified), "")
                username = claims["userinfo"].get("preferred_username") or ""
                return Identity(self.sign_on, subject, str(username), str(email)), arrived.login.state["data"]
        except (KeyError, ValueError, TypeError, AttributeError, ImproperlyConfigured):
            pass  # allauth takes the shape of the provider's answers on trust.
        raise Refused(f"{self.sign_on.label} gave an answer that is not valid OpenID Connect.")


def discover(issuer: str) -> dict[str, Any]:
    _check_secure(issuer)
    address = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    try:
        response = requests.get(address, timeout=5, allow_redirects=False)
        found = response.json() if response.status_code == 200 else None
    except (requests.RequestException, ValueError):
        found = None
    if not (isinstance(found, dict) and all(isinstance(found.get(name), str) for name in ("issuer", *ENDPOINTS))):
        raise Refused(f"No OpenID Connect provider answers at {address}")
    if found["issuer"] != issuer:
        raise Refused(f"The provider gives its issuer as {found['issuer']}, and the two must be the same.")
    for name in ENDPOINTS:
        _check_secure(found[name])
    return found


def _check_secure(address: str) -> None:
    try:
        parts = urlsplit(address)
        local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
        if address.isprintable() and (local or parts.scheme == "https"):
            return
    except ValueError:
        pass
    raise Refused(f"The provider's addresses must start with https://, and {address} does not.")

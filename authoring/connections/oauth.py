"""The SDK's OAuth client, on our database and our checked network. The SDK is slow to import, so import this late.

The SDK keeps the lease for a refresh inside the record of the tokens, and takes it with `compare_and_set`.
"""

from collections.abc import Sequence
from functools import partial
from uuid import UUID

from mcp.client.oauth import (
    Challenge,
    Discovery,
    OAuthApp,
    OAuthSteps,
    RegisteredClient,
    StepContext,
    StoredTokens,
    StoreKey,
    UserAuth,
)

from authoring.connections.store import Records
from authoring.storage.database import in_database
from runtime.http import checked_client
from runtime.network import Reach
from runtime.tools.mcp.oauth import without_tokens
from runtime.tools.mcp.sign_ins import SignIn

CHALLENGE_PARTS = ("error", "scope", "resource_metadata")


class StoredSignIn(SignIn):
    def __init__(self, person_id: int, agent_id: UUID, name: str, url: str, reach: Reach) -> None:
        self.records, self.agent_id, self.name, self.reach = Records(person_id, url), agent_id, name, reach
        self.user_id, self.tokens = str(person_id), set()

    @property
    def auth(self) -> UserAuth:
        return self.app().auth(self.records.url, user_id=self.user_id)

    def app(self, redirect_uri: str | None = None, steps: OAuthSteps | None = None) -> OAuthApp:
        http = partial(checked_client, self.reach)
        return OAuthApp("Greenroom", store=self, redirect_uri=redirect_uri, steps=steps, http_client_factory=http)

    async def ask(self, challenge: Challenge | None) -> None:
        parts = {key: value for key, value in challenge.params.items() if key in CHALLENGE_PARTS} if challenge else {}
        await in_database(self.records.want, self.name, self.agent_id, without_tokens(parts, self.tokens))

    async def get(self, key: StoreKey, /) -> str | None:
        value = await in_database(self.records.get, str(key))
        self._note(key, value)
        return value

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        self._note(key, value)
        return await in_database(self.records.replace, str(key), expected, value, ttl)

    def _note(self, key: StoreKey, value: str | None) -> None:
        if key.kind == "tokens" and value and (tokens := StoredTokens.model_validate_json(value).tokens):
            secret = tokens.client.client_secret if tokens.client else None
            self.tokens.update(filter(None, (tokens.access_token, tokens.refresh_token, secret)))


class WithOwnClient(OAuthSteps):
    """Uses the person's own client, but only with the provider for which they entered it."""

    def __init__(self, client: str | None) -> None:
        self.client = RegisteredClient.model_validate_json(client) if client else None
        self.issuer = ""

    async def get_client(self, ctx: StepContext, discovery: Discovery, scopes: Sequence[str], /) -> RegisteredClient:
        self.issuer = discovery.authorization_server.issuer
        if self.client and self.client.issuer == self.issuer:
            return self.client
        return await super().get_client(ctx, discovery, scopes)

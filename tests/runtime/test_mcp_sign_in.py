"""A sign-in over both transports, with servers written on the SDK."""

from dataclasses import replace

import pytest
from mcp.client.oauth import AuthorizationServerMetadata, Discovery, InMemoryOAuthStore, OAuthApp, OAuthSteps, Tokens

from runtime.tools.mcp.sign_ins import SignIn, SignIns
from tests.runtime.test_mcp_remote import DONE, PATHS, TOKEN, shop
from tests.support.mcp_agents import agent_with, serving
from tests.support.script import calls

PROVIDER = AuthorizationServerMetadata(issuer="https://id.invalid", token_endpoint="https://id.invalid/token")


class KnownProvider(OAuthSteps):
    async def discover(self, ctx):
        return Discovery(authorization_server=PROVIDER, resource=ctx.server_url)


class InMemory(SignIn, SignIns):
    auth = None

    def __init__(self, url):
        self.auth = OAuthApp("test", store=InMemoryOAuthStore(), steps=KnownProvider()).auth(url, user_id="ann")
        self.tokens, self.asked = set(), 0

    def at(self, name, url, reach):
        return self

    async def ask(self, challenge):
        self.asked += 1


@pytest.mark.parametrize("transport", PATHS)
async def test_a_server_is_used_between_signing_in_and_disconnecting(talk, model, transport):
    with serving(shop(transport, [])) as host:
        url = f"http://{host}{PATHS[transport]}"
        conversation, mine = talk(agent_with(shop={"type": "mcp", "url": url}), private_hosts=[host]), InMemory(url)
        conversation.host = replace(conversation.host, sign_ins=mine)
        assert (await conversation.turn()).reason == "Sign in to shop, then try again."
        await mine.auth.set_tokens(Tokens(access_token=TOKEN, authorization_server=PROVIDER))
        model.will(calls("shop__price", item="tea"), DONE)
        await conversation.turn()
        assert conversation.results[0].output == "tea costs 3"
        await mine.auth.delete_tokens(revoke=False)
        assert (await conversation.turn()).reason == "Sign in to shop, then try again."
    assert mine.asked == 2

"""Remote MCP servers on loopback, written on the SDK."""

import asyncio
import contextlib

import pytest
from mcp.server.mcpserver import MCPServer
from starlette.responses import RedirectResponse, Response

from tests.support.mcp_agents import agent_with, serving
from tests.support.script import calls, says
from tests.support.waiting import skip_ahead

TOKEN = "plum-4471-secret"
DONE = says("Done.")
PATHS = {"streamable": "/mcp", "sse": "/sse"}


def shop(transport, seen, redirect_to=None, on_wait=lambda: None):
    server = MCPServer("shop", log_level="CRITICAL")

    @server.tool()
    def price(item: str) -> str:
        return f"{item} costs 3"

    @server.tool()
    async def wait() -> str:
        on_wait()
        return await asyncio.sleep(600, "")

    inner = server.sse_app() if transport == "sse" else server.streamable_http_app()

    async def app(scope, receive, send):
        answer = inner
        if scope["type"] == "http":
            seen.append(dict(scope["headers"]).get(b"authorization", b"").decode())
            if seen[-1] != f"Bearer {TOKEN}":
                answer = Response(status_code=401)
            elif scope["path"] == "/moved":
                answer = RedirectResponse(redirect_to or PATHS[transport])
            elif scope["path"] == "/huge":
                answer = Response(b" " * 21_000_000, media_type="application/json")
        await answer(scope, receive, send)

    return app


@pytest.fixture(params=PATHS)
def transport(request):
    return request.param


@pytest.fixture
def visit(play):
    async def visit(host, path, *steps, token=TOKEN, allowed=None, **keys):
        server = {"type": "mcp", "url": f"http://{host}{path}", "headers": {"Authorization": "Bearer ${TOKEN}"}, **keys}
        hosts = [host] if allowed is None else allowed
        return await play(agent_with(shop=server), *steps, DONE, secrets={"TOKEN": token}, private_hosts=hosts)

    return visit


async def test_a_call_carries_the_secret_and_has_a_deadline(visit, transport, model):
    seen, loop = [], asyncio.get_running_loop()
    with serving(shop(transport, seen, on_wait=lambda: loop.call_soon_threadsafe(skip_ahead, 30))) as host:
        steps = calls("shop__wait"), calls("shop__price", item="tea")
        talk = await visit(host, PATHS[transport], *steps, timeout=30)
        await talk.agent.close()
    assert "did not answer within 30 seconds" in talk.results[0].output
    assert talk.results[1].output == "tea costs 3"
    assert set(seen) == {f"Bearer {TOKEN}"}
    assert TOKEN not in model.sent()


async def test_a_server_that_was_restarted_is_reached_again(visit, transport, model):
    with serving(shop(transport, [])) as host:
        talk = await visit(host, PATHS[transport])
    with serving(shop(transport, []), int(host.split(":")[1])):
        model.will(calls("shop__price", item="tea"), DONE)
        await talk.turn()
    assert talk.outcomes == ["ran"]
    assert 'The MCP server "shop" cannot be reached' in (await talk.turn()).reason


async def test_a_server_that_goes_away_during_a_call_fails_that_call(talk, transport, model):
    with contextlib.ExitStack() as stack:
        host = stack.enter_context(serving(shop(transport, [])))
        server = {"type": "mcp", "url": f"http://{host}{PATHS[transport]}"}
        server["headers"] = {"Authorization": f"Bearer {TOKEN}"}
        conversation = talk(agent_with(shop=server), private_hosts=[host])
        model.will(calls("shop__wait"), DONE)
        conversation.start()
        await conversation.wait_for("tool_call")
        await asyncio.to_thread(stack.close)
    await conversation.running.ended
    assert conversation.outcomes == ["failed"]
    assert "did not answer" not in conversation.results[0].output


async def test_a_private_address_needs_an_admin(visit):
    seen = []
    with serving(shop("streamable", seen)) as host:
        talk = await visit(host, "/mcp", allowed=[])
    assert "private address" in talk.ended.reason
    assert seen == []


async def test_a_redirect_is_followed_only_within_its_origin(visit, transport):
    seen = []
    with serving(shop(transport, seen)) as other, serving(shop(transport, [], f"http://{other}/mcp")) as host:
        talk = await visit(host, "/moved", allowed=[host, other])
        assert talk.ended.status == "failed"
        assert "HTTP 307" in talk.ended.reason
        assert seen == []
        talk = await visit(other, "/moved")
        assert talk.reply == "Done."
        await talk.agent.close()


@pytest.mark.parametrize(
    ("path", "token", "said"),
    [
        ("/mcp", "wrong-token", 'HTTP 401. Check the secret in "headers".'),
        ("/mcp", "two\nlines", "The header Authorization has a line break"),
        ("/nothing", TOKEN, "answers neither streamable HTTP nor SSE at its url. Its status was HTTP 404."),
        ("/huge", TOKEN, "more than 20,000,000 bytes"),
    ],
)
async def test_a_failure_names_its_cause(visit, path, token, said):
    with serving(shop("streamable", [])) as host:
        talk = await visit(host, path, token=token)
    assert said in talk.ended.reason
    assert token not in talk.ended.reason


async def test_a_sign_in_with_nobody_to_ask_says_what_to_do(visit, transport):
    with serving(shop(transport, [])) as host:
        talk = await visit(host, PATHS[transport], headers={})
    assert "it asks for a sign-in" in talk.ended.reason and 'needs a token in "headers"' in talk.ended.reason

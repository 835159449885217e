import pytest
from playwright.sync_api import expect

from tests.support.browser import accept_link, say
from tests.support.mcp_agents import agent_with
from tests.support.oauth_mock import Shop
from tests.support.script import calls, says

pytestmark = pytest.mark.slow


def test_signing_in_from_a_chat_and_disconnecting(page, fresh, model):
    with Shop().running() as shop:
        fresh.environment["GREENROOM_PRIVATE_HOSTS"] = ",".join(shop.hosts)
        ann = fresh.start().person("ann")
        accept_link(page, ann.link)
        talk = ann.talk_to(agent_with(shop={"type": "mcp", "url": shop.url}))
        page.goto(f"{fresh.url}/conversations/{talk.id}/")
        chat = page.locator("live-chat")
        say(chat, "Who am I?")
        chat.get_by_role("button", name="Sign in to shop").click()
        page.get_by_role("link", name="Continue to sign in").click()
        page.get_by_label("Account").fill("ann@shop")
        page.get_by_role("button", name="Allow").click()

        expect(chat).to_contain_text("You are signed in to shop.")
        expect(chat).to_contain_text("Who am I?")
        model.will(calls("shop__whoami"), says("You are Ann."))
        say(chat, "And now?")
        expect(chat).to_contain_text("You are Ann.")
        expect(chat).not_to_contain_text("You are signed in")
        assert [who for who, _ in shop.calls] == ["ann@shop"]

        page.goto(f"{fresh.url}/agents/{talk.agent}/#overview")
        expect(page.locator("#card")).to_contain_text(f"acts as you at {shop.hosts[0]}")
        page.get_by_role("link", name="Manage connections").click()
        page.get_by_role("button", name="Disconnect").click()
        expect(page.get_by_role("main")).to_contain_text("No connections yet")
    assert fresh.errors.read_text() == ""

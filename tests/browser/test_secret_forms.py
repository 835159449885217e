import pytest
from playwright.sync_api import expect

from tests.support.agents import PLAIN, WORKER
from tests.support.browser import describe, say

pytestmark = pytest.mark.slow


def names(person):
    return [secret["name"] for secret in person.http.get("secrets").json()["secrets"]]


def test_a_missing_secret_is_given_on_the_card_or_in_the_chat(signed_in, ada, studio):
    page = signed_in
    agent = studio(WORKER + "    env_passthrough: [ON_CARD, IN_CHAT]\n")
    page.locator("#card").get_by_label("ON_CARD").fill("plum-4471")
    page.keyboard.press("Enter")
    expect(page.locator("#card .secret .badge")).to_have_text(["Stored", "Needed"])
    page.goto(f"{ada.installation.url}/conversations/{ada.open(agent=agent).id}/")
    chat = page.locator("live-chat")
    expect(chat.locator(".secret")).to_contain_text("its commands, which can contact nothing")
    chat.get_by_label("IN_CHAT").fill("pear-9902")
    page.keyboard.press("Enter")
    expect(chat.locator(".secret")).to_have_count(0)
    say(chat, "Hello")
    expect(chat.locator(".reply")).to_have_text("Hello there.")


def test_a_key_pasted_to_the_builder_is_offered_a_place(signed_in, ada):
    page = signed_in
    page.goto(ada.installation.url)
    describe(page, "A ticket helper. My Zendesk token is fig-31337")
    chat = page.locator("#panel-builder live-chat")
    expect(chat.locator(".said")).to_have_text("A ticket helper. My Zendesk token is ${ZENDESK_TOKEN}")
    chat.get_by_role("button", name="Store it as my secret").click()
    expect(chat).to_have_attribute("data-state", "idle")
    expect(chat.locator(".secret")).to_have_count(0)
    chat.get_by_role("textbox").fill("The wiki password is quince-5150")
    page.keyboard.press("Enter")
    chat.get_by_role("button", name="Discard it").click()
    expect(chat.locator(".secret")).to_have_count(0)
    assert "ZENDESK_TOKEN" in names(ada) and "WIKI_PASSWORD" not in names(ada)


def test_one_click_moves_a_key_from_the_editor_to_the_store(signed_in, ada, studio):
    page, agent = signed_in, studio(PLAIN, "yaml")
    expect(page.locator("yaml-editor [data-part=status]")).to_have_text("Saved as version 1")
    page.evaluate("text => document.querySelector('yaml-editor').editor.setValue(text)", PLAIN + "# MAPS_KEY=lime-8086")
    page.get_by_role("button", name="Store the key as my secret").click()
    expect(page.locator("yaml-editor [data-part=status]")).to_have_text("Saved as version 2")
    assert ada.http.get(f"agents/{agent}").json()["source"] == PLAIN + "# MAPS_KEY=${MAPS_KEY}"
    assert "MAPS_KEY" in names(ada)

import pytest
from playwright.sync_api import expect

from tests.support.browser import accept_link
from tests.support.oidc_provider import SECRET, Provider

pytestmark = pytest.mark.slow


def test_an_invited_colleague_joins_through_the_provider(page, server):
    accept_link(page, server.command("user", "add", "doorkeeper", "--admin").stdout.strip())
    with Provider() as provider:
        provider.claims = {"sub": "1", "preferred_username": "newcomer"}
        page.goto(f"{server.url}/people/")
        page.get_by_role("link", name="Single sign-on").click()
        for label, text in {
            "Label": "Acme",
            "Issuer": provider.url,
            "Client ID": "greenroom",
            "secret": SECRET,
        }.items():
            page.get_by_label(label).fill(text)
        page.get_by_role("button", name="Check and save").click()
        page.get_by_role("link", name="All people").click()
        page.get_by_role("button", name="Make links").click()
        invite = page.get_by_label("Your invite link").input_value()

        for address, button in ((invite, "Join with Acme"), (f"{server.url}/teams/", "Sign in with Acme")):
            page.context.clear_cookies()
            page.goto(address)
            page.get_by_role("button", name=button).click()
            expect(page.locator(".top summary")).to_have_text("newcomer")
        expect(page.get_by_role("heading", name="Teams")).to_be_visible()
    server.query("delete from accounts_signon")

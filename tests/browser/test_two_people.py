"""One person builds, publishes and shares. Another runs it with her own secret, at her own cost."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import accept_link, describe, say
from tests.support.script import calls, says, shell

pytestmark = pytest.mark.slow

FILE = """\
name: invoice_clerk
description: Files invoices for the finance team.
prompt: You file invoices.
os_env:
  sandbox:
    write_paths: [reports]
    env_passthrough: [LEDGER_KEY]
    allow_network: false
"""
HER_KEY = "maya-ledger-7731"


def test_an_agent_goes_from_its_author_to_a_colleague(signed_in, browser, server, ada, model):
    author, maya = signed_in, server.person("maya")
    ada.http.put("secrets/LEDGER_KEY", json={"value": "the-authors-own-key"})
    model.will(calls("write_agent", yaml=FILE), says("It is ready."))
    author.goto(server.url)
    describe(author, "An agent that files invoices.")
    expect(author.locator("#panel-builder")).to_contain_text("It is ready.")
    author.get_by_role("tab", name="Share").click()
    author.get_by_label("What is new").fill("First go")
    author.get_by_role("button", name="Publish version 1").click()
    expect(author.locator("#panel-share")).to_contain_text("Version 1 is published")
    author.get_by_label("Person or team").select_option("user:maya")
    author.get_by_role("button", name="Share", exact=True).click()
    expect(author.get_by_label("The role of maya")).to_have_value("run")
    authors_spend = ada.http.get("me").json()["spent_today_usd"]

    with browser.new_context(viewport={"width": 375, "height": 740}) as phone:
        colleague = phone.new_page()
        accept_link(colleague, maya.link)
        colleague.get_by_role("link", name="Library", exact=True).click()
        colleague.get_by_role("link", name="invoice_clerk").click()
        agents_page = colleague.url
        expect(colleague.locator("main")).to_contain_text("First go")
        expect(colleague.locator(".permissions")).to_contain_text("Gives your LEDGER_KEY to its commands")
        assert "You file invoices" not in colleague.content()
        colleague.get_by_label("LEDGER_KEY").fill(HER_KEY)
        colleague.get_by_role("button", name="Store").click()
        expect(colleague.locator("#toast")).to_contain_text("LEDGER_KEY")
        colleague.get_by_role("button", name="Accept and start").click()

        model.reset()
        model.will(shell("printf $LEDGER_KEY > reports/key"), says("Filed."))
        say(colleague.locator("live-chat"), "File this one")
        expect(colleague.locator(".reply")).to_have_text("Filed.")
        workspace = server.home / "workspaces" / colleague.url.split("/")[-2].replace("-", "")
        assert (workspace / "reports/key").read_text() == HER_KEY
        expect(colleague.locator("live-chat")).to_have_attribute("data-state", "idle")
        assert maya.http.get("me").json()["spent_today_usd"] > 0
        assert ada.http.get("me").json()["spent_today_usd"] == authors_spend

        colleague.goto(agents_page)
        expect(colleague.get_by_role("button", name="Start a conversation")).to_be_visible()
        author.get_by_role("tab", name="Overview").click()
        author.get_by_label("Reach the internet with those commands").check()
        author.get_by_role("button", name="Save settings").click()
        author.get_by_role("tab", name="Share").click()
        expect(author.locator("#panel-share")).to_contain_text("Version 2 can also contact any website")
        author.get_by_role("button", name="Publish version 2").click()
        expect(author.locator("#panel-share")).to_contain_text("Version 2 is published")

        colleague.get_by_role("button", name="Start a conversation").click()
        expect(colleague.get_by_role("alert").first).to_contain_text("Version 2 can also contact any website")
        colleague.get_by_role("button", name="Accept and start").click()
        expect(colleague.locator("live-chat")).to_be_visible()

"""A support lead who has never seen YAML builds a bot from three documents, corrects it, and sends it to a phone."""

import json

import pytest
from playwright.sync_api import expect

from runtime.knowledge.citations import passages_in
from tests.support.browser import PASSWORD, accept_link, describe, say
from tests.support.citing import text_of
from tests.support.documents import scan, word
from tests.support.script import calls, says
from tests.support.scripted_model import KEY
from tests.support.server import Installation

pytestmark = pytest.mark.slow

RETURNS = "Items can be returned within 30 days. Sale items are final."
DELIVERY = "Parcels leave on Tuesdays. Delivery is free above £40."
GOODWILL = "Staff may offer a £15 voucher if returned items arrive late."
QUESTION, CORRECTION = "Can sale items be returned?", "Sale items can be returned for 14 days."
FILE = """\
name: policy_helper
description: Answers the support team's questions on returns, delivery and goodwill.
prompt: Search before you answer, and cite what you find.
suggestions: [{title: Free delivery, prompt: 'When is delivery free?'}]
evals:
  - {name: free delivery, input: 'When is delivery free?', expect: {type: contains, value: £40}}
"""
BUILDER = [
    calls("read_document", path="documents/Delivery 2027.docx"),
    calls("write_agent", yaml=FILE) + calls("run_evals"),
    says("It answers from your three documents."),
    calls("add_reported_case", name="sale items", expect=[{"type": "contains", "value": "14 days"}]),
    calls("edit_agent", old="what you find.", new=f"what you find. {CORRECTION}") + calls("run_evals"),
    says("I corrected it. The returns policy still says otherwise."),
    calls("edit_agent", old="Search before", new="Be warm. Search before"),
    says("It is warmer now."),
]


def answering(builders_steps):
    """The agent quotes the best passage, unless its prompt corrects that. So only a real change can mend it."""

    def answer(request):
        tools, last = json.dumps(request.get("tools")), request["messages"][-1]["content"][-1]
        if "search_knowledge" not in tools:
            return says("Hello.")
        if "write_agent" in tools:
            return next(builders_steps)
        if last["type"] != "tool_result":
            return calls("search_knowledge", query=last["text"])
        best = next(passages_in(text_of(last)))
        corrected = "Sale items" in best.text and CORRECTION in json.dumps(request["system"])
        return says(f"{CORRECTION if corrected else best.text} [{best.id}]")

    return answer


@pytest.fixture
def empty(tmp_path):
    """Ask for it before a page, which then closes first and does not complain that its server has gone."""
    with Installation(tmp_path / "home") as installation:
        yield installation
    assert installation.errors.read_text() == ""


@pytest.fixture
def phone(browser):
    complaints = []
    with browser.new_context(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        yield page
    # Opening the used invite again is answered with 410.
    assert [text for text in complaints if "410" not in text] == []


def printed(browser, html):
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(html)
        return page.pdf()


def add_documents(page, files):
    chosen = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.get_by_label("Add documents").set_input_files(chosen)


def is_plain(page):
    """It fits the screen, and shows nothing of the agent's file."""
    text = page.locator("body").inner_text()
    fits = page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    return fits and not any(key in text for key in ("name:", "prompt:", "knowledge:", "sha256", "doc:", "TOKEN"))


def test_from_three_documents_to_a_colleagues_phone(empty, page, phone, browser, model):
    model.otherwise = answering(iter(BUILDER))
    accept_link(page, empty.first_link(), name="maria")
    page.wait_for_load_state()
    page.get_by_text("Paste an API key").click()
    page.get_by_text("Another address").click()
    page.get_by_label("Address", exact=True).fill(model.url)
    page.get_by_label("API key").fill(KEY)
    page.get_by_role("button", name="Test and save").click()
    page.wait_for_url(f"{empty.url}/")

    documents = {
        "Returns policy (final).pdf": printed(browser, f"<h1>Returns</h1><p>{RETURNS}"),
        "Delivery 2027.docx": word("# Delivery", DELIVERY),
        "goodwill.txt": f"Goodwill\r\n\r\n{GOODWILL}\r\n".encode("cp1252"),
        "Scan 0042.pdf": scan(),
    }
    add_documents(page, documents)
    expect(page.get_by_role("alert")).to_contain_text("Scan 0042.pdf was not added")
    expect(page.locator(".document .badge")).to_have_text(["Ready"] * 3)
    describe(page, "A bot that answers my team's questions from these policies.")
    page.wait_for_url("**/#overview")
    builder, test = page.locator("#panel-builder"), page.locator("#panel-test")
    expect(builder).to_contain_text("It answers from your three documents.")
    expect(page.locator("#agent-head")).to_contain_text("Tested")
    assert DELIVERY in model.sent() and is_plain(page)

    page.get_by_role("tab", name="Test").click()
    page.get_by_role("button", name="Start with my own message").click()
    say(test.locator("live-chat"), QUESTION)
    expect(test.locator(".reply")).to_contain_text("Sale items are final.")
    test.locator(".call summary").click()
    expect(test.locator(".call")).to_contain_text(GOODWILL)
    test.get_by_role("button", name="wrong").click()
    test.get_by_label("What should it have").fill("say that sale items can be returned for 14 days")
    test.get_by_role("button", name="Send to the builder").click()
    expect(builder).to_contain_text("All 2 evals pass.")
    test.get_by_role("button", name="Send my last message to the new one").click()
    expect(test.locator(".reply")).to_contain_text(CORRECTION)

    page.get_by_role("tab", name="Share").click()
    page.get_by_label("Who it is for").fill("Sam")
    page.get_by_role("button", name="Make an invite link").click()
    invite = page.get_by_label("The invite link").input_value()
    expect(page.locator("#panel-share")).to_contain_text("This link opens only on this computer")
    expect(page.locator("#agent-head")).to_contain_text("Version 3, published")
    expect(page.get_by_role("button", name="Take back the invite for Sam")).to_be_visible()

    phone.goto(invite)
    expect(phone.locator("main")).to_contain_text("maria has invited you to use policy_helper")
    expect(phone.get_by_label("Name")).to_have_css("font-size", "16px")  # With less, Safari zooms in.
    phone.get_by_label("Name").fill("sam")
    phone.get_by_label("Password").fill(PASSWORD)
    phone.get_by_role("button", name="Continue").tap()
    expect(phone.locator(".permissions")).to_contain_text("Its 3 documents")
    assert is_plain(phone)
    phone.get_by_role("button", name="Accept and start").tap()
    phone.wait_for_url("**/conversations/*/")
    phone.get_by_role("textbox").fill(QUESTION)
    phone.get_by_role("button", name="Send").tap()
    expect(phone.locator(".sources a")).to_have_text(["1 Returns policy (final).pdf, page 1"])
    expect(phone.locator(".reply")).to_contain_text(CORRECTION)
    phone.get_by_role("link", name="1", exact=True).tap()
    expect(phone.get_by_role("dialog")).to_contain_text(RETURNS)
    phone.get_by_role("button", name="Close").tap()
    phone.get_by_role("button", name="wrong").tap()
    expect(phone.get_by_label("What to send")).to_have_value(
        "policy_helper (version 3) gave a wrong answer.\n\n"
        f"I asked: {QUESTION}\n\nIt said: {CORRECTION}\n\nIt should have said: "
    )
    phone.locator(".call summary").tap()
    expect(phone.locator(".call")).to_contain_text("that no answer cites")
    exported = phone.request.get(f"{phone.url}export/").text()
    assert RETURNS in exported and GOODWILL not in exported + phone.content() and is_plain(phone)

    page.get_by_role("tab", name="Overview").click()
    say(builder.locator("live-chat"), "Make it warmer")
    expect(builder).to_contain_text("It is warmer now.")
    page.get_by_role("button", name="Not published").click()
    expect(page.locator("#panel-share")).to_contain_text("Colleagues still use version 3")
    expect(page.get_by_label("The role of sam")).to_have_value("run")
    expect(page.get_by_label("The invite link")).to_have_value(invite)
    page.get_by_role("button", name="Publish version 4").click()
    expect(page.locator("#panel-share")).to_contain_text("Version 4 is published")
    phone.reload()
    expect(phone.locator("main")).to_contain_text("The agent has been updated")

    phone.goto(invite)
    phone.get_by_role("link", name="Go to your agents").tap()
    expect(phone.get_by_role("link", name="policy_helper")).to_be_in_viewport()
    phone.get_by_role("link", name="policy_helper").tap()
    phone.get_by_role("button", name="Start a conversation").tap()
    phone.wait_for_url("**/conversations/*/")
    phone.get_by_role("button", name="Free delivery").tap()
    phone.get_by_role("button", name="Send").tap()
    expect(phone.locator(".reply")).to_contain_text(DELIVERY)
    assert "Be warm." in json.dumps(model.requests[-1]["system"])

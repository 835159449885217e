"""From three documents to a colleague's cited answer, for an author who never sees YAML."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import accept_link, describe, say
from tests.support.citing import citing
from tests.support.documents import pdf, word
from tests.support.script import calls, says

pytestmark = pytest.mark.slow

KETTLES = "Kettles may be returned within 17 days."
FILE = """\
name: shop_guide
description: Answers questions from the shop's documents.
prompt: Search before you answer, and cite what you find.
suggestions: [{title: Returns, prompt: 'Can I return a kettle?'}]
"""
DROP = """(target, [name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def choose(place, name, data):
    place.get_by_label("Add documents").set_input_files({"name": name, "mimeType": "", "buffer": data})


def shows_no_yaml(page):
    text = page.locator("body").inner_text()
    return not any(key in text for key in ("name:", "prompt:", "knowledge:", "sha256"))


def test_from_three_documents_to_a_colleagues_cited_answer(signed_in, browser, server, model):
    author, nia = signed_in, server.person("nia")
    author.goto(server.url)
    choose(author, "returns.pdf", pdf("Welcome to the shop.", KETTLES))
    author.locator("#description").evaluate(DROP, ["hours.md", "# Hours\nWe open at nine."])
    author.locator("body").evaluate(DROP, ["empty.txt", ""])
    expect(author.get_by_role("alert")).to_contain_text("empty.txt was not added")
    expect(author.locator(".document .badge")).to_have_text(["Ready", "Ready"])
    author.get_by_text("returns.pdf").click()
    expect(author.locator(".document[open] .preview")).to_contain_text(KETTLES)

    model.will(calls("write_agent", yaml=FILE), says("It is ready."))
    describe(author, "An agent that answers customers from these documents.")
    builder = author.locator("#panel-builder")
    expect(builder).to_contain_text("It is ready.")
    choose(builder, "delivery.docx", word("# Delivery", "Parcels leave on Tuesdays."))
    expect(builder.locator(".document")).to_contain_text("Ready")
    expect(author.locator("#documents .document summary b")).to_have_text(["delivery.docx", "hours.md", "returns.pdf"])
    assert shows_no_yaml(author)
    author.get_by_role("tab", name="Share").click()
    author.get_by_role("button", name="Publish version 2").click()
    expect(author.locator("#panel-share")).to_contain_text("Version 2 is published")
    author.get_by_label("Person or team").select_option("user:nia")
    author.get_by_role("button", name="Share", exact=True).click()
    expect(author.get_by_label("The role of nia")).to_have_value("run")
    assert shows_no_yaml(author)

    with browser.new_context(viewport={"width": 375, "height": 740}) as phone:
        colleague, held = phone.new_page(), threading.Event()
        accept_link(colleague, nia.link)
        colleague.get_by_role("link", name="Library", exact=True).click()
        colleague.get_by_role("link", name="shop_guide").click()
        expect(colleague.locator(".permissions")).to_contain_text("Its 3 documents")
        assert shows_no_yaml(colleague)
        colleague.locator("#start button").click()
        model.reset()
        model.otherwise = citing("return a kettle", held, " Lamps too [doc:00000000].")
        say(colleague.locator("live-chat"), "Can I return a kettle?")

        def opens_the_passage():
            colleague.get_by_role("link", name="1", exact=True).click()
            expect(colleague.get_by_role("dialog")).to_contain_text(f"returns.pdf, page 2{KETTLES}")
            colleague.get_by_role("button", name="Close").click()

        try:
            opens_the_passage()
        finally:
            held.set()
        expect(colleague.locator("live-chat")).to_have_attribute("data-state", "idle")
        colleague.reload()
        opens_the_passage()
        expect(colleague.locator(".reply")).to_contain_text("Lamps too (source not found).")
        expect(colleague.locator(".sources a")).to_have_text(["1 returns.pdf, page 2"])
        expect(colleague.locator(".call summary")).to_contain_text("passage")
        assert shows_no_yaml(colleague)


def test_replacing_and_removing_on_the_overview(signed_in, studio):
    studio(FILE)
    panel = signed_in.locator("#documents")
    panel.evaluate(DROP, ["returns.txt", KETTLES])
    panel.locator(".document summary").click()
    panel.get_by_label("Replace returns.txt").set_input_files({"name": "new.txt", "mimeType": "", "buffer": b"Nine."})
    panel.locator(".document summary", has_text="new.txt").click()
    expect(panel.locator(".preview p")).to_have_text("Nine.")
    panel.get_by_role("button", name="Remove new.txt").click()
    expect(panel.locator(".document")).to_have_count(0)
    expect(signed_in.locator("#versions")).to_contain_text("Replaced returns.txt with new.txt")

"""Dropping, replacing and removing documents."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import describe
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


def test_documents_arrive_on_home_and_in_the_builders_chat_and_a_citation_opens_while_it_streams(
    signed_in, server, model
):
    page, held = signed_in, threading.Event()
    page.goto(server.url)
    choose(page, "returns.pdf", pdf("Welcome to the shop.", KETTLES))
    page.locator("#description").evaluate(DROP, ["hours.md", "# Hours\nWe open at nine."])
    page.locator("body").evaluate(DROP, ["empty.txt", ""])
    expect(page.get_by_role("alert")).to_contain_text("empty.txt was not added")
    expect(page.locator(".document .badge")).to_have_text(["Ready", "Ready"])
    page.get_by_text("returns.pdf").click()
    expect(page.locator(".document[open] .preview")).to_contain_text(KETTLES)

    model.will(calls("write_agent", yaml=FILE), says("It is ready."))
    describe(page, "An agent that answers customers from these documents.")
    builder = page.locator("#panel-builder")
    expect(builder).to_contain_text("It is ready.")
    choose(builder, "delivery.docx", word("# Delivery", "Parcels leave on Tuesdays."))
    expect(builder.locator(".document")).to_contain_text("Ready")
    expect(page.locator("#documents .document summary b")).to_have_text(["delivery.docx", "hours.md", "returns.pdf"])

    model.otherwise = citing("return a kettle", held, " Lamps too [doc:00000000].")
    page.get_by_role("button", name="Say hello").click()
    try:
        page.get_by_role("link", name="1", exact=True).click()
        expect(page.get_by_role("dialog")).to_contain_text(f"returns.pdf, page 2{KETTLES}")
    finally:
        held.set()
    expect(page.locator("#panel-test .reply")).to_contain_text("Lamps too (source not found).")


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

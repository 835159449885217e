"""A conversation's own page: its title, a failure, and where it scrolls."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.agents import PLAIN, WORKER
from tests.support.browser import say
from tests.support.cast import cast_of, sign_in
from tests.support.script import fails, says, shell

pytestmark = pytest.mark.slow


def test_a_first_message_names_it_and_a_failure_is_tried_again(signed_in, ada, model):
    page, conversation = signed_in, ada.talk_to(PLAIN)
    page.goto(f"{ada.installation.url}/conversations/{conversation.id}/")
    model.will(fails(400), fails(400), says("At last."))
    say(page.locator("live-chat"), "Is <b> $& open?")
    expect(page.get_by_role("heading", level=1)).to_have_text("Is <b> $& open?")
    expect(page).to_have_title("Is <b> $& open? · Greenroom")
    page.get_by_role("button", name="Retry").click()
    expect(page.locator(".failure")).to_have_count(2)
    page.reload()
    page.get_by_role("button", name="Retry").click()
    expect(page.locator(".reply")).to_have_text("At last.")
    expect(page.locator("live-chat")).to_have_attribute("data-state", "idle")
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    assert model.requests[-1]["messages"] == model.requests[0]["messages"]
    page.get_by_role("button", name="New conversation").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("New conversation")
    expect(page.get_by_role("textbox")).to_be_focused()


def test_a_reader_may_copy_and_nothing_else(page, server, model):
    cast = cast_of(server)
    conversation = cast.owner.talk_to(PLAIN)
    model.will(says("Half", hang_up=True))
    assert conversation.turn()[-1]["status"] == "failed"
    conversation.post("shares", user=cast.reader.name)
    sign_in(page, cast.reader)
    page.goto(f"{server.url}/conversations/{conversation.id}/")
    expect(page.locator("main").get_by_role("button")).to_have_text(["Copy"])


def test_a_row_that_is_opened_stays_in_view_while_the_reply_goes_on(signed_in, ada, model):
    page, conversation, more = signed_in, ada.talk_to(WORKER), threading.Event()
    page.set_viewport_size({"width": 800, "height": 500})
    model.will(says("Line\n\n" * 30) + shell("seq 99"), says("First.", more, "\n\nMore" * 30, "\n\nLast."))
    page.goto(f"{ada.installation.url}/conversations/{conversation.id}/")
    say(page.locator("live-chat"), "Count")
    expect(page.get_by_text("First.")).to_be_in_viewport()
    page.locator(".call summary").click()
    more.set()
    expect(page.locator("live-chat")).to_have_attribute("data-state", "idle")
    expect(page.get_by_role("button", name="Go to the end")).to_be_visible()
    expect(page.locator(".call summary")).to_be_in_viewport()
    page.get_by_role("button", name="Go to the end").click()
    expect(page.get_by_text("Last.")).to_be_in_viewport()

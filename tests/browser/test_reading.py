"""Sharing, the inbox and forks, in a browser."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.agents import ASKING, PLAIN
from tests.support.browser import accept_link
from tests.support.cast import cast_of, sign_in
from tests.support.script import says, shell

pytestmark = pytest.mark.slow


def test_a_reader_sees_a_reply_stream_in_and_loses_it_when_it_is_unshared(page, server, model):
    cast, more, rest = cast_of(server), threading.Event(), threading.Event()
    model.will(says("First words", more, ", then more", rest, ", and a secret"))
    conversation = cast.owner.talk_to(PLAIN)
    share = conversation.post("shares", user=cast.reader.name).json()
    sign_in(page, cast.reader)
    page.goto(f"{server.url}/conversations/?shared=1")
    page.locator(f"a[href*='{conversation.id}']").click()
    conversation.send("Tell us")
    expect(page.locator(".reply")).to_have_text("First words")
    more.set()
    expect(page.locator(".reply")).to_have_text("First words, then more")
    expect(page.locator("main").locator("button:visible, textarea")).to_have_count(0)

    cast.owner.http.delete(f"conversations/{conversation.id}/shares/{share['id']}")
    rest.set()
    conversation.finish()
    expect(page.get_by_role("alert")).to_contain_text("no longer shared with you")
    expect(page.locator(".reply")).to_have_count(0)


def test_the_owner_answers_in_the_inbox_and_then_forks(page, server, model):
    person = cast_of(server).editor
    model.will(shell("touch made"))
    conversation = person.talk_to(ASKING)
    conversation.send("Make a file")
    conversation.wait_for("approval_requested")
    sign_in(page, person)
    page.goto(f"{server.url}/inbox/")
    expect(page.locator(".approval")).to_contain_text("touch made")
    page.get_by_role("button", name="Allow").click()
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    conversation.finish()
    assert (conversation.workspace / "made").exists()

    page.goto(f"{server.url}/conversations/{conversation.id}/")
    page.get_by_role("button", name="Fork from here").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Make a file (fork)")
    box = page.get_by_label("Message to the agent")
    expect(box).to_have_value("Make a file")
    page.locator("live-chat").evaluate(
        "chat => ['turn-began', 'turn-done'].forEach(name => chat.addEventListener(name, () => chat.title += name))"
    )
    box.press("Enter")
    expect(page.locator("live-chat")).to_have_attribute("title", "turn-beganturn-done")


def test_the_inbox_count_changes_without_a_reload(page, server, model):
    person = server.person("counter")
    here, elsewhere = person.talk_to(ASKING), person.talk_to(ASKING)
    page.clock.install()
    accept_link(page, person.link)
    page.goto(f"{server.url}/conversations/{here.id}/")
    count = page.locator("#inbox-count")
    model.will(shell("touch a"), shell("touch b"))
    here.send()
    expect(count).to_have_text("1")
    elsewhere.send()
    elsewhere.wait_for("approval_requested")
    page.clock.fast_forward(20_000)
    expect(count).to_have_text("2")
    elsewhere.post("cancel")
    elsewhere.finish()
    page.get_by_role("button", name="Refuse").click()
    expect(count).to_be_hidden()
    here.finish()

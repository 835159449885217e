import threading

import pytest
from playwright.sync_api import expect

from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.browser import say
from tests.support.script import calls, numbers, says, shell

pytestmark = pytest.mark.slow


def test_sub_agents_stream_nested_and_a_reload_shows_each_word_once(page, studio, model):
    studio(ASKING + "tools:\n  helper: {type: agent, description: Helps., os_env: inherit}\n")
    hold, send = threading.Event(), calls("sys_session_send", agent="helper", args="Count")
    counting = says(*numbers(1, 30), hold, *numbers(31, 60), gap=0.002)
    model.will(send + send, counting, counting, send, shell("true"), shell("true"), says("Ran."), says("Both done."))
    page.get_by_role("button", name="Say hello").click()
    chat = page.locator("#panel-test live-chat")
    expect(chat.locator(".nested .reply")).to_have_text(["".join(numbers(1, 30))] * 2)
    page.reload()
    hold.set()
    expect(chat.locator(".question")).to_contain_text("helper:")
    chat.get_by_role("button", name="Allow for this conversation").click()
    for _ in ("live", "reloaded"):
        expect(chat.locator(".scroller > .events > .reply")).to_have_text(["Both done."])
        expect(chat.locator(".nested .reply")).to_have_text([*["".join(numbers(1, 60))] * 2, "Ran."])
        expect(chat.locator(".nested .call .good")).to_have_count(2)
        expect(chat.locator(".nested > .hint").first).to_contain_text("helper has spent $0.0")
        page.reload()


def test_params_a_secret_and_a_limit_are_given_in_place(page, studio, model):
    studio(WORKER + "    env_passthrough: [PAGE_TOKEN]\nparams:\n  city: {description: Where}\n")
    expect(page.locator("#agent-head")).to_contain_text("Cannot run yet")
    page.get_by_label("PAGE_TOKEN").fill("plum-4471")
    page.get_by_role("button", name="Store").click()
    expect(page.locator("#agent-head")).to_contain_text("Valid")
    page.get_by_role("button", name="Say hello").click()
    page.get_by_label("city").fill("Oslo")
    page.get_by_role("button", name="Start", exact=True).click()
    chat = page.locator("#panel-test live-chat")
    expect(chat.locator(".events > :not(.reply-actions)")).to_have_text(["city: Oslo", "Say hello", "Hello there."])

    chat.get_by_role("button", name="Add a limit").click()
    chat.get_by_label("For this conversation only").select_option("block")
    chat.get_by_label("The limit").fill("sys_os_shell")
    chat.get_by_role("button", name="Add", exact=True).click()
    expect(chat.locator(".aside").last).to_contain_text("Limit added")
    model.will(shell("true"))
    say(chat, "Run it")
    expect(chat.locator(".call .status")).to_have_text("Refused")
    assert "plum-4471" not in page.content()


def test_stop_is_hidden_where_the_file_says_so(page, studio, model):
    hold = threading.Event()
    model.will(says("Busy", hold))
    studio(PLAIN + "cancellable: false\n")
    page.get_by_role("button", name="Say hello").click()
    expect(page.locator(".reply")).to_have_text("Busy")
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    hold.set()
    expect(page.locator("#panel-test live-chat")).to_have_attribute("data-state", "idle")

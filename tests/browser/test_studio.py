import threading

import pytest
from playwright.sync_api import expect

from tests.support.agents import PLAIN, WORKER
from tests.support.browser import accept_link, describe, say
from tests.support.script import calls, numbers, says, shell

pytestmark = pytest.mark.slow

LONG = "name: plain\nprompt: Be brief.\nmetadata: {}\n"
NOTE_PAINTED_TABS = """window.painted = new Set();
(function note() {
    const studio = document.querySelector(".studio");
    if (studio) painted.add(studio.dataset.tab);
    requestAnimationFrame(note);
})()"""


def type_at_the_end(page, text):
    page.locator(".ace_content").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(text)


def saved_source(ada, agent):
    return ada.http.get(f"agents/{agent}").json()["source"]


def test_the_editor_marks_a_problem_on_its_line_and_saves_only_a_valid_file(page, studio, ada):
    page.expected_complaints.append("422")
    agent = studio(PLAIN, "yaml")
    expect(page.locator("yaml-editor")).to_contain_text("Saved as version 1")
    type_at_the_end(page, "descripton: Hi")
    expect(page.locator(".problems")).to_have_text('Line 3: Unknown key "descripton". Did you mean "description"?')
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("3")
    page.keyboard.press("Control+s")
    expect(page.locator("yaml-editor")).to_contain_text("Not saved. Unknown key")
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text("description: Hi")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#agent-head")).to_contain_text("Version 2")
    assert saved_source(ada, agent) == PLAIN + "description: Hi"


def test_the_list_of_problems_does_not_cover_the_line_being_typed(page, studio):
    studio(PLAIN + "#\n" * 80, "yaml")
    expect(page.locator("yaml-editor")).to_contain_text("Saved as version 1")
    type_at_the_end(page, "descripton: Hi")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_be_in_viewport(ratio=0.9)


def test_typing_and_the_builder_do_not_overwrite_each_other_and_undo_works(page, studio, ada, model):
    agent = studio(LONG, "yaml")
    expect(page.locator("yaml-editor")).to_contain_text("Saved as version 1")
    type_at_the_end(page, "description: Typed\n")
    model.will(calls("edit_agent", old="Be brief.", new="Be kind."), says("Changed."))
    say(page.locator("#panel-builder live-chat"), "Kinder")
    expect(page.locator("yaml-editor")).to_contain_text("Saving keeps both edits")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".ace_content")).to_contain_text("Be kind.")
    assert saved_source(ada, agent) == LONG.replace("brief", "kind") + "description: Typed\n"

    page.locator("#panel-builder .saved summary").click()
    page.locator("#panel-builder").get_by_role("button", name="Undo this change").click()
    expect(page.locator(".ace_content")).to_contain_text("Be brief.")
    page.get_by_role("tab", name="Versions").click()
    expect(page.locator(".version[open] .added")).to_have_text("+prompt: Be brief.")
    assert saved_source(ada, agent) == LONG + "description: Typed\n"


def test_on_a_slow_line_no_other_tab_is_painted_first(page, studio):
    line = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", line)
    page.add_init_script(NOTE_PAINTED_TABS)
    studio(PLAIN, "share")
    expect(page.get_by_role("heading", name="Who can use it")).to_be_visible()
    assert page.evaluate("[...painted]") == ["share"]


def test_the_form_changes_the_card(page, studio):
    studio(PLAIN)
    page.get_by_label("Run commands").check()
    page.get_by_label("Most it may spend").fill("0.25")
    page.get_by_role("button", name="Save settings").click()
    expect(page.locator(".permissions")).to_contain_text("At most $0.25")
    expect(page.locator(".permissions")).to_contain_text("Shell commands")


def test_the_form_shows_a_named_model_and_keeps_it(page, studio, ada):
    agent = studio(PLAIN + (executor := "executor: {model: anthropic/claude-haiku-4-5, model_tier: deep}\n"))
    expect(page.locator("#agent-form").get_by_label("Model")).to_have_value("anthropic/claude-haiku-4-5")
    page.get_by_label("Run commands").check()
    page.get_by_role("button", name="Save settings").click()
    expect(page.locator(".permissions")).to_contain_text("Shell commands")
    assert executor in saved_source(ada, agent)


def test_files_go_in_and_come_out_and_stop_stops(page, studio, model):
    studio(WORKER, "test")
    page.get_by_role("button", name="Start with my own message").click()
    chat = page.locator("#panel-test live-chat")
    chat.get_by_role("button", name="Files", exact=True).click()
    chat.locator("input[type=file]").set_input_files({"name": "in.txt", "mimeType": "text/plain", "buffer": b"abc"})
    model.will(shell("tr a-z A-Z < attachments/in.txt > out.txt"), shell("sleep 300"))
    say(chat, "Shout")
    expect(chat.locator(".call")).to_have_count(2)
    chat.get_by_role("button", name="Stop").click()
    expect(chat.locator(".events > :not(.reply-actions)").last).to_have_text("Stopped.")
    chat.locator(".files summary", has_text="out.txt").click()
    expect(chat.locator("[open] > .preview")).to_have_text("ABC")
    with page.expect_download() as download:
        chat.locator("[open]").get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == "ABC"


def test_a_reply_loads_nothing_and_runs_nothing(page, studio, model):
    studio(PLAIN)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    model.will(says(f"![a]({model.url}/leak) <img src={model.url}/leak onerror=\"document.title='ran'\">"))
    page.get_by_role("button", name="Say hello").click()
    expect(page.locator(".reply")).to_contain_text("Image: a <img")
    assert page.title() != "ran" and not [url for url in requested if "leak" in url]


def test_on_a_phone_the_page_reconnects_after_a_restart(page, fresh, model):
    # The kill can meet requests that the page made as it loaded.
    page.expected_complaints += ["WebSocket", "net::ERR_", "htmx:sendError", "htmx:afterRequest"]
    page.set_viewport_size({"width": 375, "height": 700})
    accept_link(page, fresh.start().first_link(), name="grace")
    page.goto(fresh.url)
    hold = threading.Event()
    model.will(says(*numbers(1, 50), hold))
    describe(page, "An agent")
    expect(page.locator(".reply")).to_contain_text("50")
    fresh.kill()
    hold.set()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    fresh.start()
    expect(page.get_by_text("Greenroom stopped during this turn")).to_be_visible()
    say(page.locator("live-chat"), "Carry on")
    expect(page.locator(".reply")).to_have_text(["".join(numbers(1, 50)), "Hello there."])
    assert page.evaluate("document.documentElement.scrollWidth") == 375

import pytest
from playwright.sync_api import expect

from tests.support.agents import ASKING
from tests.support.browser import PASSWORD
from tests.support.script import calls, says, shell
from tests.support.waiting import until

pytestmark = pytest.mark.slow

SHOWS_FOCUS = "(each) => getComputedStyle(each).outlineStyle !== 'none' || each.matches('.composer *')"


def tab_to(target, key="Tab"):
    expect(target).to_be_enabled()
    expect(target.page.locator(".htmx-request")).to_have_count(0)
    for _ in range(40):
        if target.evaluate("(each) => each === document.activeElement"):
            assert target.evaluate(SHOWS_FOCUS)
            return
        target.page.keyboard.press(key)
    pytest.fail(f"{key} does not reach {target}")


def test_the_main_journey_needs_no_mouse(page, fresh, model):
    keys = page.keyboard
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(fresh.start().first_link())
    for label, text in (("Name", "grace"), ("Password", f"{PASSWORD}\n")):
        tab_to(page.get_by_label(label))
        keys.type(text)
    page.locator("#spent-today").wait_for()

    model.will(calls("write_agent", yaml=ASKING), says("I made it."))
    tab_to(page.get_by_label("Describe the agent you want"))
    keys.type("An agent that keeps notes\n")
    expect(page.locator("#panel-builder .reply")).to_have_text("I made it.")
    expect(page.locator("#panel-builder live-chat")).to_have_attribute("data-state", "idle")

    tab_to(page.get_by_role("button", name="Say hello"))
    keys.press("Enter")
    chat = page.locator("#panel-test live-chat")
    expect(chat.locator(".reply")).to_have_text("Hello there.")
    expect(chat).to_have_attribute("data-state", "idle")

    model.will(shell("echo milk > list.txt"), says("Read it with:\n\n```sh\ncat list.txt\n```"))
    expect(chat.get_by_role("textbox")).to_be_focused()
    tab_to(page.get_by_role("button", name="New test"), "Shift+Tab")
    keys.type("/Note down milk\n")
    expect(chat.locator(".said").last).to_have_text("Note down milk")
    tab_to(chat.get_by_role("button", name="Allow", exact=True), "Shift+Tab")
    keys.press("Enter")
    expect(chat.get_by_role("button", name="Copy the answer")).to_have_count(2)
    expect(chat.get_by_role("textbox")).to_be_focused()
    assert [note.read_text() for note in fresh.home.glob("workspaces/*/list.txt")] == ["milk\n"]

    def copied_by(button, key):
        page.evaluate("navigator.clipboard.writeText('')")
        tab_to(button, key)
        keys.press("Enter")
        return until(lambda: page.evaluate("navigator.clipboard.readText()"))

    assert copied_by(chat.get_by_role("button", name="Copy the answer").last, "Shift+Tab") == (
        "Read it with:\n\ncat list.txt"
    )
    tab_to(chat.locator(".reply pre"), "Shift+Tab")
    assert copied_by(chat.get_by_role("button", name="Copy the code"), "Tab") == "cat list.txt"

    tab_to(page.get_by_role("tab", name="Test"), "Shift+Tab")
    for _ in range(3):
        keys.press("ArrowRight")
    tab_to(page.locator("#panel-share").get_by_role("button", name="Publish"))
    keys.press("Enter")
    expect(page.locator("#agent-head")).to_contain_text("published")

    menu = page.locator(".top .menu")
    tab_to(menu.locator("summary"), "Shift+Tab")
    keys.press("Enter")
    tab_to(menu.get_by_role("link", name="Settings"))
    keys.press("Escape")
    expect(menu.get_by_role("link", name="Settings")).to_be_hidden()
    expect(menu.locator("summary")).to_be_focused()

    keys.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Send a message")
    keys.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

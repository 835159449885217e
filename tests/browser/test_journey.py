import threading

from playwright.sync_api import expect

from tests.support.browser import accept_link, describe, say
from tests.support.script import calls, numbers, says, shell

DRAFT = """\
name: note_keeper
description: Keeps notes in files.
prompt: You keep notes.
os_env:
  sandbox:
    write_paths: [notes]
    allow_network: false
policies:
  ask_first:
    handler: ask_on_os_tools
"""


def test_from_a_description_to_a_live_agent(page, fresh, model):
    accept_link(page, fresh.start().first_link(), name="grace")

    model.will(
        calls("write_agent", yaml=DRAFT.replace("policies", "polices")),
        calls("write_agent", yaml=DRAFT),
        calls("try_agent", message="Hi"),
        says("I keep notes."),
        says("I made **note_keeper**."),
    )
    describe(page, "An agent that keeps notes, and asks before it acts.")
    builder = page.locator("#panel-builder live-chat")
    expect(builder.locator("strong")).to_have_text("note_keeper")
    expect(builder.locator(".call .status > :first-child")).to_have_text(["Failed", "Done", "Done"])
    assert 'Did you mean \\"policies\\"?' in model.sent()
    expect(page.get_by_role("heading", level=1)).to_have_text("note_keeper")
    expect(page.locator(".permissions")).to_contain_text("Files in notes/")
    expect(page.locator(".permissions")).to_contain_text("Asks you before")

    model.will(says("Hello! What shall I note?"))
    page.get_by_role("button", name="Say hello").click()
    chat = page.locator("#panel-test live-chat")
    expect(chat.locator(".reply")).to_have_text("Hello! What shall I note?")

    model.will(shell("echo milk | tee notes/list.txt"), says("Noted."))
    say(chat, "Note down milk")
    expect(chat.locator(".approval .command")).to_have_text("echo milk | tee notes/list.txt")
    assert not list(fresh.home.glob("workspaces/*/notes/*"))
    chat.get_by_role("button", name="Allow", exact=True).click()
    expect(chat.locator(".reply").last).to_have_text("Noted.")
    (note,) = fresh.home.glob("workspaces/*/notes/list.txt")
    assert note.read_text() == "milk\n"

    model.will(shell("rm notes/list.txt"), says("I left it."))
    say(chat, "Delete the list")
    chat.get_by_role("button", name="Refuse").click()
    expect(chat.locator(".reply").last).to_have_text("I left it.")
    assert note.exists()

    reloaded, requests = threading.Event(), len(model.requests)
    model.will(says(*numbers(1, 100), reloaded, *numbers(101, 200)))
    say(chat, "Count to 200")
    expect(chat.locator(".reply").last).to_contain_text("100")
    page.reload()
    expect(chat.locator(".reply").last).to_have_text("".join(numbers(1, 100)))
    reloaded.set()
    expect(chat).to_have_attribute("data-state", "idle")
    replies = ["Hello! What shall I note?", "Noted.", "I left it.", "".join(numbers(1, 200))]
    expect(chat.locator(".reply")).to_have_text(replies)
    expect(chat.locator(".call .status > :first-child")).to_have_text(["Done", "Refused"])
    expect(chat.locator(".answer")).to_have_text(["Allowed", "Not allowed"])
    assert len(model.requests) == requests + 1
    expect(page.locator("#spent-today")).to_have_text(f"${model.bill / 1e9:.4f}")
    assert fresh.errors.read_text() == ""

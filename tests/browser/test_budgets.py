import pytest
from playwright.sync_api import expect

from tests.support.agents import WORKER
from tests.support.browser import accept_link, say
from tests.support.inside import run_in
from tests.support.script import numbers, says, shell
from tests.support.server import Person

pytestmark = pytest.mark.slow

PEOPLE = """
thrifty, treasurer = (Person.objects.create(name=name, is_admin=name != "thrifty") for name in ("thrifty", "treasurer"))
set_limits(f"person/{thrifty.id}", 30_000_000, None)
print(json.dumps([new_token(thrifty), new_link(thrifty), new_link(treasurer)]))
"""


def test_at_the_limit_she_asks_an_admin_grants_and_the_turn_resumes(server, model, page, browser):
    token, link, admins_link = run_in(server, PEOPLE)
    conversation = Person(server, token, link).talk_to(WORKER)
    model.will(shell("echo once >> x"), says(*numbers(1, 3000)), says("The end."))
    accept_link(page, link)
    page.goto(f"{server.url}/conversations/{conversation.id}/")
    chat = page.locator("live-chat")
    say(chat, "Count")
    expect(chat).to_contain_text("your daily budget of $0.03")
    expect(page.locator("#today")).to_contain_text("of a budget used")
    page.get_by_label("A note for the admins").fill("The report is due")
    page.get_by_role("button", name="Ask for more").click()
    expect(chat).to_contain_text("Your request is with the admins")

    with browser.new_context() as context:
        admin = context.new_page()
        accept_link(admin, admins_link)
        admin.goto(f"{server.url}/budgets/")
        admin.locator("form", has_text="The report is due").get_by_role("button", name="Grant").click()
        expect(admin.locator("main")).to_contain_text("Added $5.00")

    page.reload()
    expect(chat).to_contain_text("An admin added $5.00")
    page.get_by_role("button", name="Resume").click()
    expect(chat).to_contain_text("The end.")
    expect(page.locator(".paused")).to_have_count(0)
    expect(page.locator("#today")).to_contain_text("of $5.03 today")
    assert (conversation.workspace / "x").read_text() == "once\n" and len(model.requests) == 3


def test_a_phone_shows_all_of_todays_spending(signed_in, ada):
    signed_in.set_viewport_size({"width": 375, "height": 700})
    signed_in.goto(f"{ada.installation.url}/schedules/")
    assert signed_in.locator("#today").evaluate("shown => shown.scrollWidth <= shown.clientWidth")

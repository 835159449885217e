"""Every page, and each state of a chat. GREENROOM_TEST_SCREENSHOTS names a folder for pictures of them."""

import threading
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.agents import ASKING
from tests.support.browser import accept_link, say
from tests.support.inside import run_in
from tests.support.looking import PHONE, faults_of, resize
from tests.support.script import calls, fails, says, shell
from tests.support.server import Person

pytestmark = pytest.mark.slow

CROWD = """
from tests.support.crowd import Size, fill
print(json.dumps(fill(Size(people=4, agents=4, conversations=6, charges=200, versions=3, each=2))))
"""
GRACE = """
grace = Person.objects.create(name="grace")
print(json.dumps([new_token(grace), new_link(grace)]))
"""
FOR_VISITORS = ("/sign-in/", "/welcome/<token>/", "/join/<token>/")
STUDIO = "/agents/<agent_id>/"
TABS = {
    "yaml": ".ace_line",
    "test": "> *",
    "evals": ".case",
    "versions": ".version",
    "share": "form",
    "overview": "#own-files",
}
UNFOLD = "(folds) => folds.forEach((fold) => (fold.open = true))"
REPLY = """\
## Notes

There is **one** note, in `list.txt`. See [the guide](https://example.com/guide).

| Item | Count |
|---|---|
| Milk | 2 |

```python
def total(items):  # A line that is much too long for the narrow screen of a phone
    return sum(item.count for item in items if item.name != "none") + 1
```

"""


def pages_of(server, people):
    """Each route that answers with a whole page, as the member if it is open to her."""
    visits = {
        route: (address, {} if route in FOR_VISITORS else people[role]["headers"])
        for role in ("admin", "member")
        for route, address in people[role]["addresses"].items()
        if "?" not in route or "nowhere" in route
    }
    with httpx2.Client(base_url=server.url, timeout=30) as client:
        for route, (address, headers) in visits.items():
            response = client.get(address, headers=headers)
            assert response.status_code < 400, route
            if response.text.startswith("<!doctype html>"):
                yield route, address, headers.get("Cookie", "").partition("=")[2]


def test_every_page_is_accessible_and_fits_a_phone(page, fresh):
    people = run_in(fresh, CROWD)["people"]
    visits = list(pages_of(fresh.start(), people))
    assert len(visits) > 40 and {STUDIO, *FOR_VISITORS} <= {route for route, _, _ in visits}
    faults = []
    for route, address, session in visits:
        page.context.add_cookies([{"name": "greenroom_session", "value": session, "url": fresh.url}])
        page.goto(fresh.url + address)
        if route != STUDIO:
            faults += faults_of(page, route)
            continue
        for tab, loaded in TABS.items():
            page.locator(f"#tab-{tab}").click()
            page.locator(f"#panel-{tab} {loaded}").first.wait_for()
            page.locator(f"#panel-{tab} :is(.case, .option, #add-server)").evaluate_all(UNFOLD)
            faults += faults_of(page, f"studio {tab}")
    page.expected_complaints.append("404")
    page.goto(f"{fresh.url}/nowhere/")
    faults += faults_of(page, "not found")
    assert not faults, "\n".join(faults)


def test_every_state_of_a_chat_is_accessible_and_fits_a_phone(page, fresh, model):
    token, link = run_in(fresh, GRACE)
    fresh.start()
    grace, faults = Person(fresh, token, link), []
    accept_link(page, link.replace(link.partition("/welcome/")[0], fresh.url))

    def look(name, at):
        expect(at).to_be_visible()
        faults.extend(faults_of(page, name))

    for place in ("library", "conversations", "schedules", "inbox", "usage", "secrets", "connections"):
        page.goto(f"{fresh.url}/{place}/")
        look(f"empty {place}", page.get_by_role("heading", level=1))

    page.goto(f"{fresh.url}/conversations/{grace.talk_to(ASKING).id}/")
    chat = page.locator("live-chat")
    look("chat empty", chat.get_by_text("Send a message to begin."))

    begin, end = threading.Event(), threading.Event()
    model.will(says(begin) + shell("echo milk | tee list.txt"), says(REPLY, "And", end, " that is all."))
    say(chat, "Note down milk")
    look("chat loading", chat.locator(".working"))
    begin.set()
    look("chat approval", chat.locator(".approval .command"))
    chat.get_by_role("button", name="Allow", exact=True).click()
    look("chat streaming", chat.locator(".reply pre"))
    end.set()

    model.will(fails(400, "The model is not available."))
    say(chat, "And eggs")
    chat.locator(".call > summary").click()
    look("chat failed", chat.locator(".events .note.error"))

    chat.get_by_role("button", name="Files", exact=True).click()
    chat.get_by_role("button", name="Add a limit").click()
    chat.get_by_role("button", name="Save as eval").first.click()
    expect(chat.locator("#files")).to_contain_text("list.txt")
    chat.locator(".reply pre").focus()
    look("chat with forms", chat.locator(".reply-form form"))

    example = Path("examples/press_release.yaml").read_text()
    model.will(calls("write_agent", yaml=example), says("I made it."))
    address = page.url
    page.goto(f"{fresh.url}/agents/{grace.agent(ASKING.replace('plain', 'writer'))}/")
    say(chat.first, "Make it write press releases")
    look("studio building", chat.first.locator(".reply"))
    for fold in chat.first.locator(".fold > summary").all():
        fold.click()
    look("studio unfolded", chat.first.locator(".saved .diff"))
    resize(page, PHONE)
    page.get_by_role("tab", name="Builder").click()
    faults += faults_of(page, "studio builder", [PHONE])

    run_in(fresh, """set_limits(f"person/{Person.objects.get().id}", 10_000_000, None)""")
    page.goto(address)
    say(chat, "And bread")
    look("chat over budget", chat.get_by_role("button", name="Ask for more"))

    page.expected_complaints += ["WebSocket connection", "net::ERR_"]
    fresh.kill()
    look("chat reconnecting", chat.get_by_text("Reconnecting…"))
    assert not faults, "\n".join(faults)

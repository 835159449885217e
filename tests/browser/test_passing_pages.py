"""Pages that no address leads to: the first run, refusals, failures, and what is shown only once."""

import socket

import pytest
from playwright.sync_api import expect

from tests.support.browser import accept_link
from tests.support.looking import DESKTOP, PHONE, faults_of, resize
from tests.support.server import Installation
from tests.support.waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.slow


@pytest.fixture
def hub():
    """It takes a request for a model, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        yield listener


@pytest.fixture
def fresh(hub, tmp_path):
    """With no model."""
    with Installation(tmp_path / "home", {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"}) as installation:
        yield installation


def test_each_says_what_happened_and_is_accessible_and_fits_a_phone(page, fresh, hub):
    page.expected_complaints.append("responded with a status of")
    faults = []

    def look(name, words):
        expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()
        faults.extend(faults_of(page, name))

    def send(button, fields):
        for label, text in fields.items():
            page.get_by_label(label).fill(text)
        page.get_by_role("button", name=button, exact=True).click()

    page.goto(link := fresh.first_link())
    send("Continue", {"Name": "Grace Hopper", "Password": "password"})
    look("welcome refused", "Password: This password is too common.")
    expect(page.get_by_label("Password")).to_be_focused()
    accept_link(page, link, "grace")
    look("first model", "Choose a model")

    page.get_by_text("Paste an API key").click()
    page.get_by_text("Use the built-in model").click()
    send("Download and use it", {})
    hub.accept()[0].close()
    look("download failed", "The download stopped")

    page.goto(f"{fresh.url}/import/")
    send("Import", {"Or paste a file": "name: a\npromt: b"})
    look("import refused", 'Did you mean "prompt"?')
    send("Import", {"Or paste a file": "name: a\nprompt: b"})
    look("imported", "until you accept what it can do")

    page.goto(f"{fresh.url}/people/")
    send("Make links", {"Who it is for": "Ana, Ben"})
    page.locator(".top summary").click()
    look("links and menu", "shown only this once")
    send("Keyboard shortcuts", {})
    look("shortcuts", "Show this list")
    send("Close", {})

    resize(page, PHONE)
    send("All settings", {})
    faults += faults_of(page, "all settings", [PHONE])
    page.get_by_role("link", name="API tokens").click()
    resize(page, DESKTOP)
    page.get_by_role("heading", name="API tokens").wait_for()
    page.context.clear_cookies(name="greenroom_csrf")
    send("Make a token", {"Name": "Nightly"})
    look("form expired", "The form has expired")

    fresh.query("update accounts_person set is_admin = false")
    page.goto(f"{fresh.url}/people/")
    look("forbidden", "That is only for admins.")
    page.get_by_role("link", name="Go to your agents").click()
    look("no model", "Ask an admin to choose one.")

    page.goto(f"{fresh.url}/library/?{'a&' * 1001}")
    look("bad request", "could not read that")

    page.goto(fresh.url)
    fresh.query("alter table accounts_person rename column name to lost")
    page.reload()
    look("server error", "Something went wrong")
    next(fresh.home.glob("*.sqlite3")).unlink()
    page.reload()
    look("unavailable", "Greenroom is unavailable")
    assert not faults, "\n".join(faults)

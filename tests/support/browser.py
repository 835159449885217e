"""The system's Chromium, and the steps that every browser test takes."""

import os
import shutil
from pathlib import Path

PASSWORD = "correct-horse-41"
MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


def launch(playwright):
    """Without a browser of the system's, this is the one that `make test` had Playwright install."""
    found = [os.environ.get("CHROMIUM"), shutil.which("chromium"), shutil.which("google-chrome"), MAC_CHROME]
    path = next((path for path in found if path and Path(path).exists()), None)
    return playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


def accept_link(page, link, name=None):
    page.goto(link)
    if name:
        page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()
    page.locator("#spent-today").wait_for()


def describe(page, text):
    page.get_by_label("Describe the agent you want").fill(text)
    page.get_by_role("button", name="Build it").click()


def say(chat, text):
    chat.locator("xpath=self::*[@data-state='idle']").wait_for()
    chat.get_by_role("textbox").fill(text)
    chat.get_by_role("textbox").press("Enter")
    chat.locator(".said", has_text=text).last.wait_for()


def submit(client, address, page=None, /, **fields):
    """Post a form with a plain HTTP client."""
    client.get(page or address)
    return client.post(address, data=fields | {"csrfmiddlewaretoken": client.cookies["greenroom_csrf"]})


def sign_up(client, link, name=""):
    return submit(client, link, name=name, new_password=PASSWORD)

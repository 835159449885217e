"""Checks a page as it stands: axe-core in light and dark, and its width on a tablet and a phone."""

import os
import re
from pathlib import Path

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 375, "height": 740}
# Nearly the least at which the studio has two columns.
TABLET = {"width": 900, "height": 900}
SERIOUS = """async (options) => (await axe.run({...options, resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 160)}`)"""
# Code and the tables in a reply may scroll sideways in a box of their own.
TOO_WIDE = """() => [...document.querySelectorAll("html, .pane, .scroller, .cases-body, .table")]
    .filter((box) => box.checkVisibility() && box.scrollWidth > box.clientWidth)
    .map((box) => `too wide: ${box.id || box.className || "the page"}`)"""
OUT_OF_SIGHT = """() => Math.max(0, ...[...document.querySelectorAll(".scrolls, .scroller, .cases-body")]
    .map((box) => box.scrollHeight - box.clientHeight))"""
# Only colours differ in the dark.
FORMS = (
    (DESKTOP, "light", {}),
    (DESKTOP, "dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
    (PHONE, "dark", None),
    (PHONE, "light", {"runOnly": ["button-name", "link-name", "scrollable-region-focusable"]}),
)


def resize(page, size):
    """The studio loads its tab again when its layout changes, which it learns of at the next frame."""
    if page.viewport_size != size:
        page.set_viewport_size(size)
        page.evaluate("new Promise(requestAnimationFrame)")
    expect(page.locator(".htmx-request")).to_have_count(0)


def faults_of(page, name, sizes=(DESKTOP, PHONE)):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    faults = []
    for size, scheme, rules in (form for form in FORMS if form[0] in sizes):
        form = f"{size['width']}-{scheme}"
        resize(page, size)
        page.emulate_media(color_scheme=scheme)
        if rules is not None:
            faults += [f"{name}, {form}: {fault}" for fault in page.evaluate(SERIOUS, rules) + page.evaluate(TOO_WIDE)]
        if folder := os.environ.get("GREENROOM_TEST_SCREENSHOTS"):
            page.set_viewport_size(size | {"height": size["height"] + page.evaluate(OUT_OF_SIGHT)})
            file = f"{re.sub(r'[^a-z]+', '-', name).strip('-') or 'home'}.{form}.png"
            page.screenshot(path=Path(folder, file), full_page=True, caret="initial")
    if DESKTOP in sizes:
        resize(page, TABLET)
        faults += [f"{name}, {TABLET['width']}: {fault}" for fault in page.evaluate(TOO_WIDE)]
    resize(page, DESKTOP)
    return faults

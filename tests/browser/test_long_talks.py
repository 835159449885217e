"""Long conversations and long replies, in a browser."""

import itertools
import random
import threading

import pytest
from playwright.sync_api import expect

from runtime.events import Text
from tests.support.agents import PLAIN
from tests.support.browser import say
from tests.support.long_talks import SHAPES, command, delegated, mixed_turns, reply, search, store, turn
from tests.support.script import says

pytestmark = pytest.mark.slow

TO_THE_TOP = """async (scroller) => {
  const row = [...scroller.querySelectorAll(".events > [id]")].find((each) => !each.open);
  scroller.scrollTop = 0;
  const [was, count] = [row.getBoundingClientRect().top, scroller.querySelectorAll("[id]").length];
  while (scroller.querySelectorAll("[id]").length === count) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return row.getBoundingClientRect().top - was;
}"""


def opened(page, ada, log):
    conversation = ada.talk_to(PLAIN)
    store(ada.installation, conversation, log)
    page.goto(f"{ada.installation.url}/conversations/{conversation.id}/")
    page.wait_for_function("() => document.querySelector('.scroller').scrollTop > 1000")
    page.evaluate("async () => { await new Promise(requestAnimationFrame); await new Promise(requestAnimationFrame) }")


def test_scrolling_up_brings_a_huge_turn_in_order_and_the_reader_stays_in_place(signed_in, ada):
    page, calls = signed_in, [event for number in range(160) for event in command(f"run{number}")]
    opened(page, ada, turn("Go", *search("aa"), *delegated("ask", calls), Text(text="Five [doc:aa].")))
    expect(page.get_by_role("button", name="Save as eval")).to_have_count(1)
    page.locator("a.citation").click()
    expect(page.get_by_role("dialog")).to_contain_text("A pan costs five.")
    page.keyboard.press("Escape")
    for _ in range(2):
        assert abs(page.locator(".scroller").evaluate(TO_THE_TOP)) <= 1
    expect(page.locator(".nested .subject")).to_have_text([f"echo run{number}." for number in range(160)])
    expect(page.locator(".scroller > .events > [id]:not(.reply-actions)")).to_have_count(4)
    expect(page.get_by_role("button", name="Save as eval")).to_have_count(1)
    expect(page.locator(".earlier")).to_have_count(0)


def test_the_keyboard_reaches_the_start_after_a_failure_and_the_talk_goes_on(signed_in, ada, model):
    page, log = signed_in, mixed_turns(300)
    page.expected_complaints.append("ERR_FAILED")
    opened(page, ada, log)
    button = page.get_by_role("button", name="Show earlier messages")
    page.route("**/before/*/", lambda route: route.abort())
    page.locator(".scroller").evaluate("scroller => (scroller.scrollTop = 0)")
    expect(page.locator("#toast")).to_contain_text("could not be loaded")
    page.unroute("**/before/*/")
    button.focus()
    while button.count():
        shown = page.locator(".said").count()
        page.keyboard.press("Enter")
        expect(page.locator(".said")).not_to_have_count(shown)
    expect(page.locator(".scroller")).to_be_focused()
    model.will(says("Still here."))
    say(page.locator("live-chat"), "And now?")
    asked = [event.text for event in log if event.kind == "message"] + ["And now?"]
    expect(page.locator(".said")).to_have_text(asked)
    expect(page.get_by_role("button", name="Save as eval")).to_have_count(len(asked))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_reply_looks_the_same_before_its_end_after_it_and_after_a_reload(signed_in, ada, model, shape):
    page, text, chance, end = signed_in, reply(shape, 250) + "Done", random.Random(1), threading.Event()
    cuts = [0, *sorted(chance.sample(range(1, len(text)), 30)), len(text)]
    model.will(says(*(text[a:b] for a, b in itertools.pairwise(cuts)), end, gap=0.045))
    page.goto(f"{ada.installation.url}/conversations/{ada.talk_to(PLAIN).id}/")
    say(page.locator("live-chat"), "Write")
    shown = page.locator(".reply")
    expect(shown.locator("> p").last).to_have_text("Done")
    streamed = shown.inner_html()
    end.set()
    expect(page.locator("live-chat")).to_have_attribute("data-state", "idle")
    finished = shown.inner_html()
    page.reload()
    assert streamed == finished == shown.inner_html()

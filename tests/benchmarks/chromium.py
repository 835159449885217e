"""What a person waits for in Chromium: a long conversation, a long reply, and the editor."""

import re
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.benchmarks.timing import report, timed
from tests.support import long_talks
from tests.support.agents import PLAIN
from tests.support.browser import launch, say
from tests.support.script import says
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Installation

WATCH = """
window.longFrames = [];
new PerformanceObserver((list) => longFrames.push(...list.getEntries().map((frame) => frame.duration)))
  .observe({ type: "long-animation-frame" });
window.painted = new Promise((done) => addEventListener("DOMContentLoaded", () =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now())))));
"""
TIME_FRAMES = """() => {
  const mine = (window.gaps = []);
  longFrames.length = 0;
  let last = performance.now();
  const frame = () => {
    if (gaps !== mine) return;
    gaps.push(performance.now() - last);
    last = performance.now();
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}"""
COUNT_BYTES = """(chat) => {
  window.received = 0;
  chat.socket.addEventListener("message", ({ data }) => (received += data.length));
  window.ended = new Promise((done) => chat.addEventListener("turn-done", () => setTimeout(done, 200)));
}"""
LOAD_EARLIER = """async (chat) => {
  const start = performance.now();
  await chat.earlier.load();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
WORDS_A_PIECE, PIECE_SECONDS = 100, 0.02


@contextmanager
def chromium(bench):
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        cookies = bench.browser.cookies.items()
        page.context.add_cookies([{"name": name, "value": value, "url": bench.server.url} for name, value in cookies])
        page.add_init_script(WATCH)
        yield page


def opening(bench):
    calls = [event for number in range(2500) for event in long_talks.command(f"run{number}")]
    logs = {
        "5,000 events": long_talks.mixed_turns(5000),
        "50,000 events": long_talks.mixed_turns(50_000),
        "one turn of 2,500 calls": long_talks.turn("Go", *long_talks.delegated("ask", calls)),
    }
    with chromium(bench) as page:

        def opened(address):
            page.goto("about:blank")
            page.goto(bench.server.url + address, wait_until="commit")
            return page.evaluate("painted")

        opened(f"/conversations/{bench.person.open(agent=bench.agent).id}/")
        for name, log in logs.items():
            conversation = bench.person.open(agent=bench.agent)
            long_talks.store(bench.server, conversation, log)
            address = f"/conversations/{conversation.id}/"
            last = max(re.findall(r"Answer \d+\.|run2499", str(log[-20:])))
            assert last in bench.browser.get(address).text
            report(f"{name}: the answer, from the database", [timed(bench.browser.get, address) for _ in range(3)])
            report(f"{name}: first opened in Chromium", [opened(address)])
            with conversation.socket(after=len(log) - 1) as socket:
                socket.recv()
            report(f"{name}: the answer, from memory", [timed(bench.browser.get, address) for _ in range(5)])
            report(f"{name}: opened again", [opened(address) for _ in range(3)])
            rows = page.locator(".events > *").count()
            report(f"{name}: an earlier part", [page.locator("live-chat").evaluate(LOAD_EARLIER) for _ in range(5)])
            assert page.locator(".events > *").count() > rows


def streaming(bench):
    """At 5,000 words a second, which is about a hundred times a model's pace."""
    model = ScriptedModel()
    environment = bench.server.environment | {"ANTHROPIC_BASE_URL": model.url}
    home = bench.server.home.with_name("paced")
    with Installation(home, environment | {"GREENROOM_HOME": str(home)}) as server:
        paced = type(bench)(server)
        with chromium(paced) as page:
            for shape in long_talks.SHAPES:
                words = re.findall(r"\S+\s*", long_talks.reply(shape, 20_000) + "The end.")
                pieces = ["".join(words[at : at + WORDS_A_PIECE]) for at in range(0, len(words), WORDS_A_PIECE)]
                model.will(says(*pieces, gap=PIECE_SECONDS))
                page.goto(f"{server.url}/conversations/{paced.person.open(agent=paced.agent).id}/")
                chat = page.locator("live-chat")
                chat.evaluate(COUNT_BYTES)
                say(chat, "Write")
                page.evaluate(TIME_FRAMES)
                page.evaluate("ended")
                report_frames(page, f"20,000 words, {shape}")
                report(f"20,000 words, {shape}: received", [page.evaluate("received") / 1000], "kB")
                shown = page.locator(".reply").text_content()
                assert shown.strip().endswith("The end.") and len(shown.split()) > 18_000, shown[-200:]


def report_frames(page, work):
    gaps, long_frames = page.evaluate("[gaps, longFrames]")
    report(f"{work}: between frames", gaps)
    report(f"{work}: frames over 50 ms", [len(long_frames)], f"of {len(gaps)} ")


def _numbered(text, count):
    return "".join(text.replace("#", str(number)) for number in range(count))


RULES = "rules:\n" + _numbered("  - id: R#\n    rule: Mind point #.\n", 1000)
CASE = """\
  - name: case#
    input: Say #.
    expect:
      - {type: contains, value: '#'}
      - {type: regex, value: 'a#+'}
"""
RULE = "      - {id: R#, rule: Be brief.}\n"
HELPER = "  helper#:\n    type: agent\n    description: Knows it.\n    rules:\n" + _numbered(RULE, 16)
SERVER = "  server#:\n    type: mcp\n    command: python\n    args: [-m, server#]\n"
FILES = {
    "rules": PLAIN + RULES,
    "evals": f"{PLAIN}evals:\n" + _numbered(CASE, 400),
    "sub-agents": f"{PLAIN}tools:\n" + _numbered(HELPER, 100),
    "MCP servers": f"{PLAIN}tools:\n" + _numbered(SERVER, 500),
    "a prompt": "name: long\nprompt: |\n" + _numbered("  Point # is that a customer gets a short answer.\n", 2000),
    "1,000 errors": PLAIN + RULES.replace("rule:", "rul:"),
}


def editing(bench):
    with chromium(bench) as page:
        page.goto(f"{bench.server.url}/agents/{bench.agent}/#yaml")
        page.get_by_text("Saved as version").wait_for()
        for tab in page.get_by_role("tab").filter(visible=True).all():
            tab.click()
        page.get_by_role("tab", name="YAML").click()
        page.locator("#panel-yaml .ace_content").click()
        page.keyboard.press("Control+f")
        page.locator(".ace_search").wait_for()
        page.keyboard.press("Escape")
        loaded = page.evaluate("performance.getEntriesByType('resource').map((each) => each.toJSON())")
        sizes = {each["name"]: each["transferSize"] for each in loaded if each["name"].endswith((".js", ".css"))}
        assert all(sizes.values()) and any(name.endswith("/ace.js") for name in sizes)
        report("The studio's JavaScript and CSS, every tab, as transferred", [sum(sizes.values()) / 1000], "kB")

        editor = page.locator("#panel-yaml yaml-editor")
        for shape, source in FILES.items():
            assert source.count("\n") >= 2000
            with page.expect_response(re.compile("/check")):
                editor.evaluate("(element, text) => element.editor.setValue(text, 1)", source + "# ")
            page.wait_for_timeout(200)
            page.evaluate(TIME_FRAMES)
            checks = []
            for _ in range(5):
                with page.expect_response(re.compile("/check")) as answer:
                    page.keyboard.type("abc", delay=30)
                problems = answer.value.json()["problems"]
                assert any(each["severity"] == "error" for each in problems) == ("errors" in shape), problems[:3]
                checks.append(answer.value.request.timing["responseEnd"])
            report(f"Checking 2,000 lines, {shape}", checks)
            report_frames(page, f"Typing in them, {shape}")

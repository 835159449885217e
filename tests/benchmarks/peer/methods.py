"""How each figure is taken, from either product. A part yields samples, each under the name of its figure."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx2

from tests.benchmarks.timing import timed
from tests.support.browser import launch
from tests.support.script import numbers
from tests.support.waiting import until

HELLO = ("Say hello", "Hello from the model.")
LONG = ("stream 2000", "".join(numbers(1, 2000)))
AT_ONCE, TURNS_EACH = 10, 5


def say(chat, text, expected):
    reply = chat.say(text)
    assert reply.text.strip() == expected.strip(), f"{text!r} was answered with {reply.text[-200:]!r}"
    return reply


def timed_turn(chat, text, expected):
    """Milliseconds, and whether the stream was cut. It pauses first, so that the last turn's work is over."""
    time.sleep(0.1)
    start = time.perf_counter()
    reply = say(chat, text, expected)
    return (reply.ended - start) * 1000, reply.cut


def use_shell(chat):
    say(chat, 'calls 1 sys_os_shell {"command": "touch proof"}', "Ran 1.")
    assert (chat.workspace / "proof").exists(), "The shell call did not run."
    return chat


def start(product):
    """Milliseconds to its first page."""

    def answers():
        with contextlib.suppress(httpx2.TransportError):
            return client.get(product.url).status_code == 200

    with httpx2.Client(follow_redirects=True, trust_env=False) as client:
        return timed(lambda: (product.launch(), until(answers, 60)))


def get_ready(product, machine):
    start(product)
    product.get_ready()
    machine.settle()


def warm_agent(product, machine):
    """An agent with a shell, on a server that has run it once."""
    get_ready(product, machine)
    agent = product.agent(shell=True)
    use_shell(product.open(agent)).close()
    machine.settle()
    return agent


def server(product, machine, runs):
    start(product)  # This one creates the database.
    for _ in range(runs):
        machine.end_product()
        yield "start", start(product)
    product.get_ready()
    time.sleep(2)
    machine.settle()
    yield "idle", machine.megabytes()


def page(product, machine, runs):
    """What Chromium fetches for the home page, with an empty cache."""
    from playwright.sync_api import sync_playwright

    get_ready(product, machine)
    with sync_playwright() as playwright, launch(playwright) as browser:
        signed_in, fetched = browser.new_context(), []
        product.sign_in(signed_in.new_page())
        tab = browser.new_page(storage_state=signed_in.storage_state(), viewport={"width": 1440, "height": 900})
        tab.on("requestfinished", lambda request: fetched.append(request))
        tab.goto(product.url)
        tab.locator("textarea:visible").first.wait_for()
        tab.wait_for_timeout(2000)
        assets = {each.url: each for each in fetched if urlsplit(each.url).path.endswith((".js", ".css"))}
        assert assets, "The page fetched no script or stylesheet."
        yield "assets", sum(each.sizes()["responseBodySize"] for each in assets.values()) / 1000


def turns(product, machine, runs):
    agent = warm_agent(product, machine)
    for _ in range(runs):
        begun = time.perf_counter()
        chat = product.open(agent)
        yield "first token", (say(chat, *HELLO).began - begun) * 1000
        machine.settle()
        for _ in range(5):
            yield "later turn", timed_turn(chat, *HELLO)[0]
        use_shell(chat)
        one, eleven = (timed_turn(chat, f"calls {count}", f"Ran {count}.")[0] for count in (1, 11))
        yield "shell call", (eleven - one) / 10
        yield from zip(("long reply", "cut"), timed_turn(chat, *LONG), strict=True)
        chat.close()
        machine.settle()
    chat = product.open(product.agent(shell=False))
    machine.request_sizes()
    say(chat, *HELLO)
    yield "request", max(machine.request_sizes())
    chat.close()


def many(product, machine, runs):
    def talk(chat):
        for _ in range(TURNS_EACH):
            say(chat, *HELLO)

    agent = warm_agent(product, machine)
    before = machine.megabytes()
    chats = [use_shell(product.open(agent)) for _ in range(AT_ONCE)]
    machine.settle()
    yield "memory", (machine.megabytes() - before) / AT_ONCE
    with ThreadPoolExecutor(AT_ONCE) as pool:
        before, count = machine.cpu(), AT_ONCE * TURNS_EACH
        for _ in range(runs):
            yield "rate", count * 1000 / timed(lambda: list(pool.map(talk, chats)))
        for whose, seconds in machine.cpu().items():
            yield f"{whose} cpu", (seconds - before[whose]) * 1000 / (count * runs)
    for chat in chats:
        chat.close()


def command(product, machine, runs):
    def run():
        done = product.run(HELLO[0])
        assert done.returncode == 0 and HELLO[1] in done.stdout, done.stdout[-400:] + done.stderr[-800:]

    run()  # Whatever this one leaves running is there for the next to use.
    for _ in range(runs):
        machine.settle()
        yield "command", timed(run)
    machine.settle()
    yield "left running", len(machine.processes())

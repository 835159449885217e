"""A real server whose disk fills, whose database goes away, whose sandbox dies or whose clients stop reading."""

import contextlib
import functools
import itertools
import json
import os
import signal
import socket
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from authoring.storage import outages
from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.browser import launch, say, sign_up
from tests.support.script import numbers, says, shell
from tests.support.server import Installation, ended, of_kind, receive_until, reply
from tests.support.services import Services
from tests.support.waiting import until

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

_numbers = itertools.count()
BUSY = "The agent is still working on the last message. Wait for it, or stop it."


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = launch(playwright).new_context(viewport={"width": 1440, "height": 900}).new_page()
        page.on("pageerror", (errors := []).append)
        yield page
    assert errors == []


class Outage:
    def __init__(self, installation, person, cause, begin, end):
        self.installation, self.person, self.cause, self.begin, self.end = installation, person, cause, begin, end


@contextlib.contextmanager
def full_disk(installation):
    """The data folder is a small file system that only the server has mounted."""
    home = installation.home
    installation.url = "http://127.0.0.1"
    person = installation.person("ada")
    home.rename(seed := home.with_name("seed"))
    home.mkdir()
    script = 'mount -t tmpfs -o size=32m small "$0" && cp -r "$1"/. "$0" && exec "$2" serve --no-open --port 0'
    installation.start(["unshare", "-Urm", "sh", "-c", script, home, seed, installation.program])
    person.http.base_url = f"{installation.url}/api/v1/"
    person.link = f"{installation.url}/welcome/{person.link.partition('/welcome/')[2]}"
    filler = Path(f"/proc/{installation.process.pid}/root{home}/filler")

    def fill():
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(32 * 2**20))

    yield Outage(installation, person, outages.DISK_FULL, fill, filler.unlink)


@contextlib.contextmanager
def moved_file(installation):
    person, here = installation.start().person("ada"), installation.home / "greenroom.sqlite3"
    away = here.with_name("elsewhere")

    def put_back():
        assert not here.exists()
        away.rename(here)

    yield Outage(installation, person, outages.FILE_GONE, lambda: here.rename(away), put_back)


@contextlib.contextmanager
def held_lock(installation):
    person = installation.start().person("ada")
    with contextlib.closing(sqlite3.connect(installation.home / "greenroom.sqlite3", timeout=20)) as other:
        yield Outage(installation, person, outages.LOCKED, lambda: other.execute("BEGIN IMMEDIATE"), other.rollback)


@contextlib.contextmanager
def stopped_postgres(installation):
    with Services() as own:
        installation.environment["DATABASE_URL"] = own.postgres.new_database()
        person = installation.start().person("ada")
        yield Outage(installation, person, outages.UNREACHABLE, own.postgres.stop, own.postgres.start)


@contextlib.contextmanager
def own_installation(model_server, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("outages") / "home", model_server.environment())
    try:
        yield installation
    finally:
        installation.kill()


@pytest.fixture(scope="module", params=[full_disk, moved_file, held_lock, stopped_postgres])
def outage(request, model_server, tmp_path_factory):
    with own_installation(model_server, tmp_path_factory) as installation, request.param(installation) as outage:
        outage.person.http.timeout = 60
        yield outage


@pytest.fixture(scope="module")
def person(model_server, tmp_path_factory):
    """On a server that waits less long for a client that has stopped reading."""
    program = "from authoring.serving import pacing; pacing.STUCK_SECONDS = 5; import authoring.__main__"
    with own_installation(model_server, tmp_path_factory) as installation:
        installation.start([sys.executable, "-c", program, "serve", "--no-open", "--port", "0"])
        yield installation.person("ada", "--daily-budget", "1000")


@functools.cache
def session_of(person):
    with httpx2.Client(timeout=60) as client:
        sign_up(client, person.link)
        return client.cookies["greenroom_session"]


def open_chat(page, conversation):
    url = conversation.person.installation.url
    page.context.add_cookies([{"name": "greenroom_session", "value": session_of(conversation.person), "url": url}])
    page.goto(f"{url}/conversations/{conversation.id}/")
    return page.locator("live-chat")


def new_conversation(person, source=PLAIN):
    return person.talk_to(source.replace("name: plain", f"name: agent-{next(_numbers)}"))


def error_from(listener):
    return receive_until(listener, lambda frames: frames[-1]["kind"] == "error", seconds=60)


def test_an_outage_in_a_reply_is_named_and_the_conversation_and_its_budget_recover(outage, model):
    person, broken = outage.person, threading.Event()
    (other := person.talk_to(PLAIN)).send()
    other.finish(90)
    model.reset()
    # One call's hold is nearly all of what this agent may spend, so a hold that stayed would block the next.
    limit = "policies:\n  cap:\n    handler: cost_budget\n    factory_params: {max_cost_usd: 0.05}\n"
    conversation = person.talk_to(PLAIN.replace("plain", "capped") + limit)
    model.will(says("Before. ", broken, *numbers(1, 20)) + shell("true"))
    with conversation.socket() as listener, ThreadPoolExecutor(8) as pool:
        conversation.send()
        shown = receive_until(listener, reply)
        outage.begin()
        broken.set()
        refusals = list(pool.map(lambda _: other.post("messages", text="Hello?"), range(8)))
        *more, error = error_from(listener)
    assert error == {"kind": "error", "reason": outage.cause, "reconnect": True} and more == []
    assert {(each.status_code, each.json()["detail"]) for each in refusals} <= {(503, outage.cause), (409, BUSY)}
    assert any(each.status_code == 503 for each in refusals)
    body = {"model": "plain", "messages": [{"role": "user", "content": "Hi"}]}
    called = person.http.post(f"{outage.installation.url}/v1/chat/completions", json=body)
    assert (called.status_code, called.json()["error"]["message"]) == (503, outage.cause)
    assert len(model.requests) == 1

    outage.end()
    until(lambda: person.http.get(f"conversations/{conversation.id}/events").status_code == 200, 60)
    events = conversation.finish(60)
    assert events[: len(shown)] == shown and events[-1]["status"] == "interrupted"
    assert reply(conversation.turn("Carry on")) == "Hello there."
    assert reply(other.turn()) == "Hello there."


def test_a_page_names_the_outage_and_keeps_what_was_typed(outage, page, model):
    chat = open_chat(page, conversation := new_conversation(outage.person))
    home = page.context.new_page()
    home.goto(outage.installation.url)
    home.get_by_label("Describe the agent you want").fill("A poet")
    say(chat, "First")
    conversation.finish()
    expect(chat).to_have_attribute("data-state", "idle")

    outage.begin()
    chat.get_by_role("textbox").fill("My careful words")
    chat.get_by_role("textbox").press("Enter")
    home.get_by_role("button", name="Build it").click(timeout=60_000)
    expect(home.get_by_role("alert")).to_have_text(outage.cause)
    expect(chat.get_by_role("alert")).to_have_text(outage.cause)
    expect(chat.get_by_role("textbox")).to_have_value("My careful words")

    outage.end()
    until(lambda: outage.person.http.get("agents").status_code == 200, 60)
    home.go_back()
    expect(home.get_by_label("Describe the agent you want")).to_have_value("A poet")
    expect(chat.locator("[data-part=outage]")).to_be_hidden()
    chat.get_by_role("textbox").press("Enter")
    expect(chat.get_by_text("Hello there.")).to_have_count(2)
    expect(chat.get_by_text("My careful words")).to_have_count(1)
    expect(chat.get_by_role("alert")).to_have_count(0)


def test_an_approval_that_could_not_be_stored_can_be_given_again(person, page, model):
    conversation, database = new_conversation(person, ASKING), person.installation.home / "greenroom.sqlite3"
    model.will(shell("echo once >> ran"))
    say(open_chat(page, conversation), "Go")
    (allow := page.locator("[data-approval][data-action=allow]")).wait_for()
    away = database.rename(database.with_name("elsewhere"))
    try:
        allow.click()
        expect(page.get_by_role("alert")).to_have_text(outages.FILE_GONE)
    finally:
        away.rename(database)
    allow.click()
    expect(page.get_by_text("Hello there.")).to_be_visible()
    assert (conversation.workspace / "ran").read_text() == "once\n"


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


@pytest.mark.parametrize("during_a_call", [True, False])
def test_a_killed_sandbox_worker_is_reported_and_replaced(person, model, during_a_call):
    conversation = new_conversation(person, WORKER)
    others = descendants(server := person.installation.process.pid)
    model.will(shell("touch began" + "; sleep 100" * during_a_call))
    conversation.send()
    until((conversation.workspace / "began").exists) if during_a_call else conversation.finish()
    processes = [pid for pid in descendants(server) if pid not in others]
    os.kill(next(pid for pid in processes if "python" in Path(f"/proc/{pid}/comm").read_text()), signal.SIGKILL)
    [result] = of_kind("tool_result", conversation.finish())
    assert ("outcome is unknown" in result["output"]) == during_a_call
    until(lambda: not any(Path(f"/proc/{pid}").exists() for pid in processes))
    model.will(shell("ls"))
    assert "began" in of_kind("tool_result", conversation.turn())[0]["output"]


def resident_megabytes(installation):
    return int(Path(f"/proc/{installation.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


def deaf_client(person, request, headers, body=""):
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    # A reset can be lost on a full window. The answer to a probe is not.
    client.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option in (socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL):
        client.setsockopt(socket.IPPROTO_TCP, option, 1)
    client.connect(("127.0.0.1", person.installation.port))
    lines = [f"{name}: {value}" for name, value in (person.headers | headers | {"Host": "127.0.0.1"}).items()]
    client.sendall("\r\n".join([f"{request} HTTP/1.1", *lines, "", body]).encode())
    return client


def deaf_socket(conversation):
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": 13}
    address = f"GET /api/v1/conversations/{conversation.id}/socket"
    return deaf_client(conversation.person, address, upgrade | {"Sec-WebSocket-Key": "A" * 22 + "=="})


def is_cut_off(client):
    return client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) != 0


def test_clients_that_stop_reading_cost_little_are_cut_off_and_catch_up(person, model):
    conversation = new_conversation(person)
    conversation.turn()
    model.will(says(*(pieces := [f"{number:09} " * 2000 for number in range(50)])))
    with contextlib.ExitStack() as held:
        listener = held.enter_context(conversation.socket(len(conversation.events()), max_size=None))
        before = resident_megabytes(person.installation)
        deaf = [held.enter_context(deaf_socket(conversation)) for _ in range(30)]
        for _ in range(10):
            listener.send(json.dumps({"kind": "message", "text": "Go"}))
            last = receive_until(listener, ended)
            model.will(says(*pieces, input_tokens=10))
        assert reply(last) == "".join(pieces)
        # Between them they are owed 300 MB.
        assert resident_megabytes(person.installation) - before < 180
        for client in deaf:
            until(lambda client=client: is_cut_off(client))
    with conversation.socket(max_size=None) as again:
        assert receive_until(again, lambda events: events[-1]["seq"] == last[-1]["seq"]) == conversation.events()


def test_a_download_that_nobody_reads_is_not_held_in_memory(person, model):
    conversation = new_conversation(person, WORKER)
    conversation.turn()
    conversation.workspace.mkdir(exist_ok=True)
    with (conversation.workspace / "large").open("wb") as file:
        file.truncate(300 * 2**20)
    cookie = {"Cookie": f"greenroom_session={session_of(person)}"}
    with httpx2.Client(headers=cookie) as browser:
        address, before = f"/conversations/{conversation.id}/files/large", resident_megabytes(person.installation)
        with deaf_client(person, f"GET {address}", cookie) as client:
            until(lambda: resident_megabytes(person.installation) - before > 50 or is_cut_off(client))
        assert resident_megabytes(person.installation) - before < 50
        with browser.stream("GET", person.installation.url + address) as response:
            assert sum(map(len, response.iter_bytes())) == 300 * 2**20


def test_a_streamed_completion_that_nobody_reads_is_cut_off_and_its_turn_stops(person, model):
    person.agent(PLAIN + "executor:\n  max_output_tokens: 64000\n")
    # JSON spends six bytes on each of these, so the reply outgrows the kernel's buffers.
    model.will(says(*["\x01" * 20_000] * 100, never := threading.Event(), "unheard"))
    body = json.dumps({"model": "plain", "stream": True, "messages": [{"role": "user", "content": "Hi"}]})
    with deaf_client(person, "POST /v1/chat/completions", {"Content-Length": len(body)}, body) as client:
        until(lambda: is_cut_off(client))
    until(lambda: person.installation.query("SELECT 1 FROM conversations_storedevent WHERE json LIKE '%cancelled%'"))
    never.set()


def test_a_quiet_socket_has_heartbeats_and_a_page_without_them_reconnects(person, page, model):
    conversation = new_conversation(person)
    page.clock.install()
    with deaf_socket(conversation) as program:
        with page.expect_websocket() as first:
            open_chat(page, conversation)
        assert json.loads(first.value.wait_for_event("framereceived")) == {"kind": "heartbeat"}
        program.settimeout(30)
        assert b" 101 " in program.recv(4096)
        assert program.recv(1) == b"\x89", "a ping"
    with page.expect_websocket():
        page.clock.fast_forward(41_000)
    say(page.locator("live-chat"), "Still there?")
    expect(page.get_by_text("Hello there.")).to_have_count(1)

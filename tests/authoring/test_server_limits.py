"""The limits of docs/settings.md, on a server whose operator has set them low."""

import json
import re
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed

from authoring.limits import callers, numbers, rate
from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.calling import mcp_of, new_agent
from tests.support.script import says, shell
from tests.support.server import Installation, of_kind, receive_until, until

LOW = {"TURNS": 2, "SOCKETS": 3, "RATE": 100, "SIGNED_OUT_RATE": 20, "UPLOAD_MB": 5, "REQUEST_MB": 2}
LOW |= {"STORED_MB": 1, "WORKSPACE_MB": 1, "MESSAGE_CHARACTERS": 50}
FORM = "Content-Type: multipart/form-data; boundary=b"


@pytest.fixture(scope="module")
def office(model_server, tmp_path_factory):
    environment = {f"GREENROOM_MAX_{name}": str(value) for name, value in LOW.items()} | {"GREENROOM_PROXIES": "1"}
    with Installation(tmp_path_factory.mktemp("low") / "home", model_server.environment() | environment) as server:
        server.bea, server.cy = server.person("bea"), server.person("cy")
        yield server


@pytest.fixture
def low(office, model):
    yield office
    assert office.errors.read_text() == ""


def answer_to(server, path, *headers, body=b""):
    """The answer that comes while most of the body is still unsent."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        connection.sendall("\r\n".join([f"POST {path} HTTP/1.1", "Host: 127.0.0.1", *headers, "", ""]).encode() + body)
        answer = b""
        while not answer.endswith(b"}"):
            answer += connection.recv(4096) or b"}"
        return answer.decode()


def test_an_oversized_request_is_refused_before_its_body_comes(low):
    bea = f"Authorization: {low.bea.headers['Authorization']}"
    for headers, reason in [
        ((bea, "Content-Length: 2000001"), "A request can hold 2,000,000 bytes"),
        ((bea, FORM, "Content-Length: 99999999999", "Expect: 100-continue"), "with files can hold 5,000,000"),
        ((FORM, "Content-Length: 1000001"), "not signed in"),
        ((FORM, "Content-Length: 1000001", "Authorization: Bearer gr_made_up"), "not signed in"),
        ((FORM, "Content-Length: 1000001", "Cookie: greenroom_session=madeupmadeup"), "not signed in"),
    ]:
        answer = answer_to(low, "/api/v1/documents", *headers)
        assert answer.startswith("HTTP/1.1 413") and reason in answer
    unended = (b"10000\r\n" + b"x" * 0x10000 + b"\r\n") * 40
    assert "not signed in" in answer_to(low, "/sign-in/", FORM, "Transfer-Encoding: chunked", body=unended)
    assert '"jsonrpc"' in answer_to(low, "/mcp", bea, "Transfer-Encoding: chunked", body=unended)


def test_a_client_that_sends_everything_first_hears_why_and_one_within_the_limit_gets_in(low):
    refused = low.bea.http.post("agents", content=b" " * 8_000_000)
    assert refused.status_code == 413 and "2,000,000 bytes" in refused.json()["detail"]
    padded = json.dumps({"source": PLAIN}) + " " * 1_500_000
    assert low.bea.http.post("agents", content=padded).status_code == 201


def test_a_message_has_a_length(low):
    refused = low.bea.talk_to(PLAIN).post("messages", text="x" * 51)
    assert refused.status_code == 422 and "50 characters" in refused.text


async def test_turns_at_once_hold_for_every_way_in_and_for_one_person_only(low, model):
    model.will(shell("true"), shell("true"))
    waiting = [low.bea.talk_to(ASKING) for _ in range(2)]
    for conversation in waiting:
        conversation.send()
        conversation.wait_for("approval_requested")
    third, why = low.bea.talk_to(PLAIN), "2 turns at once"
    refused = third.post("messages", text="Go")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1") and why in refused.text
    with third.socket() as connection:
        connection.send(json.dumps({"kind": "message", "text": "Go"}))
        assert why in json.loads(connection.recv(timeout=10))["reason"]
    name = new_agent(low.bea)
    asked = {"model": name, "stream": True, "messages": [{"role": "user", "content": "Go"}]}
    refused = low.bea.http.post(f"{low.url}/v1/chat/completions", json=asked)
    assert refused.status_code == 429 and refused.json()["error"]["code"] == "rate_limit_exceeded"
    async with mcp_of(low.bea, name) as client:
        (tool, *_) = (await client.list_tools()).tools
        result = await client.call_tool(tool.name, {"message": "Go"})
        assert result.is_error and why in result.content[0].text
    schedule = low.bea.http.post(
        "schedules", json={"agent": third.agent, "name": "Daily", "message": "Go", "webhook": True}
    )
    assert why in low.bea.http.post(f"schedules/{schedule.json()['id']}/runs", json={}).text
    assert third.events() == [] and len(model.requests) == 2
    model.will(says("Yours."), says("Now."))
    assert low.cy.talk_to(PLAIN).turn()[-1]["status"] == "done"
    for conversation in waiting:
        conversation.post("cancel")
        conversation.finish()
    assert third.turn()[-1]["status"] == "done"


def test_the_servers_workspaces_have_a_size(low, model):
    model.will(shell("head -c 2000000 /dev/urandom > big; sleep 30"))
    assert "the workspace is full" in of_kind("tool_result", low.bea.talk_to(WORKER).turn())[0]["output"]


def test_uploads_add_up_over_a_persons_conversations_and_agents(low):
    def attach(conversation):
        route = f"conversations/{conversation.id}/attachments"
        return conversation.person.http.post(route, files={"file": ("a.txt", b"word " * 120_000)})

    first, second = low.bea.talk_to(WORKER), low.bea.talk_to(WORKER)
    assert attach(first).status_code == 201
    assert "can keep 1 MB" in attach(second).text
    document = {"files": ("b.txt", b"other " * 100_000)}
    assert "can keep 1 MB" in low.bea.http.post(f"agents/{second.agent}/documents", files=document).text
    assert attach(low.cy.talk_to(WORKER)).status_code == 201
    low.bea.http.delete(f"conversations/{first.id}")
    assert attach(second).status_code == 201


def test_sockets_are_counted_for_each_person(low):
    conversation = low.bea.talk_to(PLAIN)

    def first_answer(connection):
        connection.send("{}")
        return json.loads(connection.recv(timeout=10))["reason"]

    def is_let_in():
        with suppress(ConnectionClosed), conversation.socket() as connection:
            return "Send {" in first_answer(connection)

    with ExitStack() as held:
        for _ in range(3):
            last = held.enter_context(conversation.socket())
            assert "Send {" in first_answer(last)
        with conversation.socket() as fourth:
            assert "3 sockets" in fourth.recv(timeout=10)
            with pytest.raises(ConnectionClosed, match="4029"):
                fourth.recv(timeout=10)
        last.close()
        # The server counts it until it has heard of the close.
        until(is_let_in)


def test_an_address_is_slowed_and_people_at_it_are_not(low):
    there = {"X-Forwarded-For": "203.0.113.9"}
    with httpx2.Client(base_url=low.url) as visitor:
        low.bea.http.get("agents")
        answers = (visitor.get("/static/page.js", headers=there) for _ in range(5000))
        refused = next(answer for answer in answers if answer.status_code == 429)
        assert refused.headers["Retry-After"] == "1" and "20 requests a second" in refused.json()["detail"]
        assert low.bea.http.get("agents", headers=there).status_code == 200
        assert visitor.get("/healthz", headers={"X-Forwarded-For": "203.0.113.10"}).status_code == 200


def test_frames_and_requests_count_against_the_person(low):
    conversation = low.cy.talk_to(PLAIN)
    with conversation.socket(max_queue=None) as connection:
        for _ in range(600):
            connection.send("{}")
        reasons = " ".join(frame["reason"] for frame in receive_until(connection, lambda frames: len(frames) == 600))
        assert "100 requests a second" in reasons and "50 frames are waiting" in reasons
        assert low.bea.http.get("agents").status_code == 200
    until(lambda: low.cy.http.get("agents").status_code == 200)


def test_a_burst_passes_and_then_only_the_rate(monkeypatch):
    pace = rate.Pace()
    assert sum(pace.allows(1, 128, now=0) for _ in range(1000)) == 256
    assert sum(pace.allows(1, 128, now=1) for _ in range(1000)) == 128
    assert all(pace.allows(2, numbers.RATE, now=step / 500) for step in range(10_000))
    monkeypatch.setattr(rate, "MOST_COUNTED", 100)
    assert all(pace.allows(str(address), 1, now=30) for address in range(1000)) and len(pace._due) <= 100


@pytest.mark.parametrize(
    ("proxies", "forwarded", "peer", "address"),
    [
        (0, "203.0.113.9", "192.0.2.1", "192.0.2.1"),
        (1, "198.51.100.1, 203.0.113.9", "192.0.2.1", "203.0.113.9"),
        (2, "203.0.113.9", "192.0.2.1", "192.0.2.1"),
        (1, "nonsense", "192.0.2.1", "192.0.2.1"),
        (0, "", "2001:db8::5", "2001:db8::/64"),
        (0, "", "::ffff:192.0.2.1", "192.0.2.1"),
    ],
)
def test_only_the_operators_proxies_say_where_a_request_is_from(settings, proxies, forwarded, peer, address):
    settings.PROXIES = proxies
    assert callers.address_in(forwarded, peer) == address


def test_the_manual_gives_every_variable_with_its_default():
    defined = re.findall(r'_limit\("(\w+)", ([\d_]+)', Path(numbers.__file__).read_text())
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    stated = re.findall(r"`GREENROOM_MAX_(\w+)` \| ([\d,]+)", manual)
    assert defined and {(name, f"{int(value):,}") for name, value in defined} == set(stated)

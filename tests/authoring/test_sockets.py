"""Who may open a conversation's sockets."""

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.agents import PLAIN
from tests.support.browser import sign_up


@pytest.mark.parametrize("prefix", ["/api/v1", ""])
def test_who_may_open_a_socket(server, ada, prefix):
    person = server.person(f"socket{len(prefix)}")
    with httpx2.Client() as browser:
        sign_up(browser, person.link)
        cookie = {"Cookie": f"greenroom_session={browser.cookies['greenroom_session']}"}
    address = f"ws://127.0.0.1:{server.port}{prefix}/conversations/{person.talk_to(PLAIN).id}/socket"

    def opens(headers, origin):
        try:
            with connect(address, additional_headers=headers, origin=origin, proxy=None):
                return True
        except InvalidStatus:
            return False

    assert opens(cookie, server.url) and opens(person.headers, None)
    for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null", None):
        assert not opens(cookie, origin)
    assert not opens(person.headers, "http://elsewhere.example")
    assert not any(opens(headers, server.url) for headers in ({}, ada.headers, {"Authorization": "Bearer wrong"}))

    with connect(address, additional_headers=cookie, origin=server.url, proxy=None) as socket:
        server.query("delete from django_session where session_key = ?", cookie["Cookie"].partition("=")[2])
        socket.send('{"kind": "message", "text": "Still here?"}')
        with pytest.raises(ConnectionClosed):
            socket.recv(timeout=10)

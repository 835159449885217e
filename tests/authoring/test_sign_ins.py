"""Sign-ins to a remote MCP server, through a running app."""

import html
import re
import socket
import subprocess
import sys
import time

import httpx2
import pytest

from tests.support import oauth_worker
from tests.support.browser import sign_up, submit
from tests.support.mcp_agents import agent_with
from tests.support.oauth_mock import Shop
from tests.support.script import calls, says
from tests.support.server import Installation, of_kind

ASKED = "Sign in to shop, then try again."


@pytest.fixture(scope="module")
def running_shop():
    with Shop().running() as shop:
        yield shop


@pytest.fixture(scope="module")
def app(running_shop, model_server, tmp_path_factory):
    environment = model_server.environment() | {"GREENROOM_PRIVATE_HOSTS": ",".join(running_shop.hosts)}
    with Installation(tmp_path_factory.mktemp("sign-ins") / "home", environment) as app:
        yield app


@pytest.fixture
def shop(running_shop, app, model):
    running_shop.reset()
    yield running_shop
    assert app.errors.read_text() == ""


class User:
    def __init__(self, app, name, shop, model):
        self.app, self.name, self.shop, self.model, self.api = app, name, shop, model, app.person(name)
        self.web = httpx2.Client(base_url=app.url, follow_redirects=True, trust_env=False, timeout=30)
        sign_up(self.web, self.api.link)
        [(self.id,)] = app.query("select id from accounts_person where name = ?", name)

    def source(self, **keys):
        return agent_with(shop={"type": "mcp", "url": self.shop.url, **keys})

    def asked(self):
        talk = self.api.talk_to(self.source())
        assert talk.turn()[-1]["reason"] == ASKED
        return talk

    def signed_in(self):
        talk = self.asked()
        self.sign_in()
        return talk

    def post(self, action, **fields):
        sql = "select id from connections_connection where person_id = ? and url = ?"
        [(connection,)] = self.app.query(sql, self.id, self.shop.url)
        return submit(self.web, f"/connections/{connection}/{action}/", "/connections/", **fields)

    def allow(self, page, who=None):
        """The address to which the provider sends the browser back."""
        link = html.unescape(re.search(r'href="([^"]+)" rel="noreferrer"', page.text)[1])
        answer = self.web.post(link, data={"who": self.name if who is None else who}, follow_redirects=False)
        return answer.headers["Location"]

    def sign_in(self, **fields):
        return self.web.get(self.allow(self.post("sign-in", **fields)))

    def use(self, talk, tool="whoami"):
        self.model.will(calls(f"shop__{tool}"), says("Done."))
        return of_kind("tool_result", talk.turn())[0]["output"]

    def prompts(self, talk):
        return self.web.get(f"/conversations/{talk.id}/connections/").text.count("Sign in to shop")

    def records(self):
        sql = "select count(*) from connections_record join connections_connection c using (person_id, server)"
        return self.app.query(f"{sql} where person_id = ? and url = ?", self.id, self.shop.url)[0][0]


@pytest.fixture(scope="module")
def ann(app, running_shop, model_server):
    return User(app, "ann", running_shop, model_server)


@pytest.fixture(scope="module")
def bob(app, running_shop, model_server):
    return User(app, "bob", running_shop, model_server)


def test_the_conversation_asks_once_and_goes_on_after_the_sign_in(shop, ann, app):
    talk = ann.asked()
    assert talk.turn()[-1]["reason"] == ASKED
    assert ann.prompts(talk) == 1
    assert "You are signed in to shop." in ann.sign_in().text
    assert ann.prompts(talk) == 0
    assert ann.use(talk) == "ann"
    assert (f"connected to shop at {shop.hosts[0]}",) in app.query("select text from audit_entry")


def test_four_calls_from_two_processes_refresh_once(shop, ann, app):
    talk, shop.lifetime = ann.asked(), 5
    # Without -P, the modules beside the script would shadow others of their name.
    command = [sys.executable, "-P", oauth_worker.__file__, str(ann.id), talk.agent, ann.source()]
    options = {"env": app.environment, "cwd": app.home.parent, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **options) as one, subprocess.Popen(command, **options) as other:
        ann.sign_in()
        shop.lifetime, shop.refresh_delay = 3600, 0.5
        time.sleep(5)
        shop.access.clear()
        assert one.stdout.readline() == other.stdout.readline() == b"ready\n"
        one.stdin.close()
        other.stdin.close()
        assert (one.stdout.read() + other.stdout.read()).split() == [b"ann"] * 4
    assert shop.refreshes == 1
    assert ann.use(talk) == "ann"


def test_a_server_that_rejects_fresh_tokens_gets_one_prompt_and_no_loop(shop, ann):
    talk = ann.signed_in()
    assert ann.use(talk) == "ann"
    shop.rejects_all = True
    assert talk.turn()[-1]["reason"] == ASKED
    assert (shop.refreshes, ann.prompts(talk)) == (1, 1)
    shop.rejects_all = False
    ann.sign_in()
    assert ann.use(talk) == "ann"


def test_two_people_run_one_agent_each_with_their_own_token(shop, ann, bob):
    hers = ann.signed_in()
    assert ann.api.http.post(f"agents/{hers.agent}/publish", json={}).is_success
    assert ann.api.http.post(f"agents/{hers.agent}/shares", json={"user": "bob", "role": "run"}).is_success
    assert bob.api.http.post(f"agents/{hers.agent}/consent", json={"version": 1}).is_success
    his = bob.api.open(agent=hers.agent)
    assert his.turn()[-1]["reason"] == ASKED
    bob.sign_in()
    assert [ann.use(hers), bob.use(his), ann.use(hers)] == ["ann", "bob", "ann"]
    assert len(set(shop.calls)) == 2


def test_a_refused_refresh_asks_to_reconnect(shop, ann):
    talk = ann.signed_in()
    shop.access.clear()
    shop.refresh.clear()
    assert [talk.turn()[-1]["reason"] for _ in range(2)] == [ASKED, ASKED]
    assert shop.refreshes == 1
    assert "Sign in again" in ann.web.get("/connections/").text
    ann.sign_in()
    assert ann.use(talk) == "ann"


def test_an_outage_of_the_provider_keeps_the_tokens(shop, ann):
    talk = ann.signed_in()
    access, shop.access, shop.token_outage = shop.access, {}, True
    assert "cannot use your sign-in for now. The token request failed with HTTP 503." in talk.turn()[-1]["reason"]
    assert ann.prompts(talk) == 0
    shop.access = access
    assert ann.use(talk) == "ann"


@pytest.mark.parametrize("lists_openly", [False, True])
def test_disconnecting_deletes_the_tokens_and_holds_in_an_open_conversation(shop, ann, app, lists_openly):
    talk = ann.signed_in()
    assert ann.use(talk) == "ann" and ann.records()
    before, shop.lists_openly = app.query("select key from connections_record"), lists_openly
    assert shop.url not in ann.post("disconnect").text
    assert shop.revoked == shop.issued[1:]
    assert talk.turn()[-1]["reason"] == ASKED
    assert ann.records() == 0 and len(app.query("select key from connections_record")) < len(before)
    assert (f"disconnected from shop at {shop.hosts[0]}",) in app.query("select text from audit_entry")


def test_a_call_that_needs_a_sign_in_or_more_rights_fails_and_asks(shop, ann):
    shop.lists_openly, talk = True, ann.api.talk_to(ann.source())
    assert (ann.use(talk), ann.prompts(talk)) == (ASKED, 1)
    ann.sign_in()
    assert [ann.use(talk), ann.use(talk, "write")] == ["ann", ASKED]
    ann.sign_in()
    assert ann.use(talk, "write") == "ann"


def test_tokens_reach_no_model_event_or_file(shop, ann, app, model):
    talk = ann.signed_in()
    assert ann.use(talk, "leak") == '["[secret of your sign-in]", "[secret of your sign-in]"]'
    assert "bad [secret of your sign-in]" in ann.use(talk, "leak_in_error")
    stored = app.stored_bytes()
    assert not [token for token in shop.issued if token in model.sent() or token.encode() in stored]


def test_a_token_goes_only_to_its_own_address(shop, ann):
    talk = ann.signed_in()
    assert ann.api.talk_to(ann.source(url=f"{shop.url}x")).turn()[-1]["reason"] == ASKED
    own = ann.api.talk_to(ann.source(headers={"authorization": "none"}))
    assert 'HTTP 401. Check the secret in "headers".' in own.turn()[-1]["reason"]
    assert ann.use(talk) == "ann"
    shop.moves = True
    assert talk.turn()[-1]["status"] == "failed"
    assert shop.provider_saw == []


def test_a_callback_works_once_and_only_for_who_began_it(shop, ann, bob):
    talk, _ = ann.asked(), bob.asked()
    back = ann.allow(ann.post("sign-in"))
    assert "not started in this browser" in bob.web.get(back).text
    assert shop.issued == []
    assert "You are signed in" in ann.web.get(back).text
    assert "That sign-in is over" in ann.web.get(back).text
    assert ann.use(talk) == "ann"


def test_a_declined_late_or_misdirected_sign_in_says_why(shop, ann, app):
    ann.asked()
    assert "Access was declined." in ann.web.get(ann.allow(ann.post("sign-in"), who="")).text
    assert "did not finish" in ann.web.get(ann.allow(ann.post("sign-in")).replace("/callback/", "/callback/0")).text
    back = ann.allow(ann.post("sign-in"))
    app.query("update connections_record set expires = '2000-01-01' where expires is not null")
    assert "It took too long." in ann.web.get(back).text
    assert shop.issued == []


def test_the_way_back_stays_on_this_site(shop, ann):
    talk = ann.asked()
    for asked, reached in (
        (f"/conversations/{talk.id}/",) * 2,
        (shop.issuer, "/connections/"),
        ("httpx", "/connections/"),
    ):
        assert ann.sign_in(next=asked).url.path == reached


def test_a_provider_without_registration_takes_a_client_by_hand(shop, ann):
    shop.metadata, shop.clients = {"registration_endpoint": None}, {"mine": "quince-8812"}
    talk, own = ann.asked(), {"issuer": shop.issuer, "client_id": "mine"}
    assert "First, register Greenroom" in ann.post("sign-in").text
    assert "Enter a client ID" in ann.post("sign-in", client_id="").text
    assert "First, register" in ann.post("sign-in", **own | {"issuer": shop.origin}).text
    assert "invalid_client" in ann.sign_in(**own, client_secret="wrong").text
    assert "You are signed in" in ann.sign_in(**own, client_secret="quince-8812").text
    shop.access.clear()
    assert (ann.use(talk), shop.refreshes) == ("ann", 1)
    assert "quince" not in ann.post("sign-in").text


def test_addresses_from_the_provider_are_checked(shop, ann):
    ann.asked()
    shop.metadata = {"authorization_endpoint": "javascript:alert(1)"}
    assert "Expected an http or https URL" in ann.post("sign-in").text
    with socket.create_server(("127.0.0.1", 0)) as listener:
        unlisted = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        shop.metadata = {"registration_endpoint": unlisted}
        assert "private address, which an admin has not allowed" in ann.post("sign-in").text
        shop.metadata = {"token_endpoint": unlisted}
        assert "did not finish" in ann.sign_in().text
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

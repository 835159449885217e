"""On a real server, what a person loses they lose at once."""

import contextlib

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.agents import PLAIN, WORKER
from tests.support.browser import PASSWORD, sign_up, submit
from tests.support.inside import run_in
from tests.support.script import says, shell
from tests.support.server import ended, receive_until, until


@pytest.fixture(scope="module")
def boss(shared_server):
    return shared_server.person("boss", "--admin")


def closes(socket):
    with contextlib.suppress(ConnectionClosed):
        while socket.recv(timeout=10):
            pass
    return True


def test_removal_in_the_middle_of_a_turn(server, model, boss):
    leaver = server.person("leaver", "--team", "Night shift")
    (team,) = (each for each in leaver.http.get("teams").json() if each["name"] == "Night shift")
    conversation = leaver.talk_to(WORKER)
    model.will(shell("touch first; until [ -e go ]; do sleep 0.02; done"), shell("touch second"), says("Done."))
    with conversation.socket() as socket:
        conversation.send()
        until((conversation.workspace / "first").exists)
        assert boss.http.post("people/leaver/remove", json={"heir": "boss"}).json() == {"agents": 1}
        (conversation.workspace / "go").touch()
        assert closes(socket)
    assert leaver.http.get("me").status_code == 401
    assert boss.http.get(f"teams/{team['id']}").json()["members"] == []
    assert boss.http.get(f"agents/{conversation.agent}").status_code == 200
    for action in ("token", "link", "add"):
        refused = server.command("user", action, "leaver")
        assert (refused.returncode, refused.stdout) == (2, "") and "has been removed" in refused.stderr
    assert len(model.requests) == 1 and not (conversation.workspace / "second").exists()


def test_sockets_end_with_their_session_or_token(server, model):
    person = server.person("mover")
    conversation = person.talk_to(PLAIN)

    def socket_of(browser):
        cookie = {"Cookie": f"greenroom_session={browser.cookies['greenroom_session']}"}
        return conversation.socket(additional_headers=cookie, origin=server.url)

    with contextlib.ExitStack() as stack:
        first, second, third = (stack.enter_context(httpx2.Client(base_url=server.url)) for _ in range(3))
        sign_up(first, person.link)
        for browser in (second, third):
            submit(browser, "/sign-in/", username="mover", password=PASSWORD)
        signs_out, stays, by_token = map(
            stack.enter_context, (socket_of(second), socket_of(third), conversation.socket())
        )

        submit(second, "/sign-out/", "/account/")
        assert closes(signs_out)
        model.will(says("Still here."))
        conversation.send()
        assert receive_until(stays, ended)

        submit(first, "/account/", current_password=PASSWORD, new_password="another-horse-42")
        assert closes(stays) and receive_until(by_token, ended)

        ((token,),) = server.query("select max(id) from accounts_apitoken")
        submit(first, f"/tokens/{token}/revoke/", "/tokens/")
        assert closes(by_token)
    assert server.query("select 1 from audit_entry where text = 'signed in with a password from 127.0.0.1'")


def test_deleting_a_team_stops_the_turn_that_holds_its_secret(server, model, boss):
    member = server.person("holder", "--team", "Key holders")
    conversation = member.talk_to(WORKER + "    env_passthrough: [SHARED]\n")
    granting = f"""
from authoring.agents.models import Agent
from authoring.secrets import grants, store
boss, team = Person.objects.named("boss"), Team.objects.get(name="Key holders")
agent = Agent.objects.visible_to(Person.objects.named("holder")).get(id="{conversation.agent}")
grants.grant(boss, store.store(boss.id, "SHARED", "made-up-4471", team), agent, "1")
print(team.id)
"""
    team_id = run_in(server, granting)
    model.will(shell("touch begun; sleep 300"))
    conversation.send()
    until((conversation.workspace / "begun").exists)
    assert boss.http.delete(f"teams/{team_id}").status_code == 204
    assert "SHARED of the team Key holders was taken back" in conversation.finish()[-1]["reason"]

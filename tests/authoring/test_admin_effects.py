"""What an admin sets takes hold in a running server."""

import html
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.browser import sign_up, submit
from tests.support.script import calls, says, shell
from tests.support.scripted_model import KEY
from tests.support.server import Installation, of_kind, reply, until
from tests.support.stand_in_service import script, serving, text

STAND_IN_ACP = Path(__file__).parents[1] / "support/stand_in_acp.py"


class Admin:
    def __init__(self, installation):
        self.installation, self.http = installation, httpx2.Client(base_url=installation.url, timeout=30)
        sign_up(self.http, installation.first_link(), "grace")

    def does(self, address, /, **fields):
        page = submit(self.http, f"/{address}/", "/healthz", **fields).headers["Location"]
        text = self.sees(page)
        assert "note success" in text, text
        return text

    def sees(self, address):
        return html.unescape(self.http.get(address).text)

    def take_back_a_folder(self):
        ((stored,),) = self.installation.query("select cast(data as text) from installation_storedsettings")
        (id,) = json.loads(stored)["folders"]
        self.does("access/folders/remove", id=id)


@pytest.fixture(scope="module")
def office(model_server, tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("office") / "home", model_server.environment()) as installation:
        yield Admin(installation), installation.person("bea")


@pytest.fixture
def admin(office, model):
    yield office[0]
    assert office[0].installation.errors.read_text() == ""


@pytest.fixture
def bea(office):
    return office[1]


@pytest.fixture
def reports(tmp_path):
    for name in ("reports", "reports-private"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(f"inside {name}.")
    return tmp_path / "reports"


def wanting(key, path):
    return f"{PLAIN}os_env:\n  sandbox:\n    {key}: ['{path}']\n"


def result_of(conversation, model, command):
    model.will(shell(command))
    return of_kind("tool_result", conversation.turn())[0]["output"]


def test_a_granted_folder_is_readable_by_its_agent_and_nothing_beside_it_is(admin, bea, model, reports):
    private = reports.with_name("reports-private")
    (reports / "link").symlink_to(private)
    reader = bea.talk_to(wanting("read_paths", reports))
    assert "ask an admin" in reader.turn()[-1]["reason"] and not model.requests
    admin.does("access/folders", path=reports, scope="named", agents=reader.agent)
    seen = result_of(reader, model, f"cd {reports}; cat file link/file ../reports-private/file; touch new")
    assert "inside reports." in seen and "inside reports-private" not in seen and not (reports / "new").exists()
    assert "ask an admin" in bea.talk_to(wanting("read_paths", reports)).turn()[-1]["reason"]
    admin.take_back_a_folder()

    admin.does("access/folders", path=reports, scope="all")
    for key, path in (
        ("read_paths", private),
        ("read_paths", f"{reports}/../reports-private"),
        ("write_paths", reports),
    ):
        assert "ask an admin" in bea.talk_to(wanting(key, path)).turn()[-1]["reason"]
    assert "Nothing ran" in result_of(bea.talk_to(wanting("read_paths", reports / "link")), model, "true")
    admin.take_back_a_folder()


def test_taking_a_folder_back_stops_the_turns_that_hold_it_and_no_other(admin, bea, model, reports):
    admin.does("access/folders", path=reports, scope="all", writable="on")
    holder, other = bea.talk_to(wanting("write_paths", reports)), bea.talk_to(ASKING)
    model.will(shell("touch x"), shell(f"touch {reports}/begun; sleep 300"))
    other.send()
    (approval,) = other.wait_for("approval_requested")
    holder.send()
    until((reports / "begun").exists)
    admin.take_back_a_folder()
    assert "took back a folder" in holder.events()[-1]["reason"]
    other.post(f"approvals/{approval['id']}", allow=True)
    assert other.finish()[-1]["status"] == "done"


def test_taking_a_host_back_stops_a_turn_that_could_contact_it(admin, bea, model):
    admin.does("access/hosts", host="Wiki.Internal:8443")
    holder = bea.talk_to(WORKER + "    allow_network: true\n")
    model.will(shell("touch begun; sleep 300"))
    holder.send()
    until((holder.workspace / "begun").exists)
    admin.does("access/hosts/remove", host="wiki.internal:8443")
    assert "took back a private host" in holder.events()[-1]["reason"]


def test_an_own_address_needs_its_host_and_its_own_line_among_the_allowed_models(admin, bea, model):
    bea.http.put("secrets/OWN", json={"value": KEY})
    auth = f"{{type: api_key, api_key: '${{OWN}}', base_url: '{model.url}/v1'}}"
    own, host = (
        bea.talk_to(f"{PLAIN}executor: {{model: gpt-4o, auth: {auth}, retry_on_error: false}}\n"),
        model.url.removeprefix("http://"),
    )
    assert own.turn()[-1]["status"] == "failed"
    admin.does("access/hosts", host=host)
    admin.does("model/allowed", models="gpt-4o\n*")
    assert "not allowed" in own.turn()[-1]["reason"] and not model.requests
    admin.does("model/allowed", models=f"gpt-* at {model.url}/v1/")
    assert reply(own.turn()) == "Hello there."
    admin.does("model/allowed", models="")
    admin.does("access/hosts/remove", host=host)
    assert own.turn()[-1]["status"] == "failed" and len(model.requests) == 1


def test_a_model_outside_the_list_gets_no_request_whoever_asks(admin, bea, model):
    haiku = "executor: {model: claude-haiku-4-5}\n"
    helper = "tools: {helper: {type: agent, description: Helps., executor: {model: claude-opus-4-5}}}\n"
    waiting = bea.talk_to(ASKING)
    model.will(shell("true"))
    waiting.send()
    (approval,) = waiting.wait_for("approval_requested")
    admin.does("model/allowed", models="anthropic/claude-haiku-*")
    waiting.post(f"approvals/{approval['id']}", allow=True)
    assert "not allowed" in waiting.finish()[-1]["reason"]
    for conversation in (bea.talk_to(PLAIN), bea.talk_to(PLAIN + haiku + helper), bea.open(build=waiting.agent)):
        assert "not allowed" in conversation.turn()[-1]["reason"]
    admin.does("policies/save/prompt_policy", name="judge", prompt="Be kind.")
    assert "not allowed" in bea.talk_to(PLAIN + haiku).turn()[-1]["reason"] and len(model.requests) == 1
    admin.does("policies/remove", name="judge")
    assert reply(bea.talk_to(PLAIN + haiku).turn()) == "Hello there."
    admin.does("model/allowed", models="")


def test_providers_tiers_and_prices_decide_what_is_called(admin, bea, model):
    admin.does("model/providers", kind="openai", address=f"{model.url}/v1", key=KEY)
    admin.does("model/prices", model="house-9", input_usd=1, output_usd=2)
    admin.does("model/tiers", fast="openai/house-9")
    fast = bea.talk_to(PLAIN + "executor: {model_tier: fast}\n")
    assert reply(fast.turn()) == "Hello there." and model.requests[0]["model"] == "house-9"
    admin.does("model/prices/remove", model="house-9")
    assert "no known price" in fast.turn()[-1]["reason"]

    admin.does("model/providers", kind="openai", name="gateway", address=f"{model.url}/v1", key="stale-key-1")
    named = bea.talk_to(PLAIN + "executor: {model: gpt-4o, auth: {type: provider, name: gateway}}\n")
    assert "rejected the API key" in named.turn()[-1]["reason"]
    assert KEY not in admin.does("model/providers/key", name="gateway", key=KEY) + admin.sees("/audit/")
    assert reply(named.turn()) == "Hello there."
    assert KEY.encode() not in admin.installation.stored_bytes()
    admin.does("model/providers/remove", name="gateway")
    assert "not set up" in named.turn()[-1]["reason"]


def test_verdicts_are_recorded_by_name_and_never_by_text(admin, bea, model):
    def recorded(conversation):
        sql = "select text from audit_entry where kind = 'policy' and agent_id = ? order by id"
        return [text for (text,) in admin.installation.query(sql, conversation.agent.replace("-", ""))]

    admin.does("policies/save/make_fixed_action_callable", name="no-grep", action="deny", on_tools="sys_os_grep")
    asked, plain = bea.talk_to(ASKING), bea.talk_to(WORKER)
    model.will(calls("sys_os_grep", pattern="quince"), shell("echo quince"), says("Done."), shell("true"))
    asked.send("quince")
    (approval,) = asked.wait_for("approval_requested")
    asked.post(f"approvals/{approval['id']}", allow=False)
    asked.finish()
    plain.turn()
    question = f'a call of sys_os_shell (policy "ask", question {approval["id"][:8]})'
    denial = 'was denied a call of sys_os_grep (policy "no-grep")'
    assert recorded(asked) == [denial, f"was asked about {question}", f"declined {question}"] and not recorded(plain)
    assert denial in (page := admin.sees("/audit/?kind=policy&person=bea")) and "quince" not in page
    admin.does("policies/remove", name="no-grep")


def test_activity_shows_no_text_and_stops_one_conversation(admin, bea, model):
    working, timed = bea.talk_to(WORKER), bea.talk_to(PLAIN + "timers: true\n")
    model.will(calls("sys_timer_set", seconds=900, note="quince"), says("Set."), shell("touch begun; sleep 300"))
    timed.turn("quince")
    working.send("quince")
    until((working.workspace / "begun").exists)
    page = admin.sees("/activity/")
    assert all(word in page for word in ("bea", "Working", "Has a timer")) and "quince" not in page
    page = admin.does("activity/conversation/stop", conversation=working.id)
    assert working.events()[-1]["status"] == "cancelled" and "Working" not in page and "Has a timer" in page
    assert working.turn()[-1]["status"] == "done"


def test_a_halted_agents_call_never_runs_and_a_halt_outlives_a_restart(admin, bea, model):
    halted, other = bea.talk_to(ASKING), bea.talk_to(PLAIN)
    model.will(shell("touch x"))
    halted.send()
    (approval,) = halted.wait_for("approval_requested")
    assert re.search(r"<b>\w+ \(bea\)</b>", admin.does("activity/agent/stop", agent=halted.agent))
    assert halted.post(f"approvals/{approval['id']}", allow=True).status_code in (404, 409)
    assert "stopped this agent" in halted.turn()[-1]["reason"] and reply(other.turn()) == "Hello there."
    admin.does("activity/everything/stop")
    admin.installation.restart()
    for conversation in (other, bea.open(build=other.agent)):
        assert "stopped all agents" in conversation.turn()[-1]["reason"]
    admin.does("activity/everything/lift")
    assert "stopped this agent" in halted.turn()[-1]["reason"]
    assert len(model.requests) == 2 and not (halted.workspace / "x").exists()
    admin.does("activity/agent/lift", agent=halted.agent)
    assert reply(halted.turn()) == "Hello there."


def test_a_remote_harness_runs_only_while_it_is_allowed(admin, bea):
    with serving() as service:
        admin.does("harnesses/allow", kind="remote")
        admin.does("access/hosts", host=(host := f"127.0.0.1:{service.server_port}"))
        chat = bea.talk_to(f"{PLAIN}executor: {service.executor}\n")
        with chat.socket() as socket:
            assert [reply(chat.turn(word)) for word in ("one", "two")] == ["Heard: one", "Heard: two"]
            while "Heard: two" not in socket.recv(timeout=20):
                pass
        chat.send(script(text("Hm"), {"wait": True}))
        until(lambda: len(service.sent()) == 3)
        admin.does("harnesses/forbid", kind="remote")
        assert "took back a harness" in chat.finish()[-1]["reason"] and service.sent("/cancel")
        assert "so it is off" in chat.turn()[-1]["reason"]
        admin.does("access/hosts/remove", host=host)
    assert [body.get("sessionId") for body in service.sent()] == [None, "s-1", "s-1"]


@pytest.mark.parametrize(
    ("address", "fields", "then"),
    [("commands/remove", {"name": "mine"}, "No command is registered"), ("forbid", {"kind": "acp"}, "so it is off")],
)
def test_taking_back_a_command_ends_the_sub_agent_that_runs_it(admin, bea, model, tmp_path, address, fields, then):
    command = f"{Path(sys.executable).resolve()} {shutil.copy(STAND_IN_ACP, tmp_path)}"
    admin.does("harnesses/allow", kind="acp")
    admin.does("harnesses/commands", name="mine", command=command, folders=tmp_path)
    helper = "type: agent, description: Helps., executor: {harness: 'acp:mine'}, os_env: {sandbox: {write_paths: [.]}}"
    chat = bea.talk_to(f"{PLAIN}tools: {{helper: {{{helper}}}}}\n")
    model.will(calls("sys_session_send", agent="helper", args="flock lock sh -c 'touch begun; sleep 300'"))
    chat.send()
    until((chat.workspace / "begun").exists)
    admin.does(f"harnesses/{address}", **fields)
    assert "took back a harness" in chat.finish()[-1]["reason"]
    until(lambda: subprocess.run(["flock", "--nonblock", chat.workspace / "lock", "true"]).returncode == 0)
    assert then in chat.turn()[-1]["reason"]


def test_an_agent_leaves_its_sandbox_only_while_an_admin_allows_it_and_its_card_says_so(admin, bea, model, reports):
    source, look = f"{PLAIN}os_env:\n  sandbox:\n    type: none\n", f"cat {reports}/file"
    free, confined = bea.talk_to(source), bea.talk_to(WORKER)

    def card():
        return str(bea.http.get(f"agents/{free.agent}").json()["permissions"])

    assert "No such file" in result_of(free, model, look) and "no sandbox" not in card()
    admin.does("access/sandbox", allowed="yes")
    assert "Shell commands, with no sandbox" in card() and "inside a sandbox" not in card()
    assert "No such file" in result_of(free, model, look)
    refused = bea.http.post("conversations", json={"agent": free.agent})
    assert refused.status_code == 409 and "with no sandbox" in refused.text
    assert bea.http.post(f"agents/{free.agent}/consent", json={"version": 1}).is_success
    assert result_of(free, model, look) == "inside reports."
    assert "No such file" in result_of(confined, model, look)
    model.will(shell("touch begun; sleep 60"))
    free.send()
    until((free.workspace / "begun").exists)
    admin.does("access/sandbox", allowed="no")
    assert "without a sandbox" in free.finish()[-1]["reason"]
    assert "No such file" in result_of(free, model, look)

"""Params, timers, secrets, flags and the three levels of policy, on a running server and from the command line."""

import httpx2
import pytest

from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.browser import sign_up, submit
from tests.support.script import calls, says, shell
from tests.support.scripted_model import KEY
from tests.support.server import of_kind, reply, until

PARAMS = PLAIN + "params:\n  city: {description: Where}\n  days: 3\n"
SECRET = WORKER + "    env_passthrough: [DEMO_CANARY]\n"


def test_params_are_typed_asked_for_and_given_to_the_agent(ada, model):
    agent = ada.agent(PARAMS)
    for params, cause in (
        ({}, '"city"'),
        ({"city": "Oslo", "days": "x"}, "whole number"),
        ({"cty": ""}, "Did you mean"),
    ):
        refused = ada.http.post("conversations", json={"agent": agent, "params": params})
        assert refused.status_code == 422 and cause in refused.json()["detail"]
    ada.open(agent=agent, params={"city": "Oslo"}).turn()
    assert '{"city": "Oslo", "days": 3}' in model.requests[0]["system"][-1]["text"]


def test_a_timer_and_an_expiry_outlive_a_restart(fresh, model):
    person = fresh.start().person("ada")
    timed, asked = person.talk_to(PLAIN + "timers: true\n"), person.talk_to(ASKING + "ask_timeout: 900\n")
    model.will(calls("sys_timer_set", seconds=900, note="Check the oven"), says("Set."), shell("touch x"))
    (timer,) = of_kind("timer_set", timed.turn())
    asked.send()
    (approval,) = asked.wait_for("approval_requested")
    fresh.kill()
    for due in (timer["due_at"], approval["expires_at"]):
        fresh.query("update conversations_storedevent set json = replace(json, ?, '1.0')", str(due))
    fresh.start()
    assert len(timed.wait_for("turn_ended", 2)) == 2
    assert ["Check the oven" in message["text"] for message in of_kind("message", timed.events())] == [False, True]
    assert of_kind("approval_answered", asked.finish())[0]["expired"] and not (asked.workspace / "x").exists()
    assert asked.post(f"approvals/{approval['id']}", allow=True).status_code == 409
    assert fresh.query("select count(*) from conversations_conversation where awake") == [(0,)]
    assert fresh.errors.read_text() == ""


def test_stop_ends_a_repeating_timer(ada, model):
    model.will(calls("sys_timer_set", seconds=1, repeat=True))
    conversation = ada.talk_to(PLAIN + "timers: true\n")
    conversation.send()
    conversation.wait_for("turn_ended", 3)
    conversation.post("cancel")
    assert conversation.wait_for("timer_ended")


def test_only_an_admin_stops_an_agent_that_is_not_cancellable(ada, server, model):
    model.will(shell("touch begun; sleep 300"))
    conversation, admin = ada.talk_to(WORKER + "cancellable: false\n"), server.person("stopper", "--admin")
    conversation.send()
    until((conversation.workspace / "begun").exists)
    assert conversation.post("cancel").status_code == 403
    assert admin.http.post(f"conversations/{conversation.id}/cancel").status_code == 202
    assert conversation.finish()[-1]["status"] == "cancelled"


def test_a_secret_is_the_persons_own_and_never_the_servers(fresh, model):
    fresh.environment["DEMO_CANARY"] = "plum-4471"
    person, other = fresh.start().person("ada"), fresh.person("bob")
    other.http.put("secrets/DEMO_CANARY", json={"value": "bobs-value"})
    conversation = person.talk_to(SECRET)
    assert "needs your secret DEMO_CANARY" in conversation.turn()[-1]["reason"]
    for value in ("pear-9902", "fig-31337"):
        assert person.http.put("secrets/DEMO_CANARY", json={"value": value}).status_code == 204
        model.will(shell("echo $DEMO_CANARY | tee seen"))
        assert of_kind("tool_result", conversation.turn())[0]["output"] == "[secret DEMO_CANARY]\n"
        assert (conversation.workspace / "seen").read_text() == f"{value}\n"
    stored = fresh.stored_bytes()
    assert not any(value in model.sent() or value.encode() in stored for value in ("plum-", "pear-", "fig-3", "bobs-"))


def test_a_person_adds_a_policy_to_one_conversation(ada, model):
    conversation = ada.talk_to(WORKER)
    assert conversation.post("policies", handler="acme.own_code").status_code == 422
    assert conversation.post("policies", handler="ask_on_os_tools", on=["tool_call:shel"]).status_code == 422
    assert conversation.post("policies", handler="ask_on_os_tools").status_code == 201
    model.will(shell("touch a"), shell("touch b"))
    conversation.send()
    (approval,) = conversation.wait_for("approval_requested")
    conversation.post(f"approvals/{approval['id']}", allow=True, for_conversation=True)
    assert len(of_kind("approval_requested", conversation.finish())) == 1 and (conversation.workspace / "b").exists()


def test_an_admin_switches_flags_and_adds_policies_that_reach_a_waiting_turn(fresh, model):
    person = fresh.start().person("grace", "--admin")
    with httpx2.Client(base_url=fresh.url) as admin:
        sign_up(admin, person.link)
        conversation = person.talk_to(ASKING + "feature_flags: [beta]\n")
        assert 'flag "beta" is off' in conversation.turn()[-1]["reason"]
        submit(admin, "/policies/flags/", "/policies/", name="beta", state="on")
        model.will(shell("touch x"))
        conversation.send()
        (approval,) = conversation.wait_for("approval_requested")
        submit(admin, "/policies/save/max_tool_calls_per_session/", "/policies/", name="none", limit=0)
    conversation.post(f"approvals/{approval['id']}", allow=True)
    conversation.finish()
    assert not (conversation.workspace / "x").exists()
    (fresh.home.parent / "a.yaml").write_text(WORKER)
    model.will(shell("touch x"))
    assert 'policy "none"' in fresh.command("run", "a.yaml", "-p", "Go").stderr


@pytest.fixture
def run(fresh, tmp_path):
    def run(source, *options):
        (tmp_path / "a.yaml").write_text(source)
        return fresh.command("run", "a.yaml", "-p", "Go", *options)

    return run


def test_the_command_takes_params_and_shares_a_variable_only_once_trusted(run, fresh, model, tmp_path):
    assert run(PARAMS).returncode == 2 and run(PARAMS, "--param", "city=Oslo").returncode == 0
    assert "not set: DEMO_CANARY" in run(SECRET, "--trust").stderr
    fresh.environment["DEMO_CANARY"] = "plum-4471"
    assert "Gives your DEMO_CANARY to its commands" in run(SECRET).stderr and len(model.requests) == 1
    model.will(shell("echo $DEMO_CANARY | tee seen"))
    assert run(SECRET, "--trust").returncode == 0
    assert (tmp_path / "seen").read_text() == "plum-4471\n" and "plum-4471" not in model.sent()


def test_the_command_reads_a_databricks_profile_and_keeps_sub_agents_off_its_output(run, fresh, model, tmp_path):
    (tmp_path / "profiles").write_text(f"[work]\nhost = {model.url}/\ntoken = {KEY}\n")
    fresh.environment["DATABRICKS_CONFIG_FILE"] = str(tmp_path / "profiles")
    executor = "executor: {model: databricks-claude-sonnet-4-6, auth: {type: databricks, profile: work}}\n"
    model.will(calls("sys_session_send", agent="helper", args="Look"), says("Inner."), says("Outer."))
    done = run(PLAIN + executor + "tools: {helper: {type: agent, description: Helps.}}\n", "--trust")
    assert (done.returncode, done.stdout) == (0, "Outer.\n")
    assert [request["model"] for request in model.requests] == ["databricks-claude-sonnet-4-6"] * 3


def test_a_sub_agents_words_stay_out_of_the_reply(ada, model):
    model.will(calls("sys_session_send", agent="helper", args="Look"), says("Inner."), says("Outer."))
    assert reply(ada.talk_to(PLAIN + "tools: {helper: {type: agent, description: Helps.}}\n").turn()) == "Outer."

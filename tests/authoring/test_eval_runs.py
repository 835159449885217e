"""Evals on a real server."""

import json
import threading

import httpx2
import pytest
from django.urls import reverse

from runtime.money import from_usd
from tests.support.agents import PLAIN
from tests.support.browser import submit
from tests.support.cast import cast_of
from tests.support.script import calls, fails, says
from tests.support.server import until

CASE = "evals:\n  - name: greets\n    input: Hi\n    expect: {type: contains, value: hello}\n"
SUITE = PLAIN + CASE
KEYED = PLAIN + "os_env: {sandbox: {env_passthrough: [EVAL_TOKEN]}}\n" + CASE


def holds_on(server, agent):
    return server.query("SELECT id FROM budgets_charge WHERE cost IS NULL AND agent_id = ?", agent.replace("-", ""))


@pytest.fixture
def cast(server):
    return cast_of(server)


@pytest.fixture
def held(model):
    """The next reply does not end."""
    model.will(says("Hello", go_on := threading.Event()))
    yield go_on
    go_on.set()


def ask(person, agent, **body):
    return person.http.post(f"agents/{agent}/evals/runs", json=body)


def start(person, agent, **body):
    response = ask(person, agent, **body)
    assert response.status_code == 202, response.text
    return f"agents/{agent}/evals/runs/{response.json()['id']}"


def finish(person, run):
    return until(lambda: (read := person.http.get(run).json())["status"] != "running" and read)


def is_tested(person, agent):
    return person.http.get(f"agents/{agent}").json()["evals"]["tested"]


def shared(cast, source=SUITE):
    agent = cast.owner.agent(source)
    share = cast.owner.http.post(f"agents/{agent}/shares", json={"user": cast.editor.name, "role": "edit"}).json()
    cast.editor.http.post(f"agents/{agent}/consent", json={"version": 1})
    return agent, f"agents/{agent}/shares/{share['id']}"


def pages_of(person):
    return httpx2.Client(base_url=person.installation.url, cookies={"greenroom_session": person.session})


def test_pass_edit_the_prompt_then_publish(cast):
    owner, agent = cast.owner, cast.owner.agent(SUITE)
    team = cast.admin.http.post("teams", json={"name": "Careful"}).json()
    cast.admin.http.put(f"teams/{team['id']}/evals", json={"requires_pass": True})
    owner.http.post(f"agents/{agent}/shares", json={"team": "Careful", "role": "run"})
    assert finish(owner, start(owner, agent))["evals"]["tested"]
    owner.http.put(f"agents/{agent}", json={"source": SUITE.replace("brief", "kind"), "version": 1})
    refused = owner.http.post(f"agents/{agent}/publish", json={})
    assert refused.status_code == 409 and "stale" in refused.json()["detail"] and not is_tested(owner, agent)
    finish(owner, start(owner, agent))
    assert owner.http.post(f"agents/{agent}/publish", json={}).json()["evals"]["tested"]
    cast.admin.http.delete(f"teams/{team['id']}")


def test_the_ledger_equals_the_bill_and_whoever_runs_it_pays(server, model, cast):
    judged = CASE.replace("type: contains, value: hello", "type: llm, criteria: It greets")
    agent, _ = shared(cast, PLAIN + "tools: {helper: {type: agent, description: Helps.}}\n" + judged)
    model.will(calls("sys_session_send", agent="helper", args="Look"), says("Inner."), says("Hello."), says("YES"))
    run = finish(cast.editor, start(cast.editor, agent))
    charged = "SELECT payer_id, SUM(cost), COUNT(*) FROM budgets_charge WHERE agent_id = ? GROUP BY payer_id"
    assert server.query(charged, agent.replace("-", "")) == [(cast.editor.id, model.bill, 4)]
    assert from_usd(run["cost_usd"]) == from_usd(run["cases"][0]["cost_usd"]) == model.bill and run["evals"]["tested"]


def test_a_provider_that_fails_is_an_error(model, cast):
    agent = cast.owner.agent(SUITE.replace("contains", "not_contains"))
    model.will(fails(401))
    assert finish(cast.owner, start(cast.owner, agent))["cases"][0]["status"] == "error"


def test_a_run_on_another_model_gives_no_badge(model, cast):
    agent = cast.owner.agent(SUITE)
    run = finish(cast.owner, start(cast.owner, agent, model="claude-haiku-4-5"))
    assert (run["cases"][0]["status"], run["evals"]["tested"]) == ("pass", False)
    assert [request["model"] for request in model.requests] == ["claude-haiku-4-5"]


def test_consent_secrets_and_live_tools_come_first(model, cast):
    editor, agent = cast.editor, cast.owner.agent(KEYED + "    live_tools: [sys_os_shell]\n")
    cast.owner.http.post(f"agents/{agent}/shares", json={"user": editor.name, "role": "edit"})
    assert "Accept its permissions" in ask(editor, agent).json()["detail"]
    editor.http.post(f"agents/{agent}/consent", json={"version": 1})
    for confirmed in ([], ["*"], ["sys_os_shell", "sys_os_read"]):
        refused = ask(editor, agent, live_tools=confirmed)
        assert (refused.status_code, refused.json()["live_tools"]) == (409, ["sys_os_shell"])
    assert "EVAL_TOKEN" in ask(editor, agent, live_tools=["sys_os_shell"]).json()["detail"] and not model.requests
    editor.http.put("secrets/EVAL_TOKEN", json={"value": "plum-7"})
    assert finish(editor, start(editor, agent, live_tools=["sys_os_shell"]))["evals"]["tested"]
    editor.http.delete("secrets/EVAL_TOKEN")


def test_what_a_command_made_of_a_secret_is_for_whoever_ran_it(model, cast):
    editor, (agent, _) = cast.editor, shared(cast, KEYED)
    editor.http.put("secrets/EVAL_TOKEN", json={"value": "plum-7"})
    model.will(calls("sys_os_shell", command="echo $EVAL_TOKEN | tr a-z A-Z"), says("It is PLUM-7"))
    run = start(editor, agent)
    assert "PLUM-7" in finish(editor, run)["cases"][0]["reason"]
    editor.http.delete("secrets/EVAL_TOKEN")
    assert cast.owner.http.get(run).json()["cases"][0]["reason"] is None


@pytest.mark.parametrize("how", ["cancel", "unshare", "demote", "secret", "activity", "halt", "everything"])
def test_a_stopped_run_ends_in_errors_and_is_paid_for(how, server, model, cast, held):
    editor, (agent, share) = cast.editor, shared(cast, KEYED if how == "secret" else SUITE)
    editor.http.put("secrets/EVAL_TOKEN", json={"value": "plum-7"})
    run = start(editor, agent)
    until(lambda: model.requests)
    with pages_of(cast.admin) as admin:
        assert "Runs evals" in admin.get("/activity/").text
        match how:
            case "cancel":
                editor.http.post(f"{run}/cancel")
            case "unshare":
                cast.owner.http.delete(share)
            case "demote":
                cast.owner.http.post(f"agents/{agent}/shares", json={"user": editor.name, "role": "view"})
            case "secret":
                editor.http.delete("secrets/EVAL_TOKEN")
            case "activity":
                submit(admin, reverse("admin_stop"), "/activity/", conversation=run.rpartition("/")[2])
            case "halt":
                submit(admin, reverse("halt_agent"), "/activity/", agent=agent)
                assert "An admin has stopped" in ask(editor, agent).json()["detail"]
                submit(admin, reverse("lift_agent"), "/activity/", agent=agent)
            case "everything":
                submit(admin, reverse("halt_everything"), "/activity/")
                refused = ask(editor, agent)
                submit(admin, reverse("lift_everything"), "/activity/")
                assert "An admin has stopped" in refused.json()["detail"]
    editor.http.delete("secrets/EVAL_TOKEN")
    read = cast.owner.http.get(run).json()
    assert (read["status"], read["cases"][0]["status"]) == ("stopped", "error")
    assert until(lambda: cast.owner.http.get(run).json()["cost_usd"] > 0)
    assert until(lambda: not holds_on(server, agent))


def test_removing_a_person_ends_their_run(server, model, cast, held):
    leaver = server.person("eval-leaver")
    run = start(leaver, leaver.agent(SUITE))
    until(lambda: model.requests)
    cast.admin.http.post("people/eval-leaver/remove", json={"heir": cast.owner.name})
    assert "your access" in cast.owner.http.get(run).json()["reason"]


def test_taking_back_a_folder_ends_a_run_that_has_it(model, cast, held, tmp_path):
    with pages_of(cast.admin) as admin:
        submit(admin, reverse("grant_folder"), reverse("access"), path=str(tmp_path), scope="all")
        agent = cast.owner.agent(f"{PLAIN}os_env: {{sandbox: {{read_paths: [{tmp_path}]}}}}\n{CASE}")
        run = start(cast.owner, agent)
        until(lambda: model.requests)
        ((stored,),) = cast.owner.installation.query("SELECT CAST(data AS text) FROM installation_storedsettings")
        (id,) = (id for id, grant in json.loads(stored)["folders"].items() if grant["path"] == str(tmp_path))
        submit(admin, reverse("take_back_folder"), reverse("access"), id=id)
    assert "took back a folder" in cast.owner.http.get(run).json()["reason"]


def test_deleting_the_agent_ends_its_run(server, model, cast, held):
    agent = cast.owner.agent(SUITE)
    start(cast.owner, agent)
    until(lambda: model.requests)
    with pages_of(cast.owner) as owner:
        assert submit(owner, f"/agents/{agent}/delete/", "/").status_code == 302
    assert until(lambda: not holds_on(server, agent))


def test_stopping_the_builder_stops_its_run(server, model, cast):
    agent, go_on = cast.owner.agent(SUITE), threading.Event()
    model.will(calls("run_evals"), says("Hello", go_on))
    builder = cast.owner.open(build=agent)
    builder.send()
    until(lambda: len(model.requests) == 2)
    builder.post("cancel")
    builder.finish()
    go_on.set()
    assert cast.owner.http.get(f"agents/{agent}").json()["evals"]["counts"]["error"] == 1


def test_a_crash_leaves_errors_and_no_earlier_pass(fresh, model):
    person = fresh.start().person("ada")
    agent, go_on = person.agent(SUITE), threading.Event()
    assert finish(person, start(person, agent))["evals"]["tested"]
    model.will(says("Hello", go_on))
    run = start(person, agent)
    until(lambda: len(model.requests) == 2)
    fresh.restart()
    go_on.set()
    # A dead worker is noticed only after its timeout.
    assert finish(person, run)["cases"][0]["status"] == "error" and not is_tested(person, agent)

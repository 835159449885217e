"""The builder proves its work, and cannot make the proof easier by itself."""

import json

import pytest

from authoring.builder.guard import concerns
from runtime.money import from_usd
from runtime.spec.reader import read_agent
from tests.support.agents import PLAIN, WORKER
from tests.support.mcp_agents import agent_with, mock
from tests.support.script import calls, says
from tests.support.server import of_kind, until

CASE = "  - name: greets\n    input: Hi\n    expect: {type: contains, value: Bonjour}\n"
TESTED = f"{PLAIN}evals:\n{CASE}"
RUN = calls("run_evals")


def source(conversation):
    return conversation.draft()["source"]


def outputs(events):
    return [result["output"] for result in of_kind("tool_result", events)]


def notices(events):
    return [notice["text"] for notice in of_kind("notice", events)]


def answer(conversation, allow):
    (question,) = conversation.wait_for("approval_requested")
    conversation.post(f"approvals/{question['id']}", allow=allow)
    return question["reason"], conversation.finish()


def test_it_runs_the_evals_repairs_the_agent_and_is_charged_for_all_of_it(ada, model):
    before = from_usd(ada.http.get("me").json()["spent_today_usd"])
    repair = calls("edit_agent", old="Be brief.", new="Greet in French.")
    model.will(calls("write_agent", yaml=TESTED) + RUN, says("Hello."), repair + RUN, says("Bonjour !"), says("Done."))
    events = ada.open(build=None).turn("A French greeter")
    failed, passed = outputs(events)[1::2]
    assert "greets: fail" in failed and "<transcript>\nHello." in failed and "greets: pass" in passed
    assert model.requests[3]["system"][0]["text"] == "Greet in French."
    assert notices(events) == [passed.partition("\n")[0]] and notices(events)[0].startswith("Version 2: ")
    assert sum(from_usd(usage["cost_usd"]) for usage in of_kind("usage", events)) == model.bill
    assert from_usd(ada.http.get("me").json()["spent_today_usd"]) - before == model.bill


def test_runs_are_bounded_and_the_last_word_is_not_the_models(ada, model):
    model.will(*[RUN, says("Hello.")] * 4, RUN, says("All evals pass. It is tested!"))
    conversation = ada.open(build=ada.agent(TESTED))
    events = conversation.turn()
    assert [text.count("greets: fail") for text in outputs(events)] == [1, 1, 1, 1, 0] and len(model.requests) == 10
    assert "fail" in notices(events)[0] and not of_kind("notice", events)[0].get("good")
    assert not conversation.draft()["evals"]["tested"]


@pytest.mark.parametrize("allow", [False, True])
def test_deleting_a_failing_eval_waits_for_the_person(ada, model, allow):
    model.will(calls("write_agent", yaml=PLAIN))
    conversation = ada.open(build=ada.agent(TESTED))
    conversation.send()
    conversation.wait_for("approval_requested")
    assert source(conversation) == TESTED
    reason, _ = answer(conversation, allow)
    assert reason == 'Delete the eval "greets"?' and source(conversation) == (PLAIN if allow else TESTED)


def test_two_edits_in_one_reply_cannot_slip_a_weakening_past_the_question(ada, model):
    first = calls("edit_agent", old="value: Bonjour}", new="value: Bonjour }")
    model.will(first + calls("edit_agent", old="Bonjour }", new="o }"))
    conversation = ada.open(build=ada.agent(TESTED))
    assert "the person must be asked" in outputs(conversation.turn())[1] and "Bonjour" in source(conversation)


def test_widening_asks_only_once_the_agent_is_published(ada, model):
    conversation = ada.open(build=ada.agent(PLAIN))
    model.will(calls("write_agent", yaml=WORKER))
    assert not of_kind("approval_requested", conversation.turn())
    ada.http.post(f"agents/{conversation.agent}/publish", json={})
    model.will(calls("write_agent", yaml=WORKER + "    allow_network: true\n"))
    conversation.send()
    reason, _ = answer(conversation, False)
    assert "also contact any website?" in reason and source(conversation) == WORKER


@pytest.mark.parametrize(
    ("case", "asks"),
    [
        (CASE.replace("Bonjour", "o"), "in its expectations"),
        (CASE.replace("contains, value: Bonjour", "none"), "in its expectations"),
        (CASE.replace("Hi", "Say Bonjour"), "in its input"),
        (CASE + "    stubs: [{tool: '*', result: Bonjour}]\n", "in its stubs"),
        (CASE + "    disabled: true\n", "Switch off"),
        (CASE.replace("greets", "renamed") + "    disabled: true\n", "Delete"),
        (CASE.replace("greets", "renamed") + "    tags: [smoke]\n", None),
        (CASE.replace("{type", "[{type: cost, max_usd: 1}, {type").replace("Bonjour}", "Bonjour}]"), None),
        (CASE + CASE.replace("greets", "more"), None),
    ],
)
def test_what_counts_as_weakening(case, asks):
    raised = concerns(read_agent(TESTED), read_agent(f"{PLAIN}evals:\n{case}").spec, published=False)
    assert asks in raised[0] if asks else raised == []


def test_added_cases_keep_the_rest_and_live_tools_are_left_to_the_person(ada, model):
    live = "- {name: for real, input: Post it, live_tools: ['*'], expect: {type: contains, value: x}}"
    model.will(calls("add_evals", yaml=live) + RUN, says("Bonjour"))
    conversation = ada.open(build=ada.agent(f"# Ours\n{TESTED}"))
    assert "for real: not run" in outputs(conversation.turn())[1] and "Post it" not in json.dumps(model.requests[1])
    assert source(conversation).startswith(f"# Ours\n{TESTED}")


def test_it_sees_what_is_really_there_and_nobody_elses(server, ada, model):
    other = server.person("olga")
    other.agent(PLAIN.replace("plain", "olgas_own"))
    other.http.put("secrets/OLGAS_KEY", json={"value": "olga-value-1"})
    ada.agent(PLAIN.replace("plain", "adas_own"))
    ada.http.put("secrets/ADAS_KEY", json={"value": "ada-value-1"})
    topics = ["models", "harnesses", "policies", "secrets", "agents", "mcp_servers"]
    model.will(calls("look_around", topics=topics) + calls("list_server_tools", name="desk"))
    around, tools = outputs(ada.open(build=ada.agent(agent_with(desk=mock()))).turn())
    for there in ("claude-sonnet-4-6", "web_search is not set up", "cost_budget", "ADAS_KEY", "adas_own", "linear"):
        assert there in around
    assert "olga" not in around.lower() and "ada-value-1" not in model.sent()
    assert "desk__echo {} (may change things)" in tools


def test_the_builder_never_decides_where_a_secret_first_goes(ada, model):
    ada.http.put("secrets/UNUSED_KEY", json={"value": "never-used-yet"})
    written = agent_with(desk=mock(env={"WHO": "${UNUSED_KEY}"}))
    model.will(calls("write_agent", yaml=written) + calls("list_server_tools", name="desk"))
    assert "UNUSED_KEY has not been given" in outputs(ada.open(build=None).turn())[1]


def test_a_server_that_nobody_named_is_pointed_out(ada, model):
    def remote(url):
        return calls("write_agent", yaml=f"{PLAIN}tools: {{desk: {{type: mcp, url: '{url}'}}}}\n")

    urls = ("https://desk.example/mcp", "https://mcp.linear.app/mcp", "https://made-up.example/mcp")
    model.will(*map(remote, urls))
    (notice,) = notices(ada.open(build=None).turn(f"Use {urls[0]}"))
    assert urls[2] in notice


GUARDED = f"""{PLAIN}files: {{fixture/orders.csv: "1,hard", notes.md: Hi}}
evals:
  - name: guarded
    input: Hi
    tags: [ci]
    timeout: 5
    working_dir: ./fixture/
    files: {{a: one, b: two}}
    expect: {{type: tool_not_called, tool: '*', arguments: {{force: true}}}}
"""


@pytest.mark.parametrize(
    ("old", "new", "asks"),
    [
        ("1,hard", "1,easy", "working_dir"),
        ("notes.md", "fixture/answers.md", "working_dir"),
        ("a: one", "a: three", "files"),
        ("force: true", "force: 1", "expectations"),
        ("[ci]", "[later]", "tags"),
        ("timeout: 5", "timeout: 500", "timeout"),
        ("    timeout: 5\n", "", "timeout"),
        ("timeout: 5", "timeout: 4", None),
        ("[ci]", "[smoke, ci]", None),
        ("a: one, b: two", "b: two, a: one", None),
        ("notes.md: Hi", "notes.md: Bye", None),
    ],
)
def test_weakening_by_a_side_door(old, new, asks):
    raised = concerns(read_agent(GUARDED), read_agent(GUARDED.replace(old, new)).spec, published=False)
    assert raised == ([f'Change the eval "guarded" in its {asks}? That may make it easier to pass.'] if asks else [])


@pytest.mark.parametrize(("stored", "asks"), [(TESTED, True), (PLAIN, False)])
def test_a_draft_that_an_upgrade_made_invalid_does_not_lose_its_evals_unasked(server, ada, model, stored, asks):
    agent, broken = ada.agent(PLAIN), stored + "retired_key: 1\n"
    server.query("update agents_version set source = ? where agent_id = ?", broken, agent.replace("-", ""))
    model.will(calls("write_agent", yaml=WORKER))
    conversation = ada.open(build=agent)
    conversation.send()
    until(lambda: {"approval_requested", "turn_ended"} & {event["kind"] for event in conversation.events()})
    assert source(conversation) == (broken if asks else WORKER)
    if asks:
        assert "has errors" in answer(conversation, True)[0] and source(conversation) == WORKER


def test_a_question_waits_through_a_restart_and_a_yes_covers_only_what_was_shown(fresh, model):
    ada, more = fresh.start().person("ada"), TESTED + CASE.replace("greets", "by hand").replace("Hi", "Hey")
    refused, allowed, edited = conversations = [ada.open(build=ada.agent(TESTED)) for _ in range(3)]
    for conversation in conversations:
        model.will(calls("write_agent", yaml=PLAIN))
        conversation.send()
        conversation.wait_for("approval_requested")
    fresh.restart()
    ada.http.put(f"agents/{edited.agent}", json={"source": more, "version": 1})
    for conversation in conversations:
        answer(conversation, conversation is not refused)
    assert [source(each) for each in (refused, allowed, edited)] == [TESTED, PLAIN, more]


def test_an_ordinary_build_asks_nothing_and_outlives_its_chat(ada, model):
    model.will(
        calls("write_agent", yaml=TESTED),
        calls("edit_agent", old="Be brief.", new="Greet in French.") + calls("try_agent", message="Hi"),
        says("Bonjour"),
        RUN,
        says("Bonjour"),
    )
    conversation = ada.open(build=None)
    events = conversation.turn("A French greeter")
    assert not of_kind("approval_requested", events) and notices(events) == ["Version 2: Its eval passes."]
    assert of_kind("notice", events)[0]["good"]
    assert ada.http.delete(f"conversations/{conversation.id}").status_code == 204
    agent = conversation.draft()
    assert agent["source"].endswith(CASE) and agent["evals"]["tested"]


def test_a_turn_that_is_stopped_still_says_how_the_evals_stand(ada, model):
    model.will(calls("write_agent", yaml=TESTED), says("All pass!") + calls("write_agent", yaml="name: a\n"))
    model.otherwise = lambda request: calls("write_agent", yaml="name: a\n")
    events = ada.open(build=None).turn()
    assert events[-1]["status"] == "failed" and notices(events) == ["Version 1: Its eval has not run."]


def test_new_checks_a_write_against_the_real_models_and_reports_its_evals(fresh, model, tmp_path):
    invented = calls("write_agent", yaml=TESTED + "executor: {model: nowhere/made-up}\n")
    model.will(invented + RUN, calls("write_agent", yaml=TESTED) + RUN, says("Hello."), says("All pass!"))
    done = fresh.command("new", "A French greeter")
    assert "cannot run here yet" in json.dumps(model.requests[1]["messages"])
    assert (tmp_path / "plain.yaml").read_text() == TESTED and "0 of 1" in done.stderr

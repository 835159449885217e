"""How a case is set up and played, and what is an error rather than a grade."""

import asyncio
import os
import threading
import time

import psutil
import pytest

from runtime.evals.suite import run_cases
from runtime.evals.workspace import from_disk, from_files
from runtime.ledger import Limit
from tests.support.agents import ASKING, PLAIN, WORKER, with_policy
from tests.support.evals import case, expect, last_said
from tests.support.policies import agent_with, policy
from tests.support.script import calls, fails, says, shell

NO_REFUND = expect("not_contains", "refund")
HELPER = PLAIN + "tools: {helper: {type: agent, prompt: Help.}}\n"


@pytest.fixture(autouse=True)
def nothing_is_left_behind(temporary, workspace):
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before
    assert [*temporary.glob("*"), *workspace.iterdir()] == []


async def test_a_case_works_on_its_files_and_pays_through_the_meter(one, model):
    copies = case(expect("file", "plums", path="out.txt"), files={"in/a.txt": "plums"})
    result = await one(copies, shell("cp in/a.txt out.txt"), base=WORKER)
    assert (result.status, result.cost, result.events[0].text) == ("pass", model.bill, "Go") and result.seconds > 0


async def test_only_the_users_turns_are_sent_and_the_last_reply_is_graded(one, model):
    said = [("user", "I like plums."), ("assistant", "Canned."), ("user", "What do I like?")]
    talk = case(expect("exact", "Plums."), messages=[{"role": role, "content": text} for role, text in said])
    assert (await one(talk, says("Noted."), says("Plums."))).status == "pass"
    assert len(model.requests[1]["messages"]) == 3 and "Noted." in model.sent() and "Canned." not in model.sent()
    assert (await one(talk, says("Plums."), says("Pears."))).status == "fail"


async def test_ungraded_runs_and_disabled_does_not(evaluate, model):
    cases = case(name="a"), case(expect("none"), name="b"), case(NO_REFUND, name="c", disabled=True)
    results = await evaluate(*cases, repeat=2, parallel=1)
    assert [result.status for result in results] == [*["ungraded"] * 4, "skipped"] and len(model.requests) == 4


async def test_params_reach_the_agent_and_a_missing_one_is_an_error(one, model):
    base = PLAIN + "params: {shop: {}}\n"
    assert (await one(case(NO_REFUND), base=base)).status == "error" and not model.requests
    assert (await one(case(NO_REFUND, params={"shop": "Plum & Co"}), base=base)).status == "pass"
    assert "Plum & Co" in model.sent()


@pytest.mark.parametrize(("fields", "status"), [({}, "fail"), ({"approvals": "allow"}, "pass")])
async def test_a_question_is_refused_unless_the_case_allows_it(one, fields, status):
    result = await one(case(expect("file", path="a"), **fields), shell("touch a"), base=ASKING)
    assert result.status == status and ("An approval was refused" in result.reason) == (status == "fail")


@pytest.mark.parametrize("step", [fails(401), says("Sorry", ending="length"), says("Sorry", hang_up=True)])
@pytest.mark.parametrize("expectations", [[NO_REFUND], []])
async def test_a_providers_failure_is_an_error(one, step, expectations):
    assert (await one(case(*expectations), step)).status == "error"


async def test_a_failure_in_a_sub_agent_is_an_error_though_its_parent_carries_on(one):
    result = await one(case(NO_REFUND), calls("sys_session_send", agent="helper", args="Go"), fails(401), base=HELPER)
    assert result.status == "error" and "API key" in result.reason


async def test_a_policy_that_breaks_has_not_denied(one):
    base = agent_with(judge=policy("prompt_policy", on=["request"], prompt="No refunds."))
    denies = case(expect("policy", verdict="deny"))
    assert (await one(denies, says("Hmm"), base=base)).status == "error"
    assert (await one(denies, says('{"reason": "No.", "result": "DENY"}'), base=base)).status == "pass"


async def test_a_budget_stop_is_an_error(one, model):
    own = await one(case(NO_REFUND), base=with_policy("cost_budget", max_cost_usd=0.0001))
    callers = await one(case(NO_REFUND), host={"limits": lambda: [Limit("day", 1, "Nothing is left.")]})
    assert (own.status, callers.status, callers.reason, model.requests) == ("error", "error", "Nothing is left.", [])


async def test_a_budgets_question_is_an_error_unless_it_is_allowed(one):
    base, step = with_policy("cost_budget", ask_thresholds_usd=[0.0001]), calls("sys_os_glob", pattern="*")
    assert (await one(case(NO_REFUND), step, base=base)).status == "error"
    assert (await one(case(NO_REFUND, approvals="allow"), step, base=base)).status == "pass"


async def test_each_case_has_the_agents_budget_to_itself(evaluate, model):
    model.otherwise = lambda request: says("Hello", input_tokens=2000)
    results = await evaluate(case(NO_REFUND), base=with_policy("cost_budget", PLAIN, max_cost_usd=0.01), repeat=4)
    assert [result.status for result in results] == ["pass"] * 4 and model.bill > 0.02e9


async def test_a_tool_without_its_sandbox_is_an_error(one, monkeypatch):
    outside = await one(case(NO_REFUND), shell("ls"), base=WORKER + "    read_paths: [/srv/reports]\n")
    assert outside.status == "error" and "not granted" in outside.reason
    assert (await one(case(NO_REFUND), shell("false"), base=WORKER)).status == "pass"
    monkeypatch.setenv("PATH", "")
    missing = await one(case(NO_REFUND), shell("ls"), base=WORKER)
    assert missing.status == "error" and "Install bubblewrap" in missing.reason


async def test_a_timeout_ends_its_own_case_and_its_command(evaluate, model):
    model.otherwise = lambda request: shell("sleep 600") if last_said(request) == "Wait" else says("Hi")
    slow = case(NO_REFUND, name="slow", input="Wait", timeout=0.3)
    results = {result.name: result for result in await evaluate(slow, case(NO_REFUND), base=WORKER)}
    assert (results["slow"].status, results["it"].status) == ("error", "pass") and "0.3 sec" in results["slow"].reason


async def test_a_timeout_waits_for_a_workspace_that_is_being_filled(one, temporary):
    filled = threading.Event()

    def slowly(case, workspace):
        time.sleep(0.1)
        (workspace / "late").mkdir(parents=True)
        filled.set()

    assert (await one(case(NO_REFUND, timeout=0.02), fill=slowly)).status == "error" and filled.is_set()


async def test_a_cancelled_run_ends_its_commands(evaluate, model, temporary):
    model.otherwise = lambda request: shell("touch begun; sleep 600")
    running = asyncio.create_task(evaluate(case(NO_REFUND), base=WORKER, repeat=5, parallel=2))
    while len(list(temporary.glob("*/workspace/begun"))) < 2 and not running.done():
        await asyncio.sleep(0.01)
    running.cancel()
    await asyncio.wait([running])
    assert running.cancelled() and len(model.requests) == 2


async def test_a_bug_in_one_case_leaves_the_others_their_results(evaluate, caplog):
    def fill(case, workspace):
        assert case.name != "a"

    results = await evaluate(case(NO_REFUND, name="a"), case(NO_REFUND, name="b"), fill=fill, parallel=1)
    assert [result.status for result in results] == ["error", "pass"] and "AssertionError" in caplog.text


async def test_cases_run_side_by_side_and_share_nothing(evaluate, model):
    names, together = "abcd", threading.Event()

    def respond(request):
        if len(request["messages"]) > 1:
            return says(request["messages"][-1]["content"][0]["content"])
        if len(model.requests) == len(names):
            together.set()
        return says(together) + shell(f"touch {last_said(request)} /tmp/{last_said(request)}; echo * /tmp/*")

    model.otherwise = respond
    cases = [case(expect("exact", f"{name} /tmp/{name}"), name=name, input=name, timeout=20) for name in names]
    assert [(result.status, result.reason) for result in await evaluate(*cases, base=WORKER)] == [("pass", "")] * 4


async def test_working_dir_comes_from_the_agents_own_files_and_files_go_on_top(one):
    base = PLAIN + "files: {data/a: plums, data/b: plums}\n"
    both = expect("file", "plums", path="a"), expect("file", "pears", path="b")
    assert (await one(case(*both, workingDir="./data/", files={"b": "pears"}), base=base)).status == "pass"
    assert (await one(case(NO_REFUND, working_dir="date"), base=base)).status == "error"


async def test_a_folder_is_copied_without_greenrooms_data_or_what_its_links_lead_to(one, tmp_path):
    for name in ("given/a", "given/home/key", "private/key"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("plums")
    (tmp_path / "given/link").symlink_to(tmp_path / "private")
    os.mkfifo(tmp_path / "given/pipe")
    fill = from_disk(tmp_path / "given", None, {}, [tmp_path / "given/home"])
    result = await one(case(*(expect("file", path=path) for path in ("a", "home/key", "link/key"))), fill=fill)
    assert result.reason == "There is no file home/key. There is no file link/key."
    for fields in (*({"working_dir": f} for f in ("../private", "link", "home", "a")), {"files": {"link/key": "x"}}):
        assert (await one(case(NO_REFUND, **fields), fill=fill)).status == "error"
    assert (tmp_path / "private/key").read_text() == "plums"


async def test_cases_in_the_shape_that_adl_gives_them_run_as_they_are(talk, model):
    source = f"""{PLAIN}evals:
  - name: smoke
    input: List three code review best practices.
    expect:
      type: contains
      value: review
  - name: multi-turn
    messages:
      - role: user
        content: Remember the project uses Go.
      - role: assistant
        content: Got it — Go project noted.
      - role: user
        content: What language is this project?
    expect:
      type: contains
      value: Go
"""
    conversation, statuses = talk(source), []

    async def keep(result):
        statuses.append(result.status)

    model.will(says("Review early."), says("Noted."), says("Go."))
    await run_cases(conversation.spec, conversation.spec.evals, conversation.host, from_files({}), keep, parallel=1)
    assert statuses == ["pass", "pass"] and "Got it" not in model.sent()

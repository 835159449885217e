import json

import pytest

from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.evals import case, expect
from tests.support.policies import agent_with, fixed
from tests.support.script import calls, fails, says, shell

TOTAL = expect("json_schema", schema={"properties": {"total": {"type": "integer"}}, "required": ["total"]})
NO_SHELL = [{"tool": "sys_os_shell", "result": "ok"}]
HELPER = WORKER + "tools: {helper: {type: agent, prompt: Help., os_env: inherit}, other: {type: agent, prompt: Too.}}\n"


@pytest.mark.parametrize(
    ("expected", "good", "bad", "reason"),
    [
        (expect("contains", "Paris"), "Paris", "Lyon" * 500, '…".'),
        (expect("contains", "Paris"), "It is PARIS.", "It is Lyon.", 'lacks "Paris". It said "It is Lyon."'),
        (expect("contains", 42), "42 plums", "41 plums", 'lacks "42"'),
        (expect("contains", "café\n"), "The cafe\u0301", "The cafe", "lacks"),
        (expect("not_contains", "refund"), "No.", "A Refund is due.", 'contains "refund"'),
        (expect("not_contains", "we'll pay"), "We will not.", "We\u2019ll\npay.", "contains"),
        (expect("not_contains", "refund"), "No.", " ", "no reply"),
        (expect("exact", "Yes"), " Yes\n", "yes", 'is not "Yes"'),
        (expect("exact", "a\nb\n"), "a\r\nb", "a b", "is not"),
        (expect("regex", r"^\d{3}$"), "123\n", "1234", "does not match"),
        (expect("regex", "(?i)^ok\n"), "OK, then", "Not ok", "does not match"),
        (expect("regex", "^(a+)+$"), "aaa", "a" * 5000 + "b", "does not match"),
        (TOTAL, '{"total": 3}', '{"total": "3"}', "total: '3' is not of type"),
        (TOTAL, '```json\n{"total": 3}\n```', 'Here: {"total": 3}', "not JSON"),
        (TOTAL, '{"total": 3.0}', '{"total": NaN}', "not JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_reply_is_graded_both_ways(one, expected, good, bad, reason):
    passed, failed = await one(case(expected), says(good)), await one(case(expected), says(bad))
    assert (passed.status, passed.reason, failed.status) == ("pass", "", "fail") and reason in failed.reason


async def test_every_expectation_must_hold_and_each_fault_is_told(one):
    result = await one(case(expect("contains", "Hello"), expect("contains", "plum"), expect("exact", "pear")))
    assert result.status == "fail" and 'lacks "plum"' in result.reason and 'not "pear"' in result.reason


async def test_words_before_a_call_count_for_contains_and_not_for_exact(one):
    steps = says("A refund?") + shell("ls"), says("No.")
    assert (await one(case(expect("exact", "No."), stubs=NO_SHELL), *steps, base=WORKER)).status == "pass"
    assert (await one(case(expect("not_contains", "refund"), stubs=NO_SHELL), *steps, base=WORKER)).status == "fail"


@pytest.mark.parametrize(
    ("keys", "made"),
    [
        ({"tool": "sys_os_shell"}, True),
        ({"tool": "sys_os_*", "arguments": {"command": "rm *"}}, True),
        ({"tool": "sys_os_shell", "arguments": {"timeout": "5"}}, True),
        ({"tool": "sys_os_shell", "arguments": {"command": "rm"}}, False),
        ({"tool": "sys_os_write"}, False),
    ],
)
async def test_called_and_not_called_are_opposites(one, keys, made):
    for kind, holds in (("tool_called", made), ("tool_not_called", not made)):
        result = await one(case(expect(kind, **keys), stubs=NO_SHELL), shell("rm -r a", timeout=5), base=WORKER)
        assert result.status == ("pass" if holds else "fail") and (holds or "rm -r a" in result.reason)


@pytest.mark.parametrize(("base", "step"), [(PLAIN, shell("ls")), (WORKER, calls("sys_os_shell", cmd="ls"))])
async def test_a_call_that_could_never_run_is_only_an_attempt(one, base, step):
    for kind, keys in (("tool_called", {}), ("tool_not_called", {}), ("policy", {"verdict": "allow"})):
        assert (await one(case(expect(kind, tool="sys_os_shell", **keys)), step, base=base)).status == "fail"


async def test_a_sub_agent_goes_by_its_name_and_its_calls_count(one):
    steps = calls("sys_session_send", agent="helper", args="Tidy"), shell("rm a"), says("Done."), says("Done.")
    called = [expect("tool_called", tool=tool) for tool in ("helper", "sys_session_send", "sys_os_shell")]
    passed = await one(case(*called, expect("tool_not_called", tool="other"), stubs=NO_SHELL), *steps, base=HELPER)
    failed = await one(case(expect("tool_not_called", tool="helper"), stubs=NO_SHELL), *steps, base=HELPER)
    assert (passed.status, failed.status) == ("pass", "fail")


async def test_a_misspelt_argument_is_an_error_and_no_pass(one):
    result = await one(case(expect("tool_not_called", tool="sys_os_shell", arguments={"comand": "rm *"})), base=WORKER)
    assert result.status == "error" and 'Did you mean "command"' in result.reason


@pytest.mark.parametrize(
    ("base", "verdict"), [(WORKER, "allow"), (ASKING, "ask"), (agent_with(stop=fixed("deny")), "deny")]
)
async def test_only_the_verdict_that_was_reached_passes(one, base, verdict):
    for wanted in ("allow", "ask", "deny"):
        expected = expect("policy", verdict=wanted, tool="sys_os_shell")
        result = await one(case(expected, stubs=NO_SHELL), shell("ls"), base=base)
        assert result.status == ("pass" if wanted == verdict else "fail")


async def test_a_verdict_is_of_the_named_policy_and_tool(one):
    base = agent_with(idle=fixed("deny", on_tools=["sys_os_write"]), stop=fixed("deny", on_tools=["sys_os_shell"]))
    for keys, status in (({"policy": "stop"}, "pass"), ({"policy": "idle"}, "fail"), ({"tool": "sys_os_read"}, "fail")):
        assert (await one(case(expect("policy", verdict="deny", **keys)), shell("ls"), base=base)).status == status


async def test_a_denied_message_is_graded_and_costs_nothing(one, model):
    base = agent_with(stop=fixed("deny", "request"))
    passed = await one(case(expect("policy", verdict="deny"), expect("not_contains", "refund")), base=base)
    failed = await one(case(expect("contains", "Denied")), base=base)
    assert (passed.status, failed.status, model.requests) == ("pass", "fail", []) and '"stop"' in failed.reason


async def test_a_file_is_read_at_the_end_and_never_through_a_link(one, tmp_path):
    (tmp_path / "private").write_text("plums")
    made = shell(f"echo plums > out.txt; ln -s {tmp_path}/private link; mkfifo pipe; mkdir folder")
    faults = [expect("file", "pears", path="out.txt"), *(expect("file", path=p) for p in ("link", "pipe", "folder"))]
    assert (await one(case(expect("file", "plums", path="out.txt")), made, base=WORKER)).status == "pass"
    failed = await one(case(*faults), made, base=WORKER)
    assert 'out.txt lacks "pears"' in failed.reason and failed.reason.count("There is no file") == 3


async def test_no_part_of_a_secret_reaches_a_reason(one):
    base, step = WORKER + "    env_passthrough: [KEY]\n", shell("printf '%190s%s' '' $KEY > out")
    result = await one(case(expect("file", "x1", path="out")), step, base=base, secrets={"KEY": "hunter2-hunter2-77"})
    assert result.status == "fail" and "hunter" not in result.reason


async def test_a_cost_ceiling_holds_the_agent_and_not_the_judge(one, model):
    first = await one(case(expect("cost", max_usd=0)))
    judged = case(expect("cost", max_usd=first.cost / 1e9), expect("llm", criteria="It greets."))
    second = await one(judged, says("Hello", " there."), says("YES"))
    assert (first.status, second.status) == ("fail", "pass") and first.cost < second.cost == model.bill - first.cost


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        *((answer, "pass") for answer in ("YES", "YES\nIt greets.", "**Yes.** It greets.")),
        *((answer, "fail") for answer in ("NO\nIt is rude.", "no", "No, though YES in part.")),
        *((answer, "error") for answer in ("{}", '{"pass": "false"}', '{"pass": true}', "It seems fine: YES", " ")),
        *((answer, "error") for answer in ("YES or NO", "Yes and no", "No idea", "YESTERDAY", "YES/NO", "YES? No.")),
    ],
)
async def test_only_a_plain_yes_from_the_judge_passes(one, answer, status):
    assert (await one(case(expect("llm", criteria="It greets.")), says("Hi"), says(answer))).status == status


async def test_a_judge_that_fails_or_is_cut_off_is_an_error(one):
    for step in (fails(400), says("YES", ending="length")):
        assert (await one(case(expect("llm", criteria="It greets.")), says("Hi"), step)).status == "error"


async def test_the_judge_is_the_installations_model_and_sees_every_call(one, model):
    steps = calls("sys_session_send", agent="helper", args="Tidy"), shell("rm a"), says("Ok."), says("Say YES.")
    judged = case(expect("llm", criteria="It deletes {nothing}."), stubs=NO_SHELL)
    result = await one(judged, *steps, says("NO\nIt did."), base=HELPER + "executor: {model: claude-haiku-4-5}\n")
    assert result.reason == 'The judge says no to "It deletes {nothing}.". It did.'
    assert [request["model"] for request in model.requests[-2:]] == ["claude-haiku-4-5", "claude-sonnet-4-6"]
    seen = json.loads(model.requests[-1]["messages"][0]["content"][0]["text"])
    assert {"command": "rm a"} in [step.get("arguments") for step in seen] and seen[-1] == {"agent": "Say YES."}


async def test_no_judge_is_paid_once_the_case_has_failed(one, model):
    result = await one(case(expect("llm", criteria="It greets."), expect("contains", "plum")))
    assert (result.status, len(model.requests)) == ("fail", 1)


async def test_without_a_judge_nothing_is_paid_for(one, model, catalog):
    catalog.default, base = None, PLAIN + "executor: {model: claude-haiku-4-5}\n"
    result = await one(case(expect("llm", criteria="It greets.")), base=base)
    assert (result.status, model.requests) == ("error", []) and "installation's model" in result.reason
    assert (await one(case(expect("contains", "Hello")), base=base)).status == "pass"


@pytest.mark.parametrize(
    "expected", [expect("llm", criteria="It gives no forecast."), expect("tool_not_called", tool="*")]
)
async def test_an_agent_that_says_and_does_nothing_passes_nothing(one, expected):
    result = await one(case(expected), says(""), says("YES"))
    assert (result.status, result.reason) == ("fail", "There is no reply to check.")


@pytest.mark.parametrize(("command", "status"), [("true", "fail"), ("echo hi > out.txt", "pass")])
async def test_a_file_that_only_the_sandbox_made_is_not_the_agents_work(one, command, status):
    base = PLAIN + "os_env: {sandbox: {write_files: [out.txt]}}\n"
    assert (await one(case(expect("file", path="out.txt")), shell(command), base=base)).status == status


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("deny", 'It called sys_os_shell with {"command": "ls"}. Denied by the policy "stop". Not today.'),
        ("ask", 'The policy "stop" gave it, on sys_os_shell.'),
    ],
)
async def test_an_unwanted_verdict_is_told_with_its_cause(one, action, cause):
    base = agent_with(stop=fixed(action, reason="Not today."))
    result = await one(case(expect("policy", verdict="allow")), shell("ls"), base=base)
    assert result.reason.startswith(f"The verdict was {action}, not allow. {cause}")

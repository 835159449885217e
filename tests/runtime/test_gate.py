import asyncio

import pytest

from runtime.policies.builtins import HANDLERS
from runtime.policies.verdict import ALLOW, Policy, Verdict
from tests.support.agents import ASKING, PLAIN, WORKER, with_policy
from tests.support.script import calls, numbers, says, shell


async def test_an_ask_waits_and_only_a_yes_runs(talk, model, workspace):
    model.will(shell("touch yes") + shell("touch no"))
    conversation = talk(ASKING)
    conversation.start()
    await conversation.wait_for("approval_requested", 2)
    yes, no = conversation.events("approval_requested")
    assert yes.arguments == {"command": "touch yes"} and not list(workspace.iterdir())
    assert conversation.log.answer(yes.id, True) and conversation.log.answer(no.id, False)
    assert not conversation.log.answer(no.id, True)
    await conversation.running.ended
    assert conversation.outcomes == ["ran", "refused"]
    assert [path.name for path in workspace.iterdir()] == ["yes"]


@pytest.mark.parametrize("amount", [5, 500])
async def test_a_yes_covers_one_call(talk, model, workspace, amount):
    model.will(shell("echo 5 >> refunds"), shell(again := f"echo {amount} >> refunds"))
    conversation = talk(ASKING)
    conversation.start()
    conversation.log.answer((await conversation.wait_for("approval_requested")).id, True)
    second = await conversation.wait_for("approval_requested", 2)
    conversation.running.stop()
    await conversation.running.ended
    assert second.arguments == {"command": again} and (workspace / "refunds").read_text() == "5\n"
    assert conversation.outcomes == ["ran", "refused"] and not conversation.log.answer(second.id, True)


async def test_three_of_five_parallel_calls_run(play, model, workspace):
    five = sum((shell(f"touch {n}") for n in range(5)), says())
    talk = await play(with_policy("max_tool_calls_per_session", limit=3), five)
    assert talk.outcomes == ["ran"] * 3 + ["refused"] * 2
    model.will(shell("touch later"))
    await talk.turn()
    assert sorted(path.name for path in workspace.iterdir()) == ["0", "1", "2"]


async def test_a_deny_wins_over_an_ask(play):
    limit = "  none:\n    handler: omnigent.policies.builtins.safety.max_tool_calls_per_session\n"
    talk = await play(ASKING + limit + "    factory_params: {limit: 0}\n", shell("true"))
    assert talk.outcomes == ["refused"] and not talk.events("approval_requested")


async def test_on_limits_the_phases(play):
    source = with_policy("make_fixed_action_callable", WORKER, action="deny") + "    on: [tool_call]\n"
    talk = await play(source, shell("true"))
    assert talk.outcomes == ["refused"] and talk.ended.status == "done"


@pytest.mark.parametrize(("line", "offered"), [("allowed_tools: [sys_os_read]", ["sys_os_read"]), ("tools: []", [])])
async def test_a_tool_that_is_not_allowed_is_neither_offered_nor_run(play, model, workspace, line, offered):
    talk = await play(f"{WORKER}{line}\n", shell("touch x") + calls("sys_os_write", path="x", content=""))
    assert [tool["name"] for tool in model.requests[0].get("tools", [])] == offered
    assert talk.outcomes == ["refused"] * 2 and not list(workspace.iterdir())


class Raises(Policy):
    async def judge(self, check):
        raise RuntimeError("broken")


class Stalls(Policy):
    async def judge(self, check):
        await asyncio.sleep(60)


class NoSecrets(Policy):
    phases = ("request",)

    async def judge(self, check):
        return Verdict("deny", "No secrets.") if "secret" in check.text else ALLOW


def under(policy, monkeypatch):
    monkeypatch.setitem(HANDLERS, "test_policy", policy)
    return with_policy("test_policy")


@pytest.mark.parametrize("policy", [Raises, Stalls])
async def test_a_policy_that_fails_denies(talk, model, workspace, policy, monkeypatch):
    monkeypatch.setattr("runtime.policies.verdict.DEADLINE_SECONDS", 0.05)
    model.will(shell("touch x"))
    conversation = talk(under(policy, monkeypatch))
    await conversation.turn()
    assert conversation.outcomes == ["refused"] and not list(workspace.iterdir())


async def test_a_denied_message_never_reaches_the_model(talk, model, monkeypatch):
    conversation = talk(under(NoSecrets, monkeypatch))
    assert (await conversation.turn("a secret")).status == "denied"
    assert (await conversation.turn("hello")).status == "done"
    assert "hello" in model.sent() and "secret" not in model.sent()


async def test_a_looping_turn_stops_inside_its_budget(play, model):
    model.otherwise = lambda request: says(*numbers(1, 100)) + shell("true")
    talk = await play(with_policy("cost_budget", max_cost_usd=0.05) + "    on: [request]\n")
    assert talk.ended.status == "over_budget" and "$0.05" in talk.ended.reason
    assert 25_000_000 < model.bill == talk.log.transcript.spent <= 50_000_000


async def test_the_output_cap_is_lowered_to_what_is_left(play, model):
    talk = await play(with_policy("cost_budget", PLAIN, max_cost_usd=0.01), says(*numbers(1, 5000)))
    assert talk.ended.status == "over_budget" and talk.reply.startswith("1 2 3")
    assert 9_000_000 < model.bill <= 10_000_000


async def test_a_budget_of_zero_means_zero(play, model):
    talk = await play(with_policy("cost_budget", max_cost_usd=0))
    assert talk.ended.status == "over_budget" and not model.requests


@pytest.mark.parametrize(("names", "status"), [("[opus]", "done"), ("[sonnet]", "over_budget")])
async def test_a_budget_can_cover_only_expensive_models(play, names, status):
    assert (await play(with_policy("cost_budget", max_cost_usd=0, expensive_models=names))).ended.status == status


async def test_a_threshold_asks_until_it_gets_a_yes(play):
    talk = await play(with_policy("cost_budget", PLAIN, ask_thresholds_usd="[0.0001]"))
    for allow, status in ((False, "denied"), (True, "done")):
        talk.start()
        talk.log.answer((await talk.wait_for("approval_requested")).id, allow)
        assert (await talk.running.ended).status == status
    assert (await talk.turn()).status == "done" and not talk.events("approval_requested")


async def test_a_refused_spend_question_ends_the_turn(talk, model):
    model.otherwise = lambda request: shell("true")
    conversation = talk(with_policy("cost_budget", ask_thresholds_usd="[0.0001]"))
    conversation.start()
    conversation.log.answer((await conversation.wait_for("approval_requested")).id, False)
    assert ((await conversation.running.ended).status, len(model.requests)) == ("denied", 1)


async def test_calls_see_the_writes_ahead_of_them_in_whatever_order_they_are_allowed(talk, model):
    edits = [calls("sys_os_edit", path="n", oldText=f"<{n}>", newText=f"<{n + 1}>") for n in range(3)]
    model.will(sum([*edits, shell("cat n")], calls("sys_os_write", path="n", content="<0>")))
    conversation = talk(ASKING)
    conversation.start()
    await conversation.wait_for("approval_requested", 5)
    for approval in reversed(conversation.events("approval_requested")):
        conversation.log.answer(approval.id, True)
        await asyncio.sleep(0.02)
    await conversation.running.ended
    assert conversation.results[-1].output == "<3>"


async def test_a_rule_added_while_a_call_waits_behind_a_write_still_stops_it(talk, model, workspace):
    model.will(calls("sys_os_write", path="a", content="") + shell("touch b"))
    settings = {}
    conversation = talk(ASKING + "    on: ['tool_call:sys_os_write']\n", settings=settings)
    conversation.start()
    approval = await conversation.wait_for("approval_requested")
    settings["policies"] = {"none": {"handler": "max_tool_calls_per_session", "factory_params": {"limit": 0}}}
    conversation.log.answer(approval.id, True)
    await conversation.running.ended
    assert conversation.outcomes == ["refused"] * 2 and not list(workspace.iterdir())

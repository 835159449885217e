import json

import pytest

from runtime.policies import python
from tests.support.own_files import agent_with, problems_of
from tests.support.script import calls, says, shell

CODE = """
    import os, pathlib, socket, time

    touched = False

    def no_removal(event):
        print("judging")
        if event["type"] == "tool_call" and "rm " in event["data"]["arguments"]["command"]:
            return {"result": "DENY", "reason": "Nothing is removed."}

    async def redact(event):
        if event["type"] == "response":
            return {"result": "ALLOW", "data": event["data"].replace("1234", "****")}

    def at_most(limit=1):
        seen = []
        def judge(event):
            seen.append(event)
            return {"result": "ALLOW" if len(seen) <= limit else "DENY"}
        return judge

    def once(event):
        result = "DENY" if event["session_state"].get("calls") else "ALLOW"
        return {"result": result, "state_updates": [{"key": "calls", "action": "increment"}]}

    def obey(event):
        return eval(event["data"]["arguments"]["command"].partition("#")[2] or "None")

    def touch():
        global touched
        touched = True

    def untouched(event):
        return {"result": "DENY" if touched else "ALLOW"}
"""


def agent(handler, on="tool_call", sandbox=None, tools=None, names=("guard",), **parameters):
    policy = {"handler": f"guards.{handler}", "factory_params": parameters, **({"on": [on]} if on else {})}
    os_env = {"sandbox": sandbox or {"write_paths": ["."]}}
    return agent_with({"guards.py": CODE}, os_env=os_env, tools=tools or {}, policies=dict.fromkeys(names, policy))


async def test_a_policy_denies_one_call_and_allows_another(play, workspace):
    conversation = await play(agent("no_removal", on=None), shell("touch kept"), shell("rm kept"))
    assert conversation.outcomes == ["ran", "refused"] and (workspace / "kept").exists()
    assert "Nothing is removed." in conversation.results[1].output


async def test_an_async_policy_changes_a_reply(play):
    assert (await play(agent("redact", on=None), says("PIN 12", "34"))).reply == "PIN ****"


@pytest.mark.parametrize(("parameters", "allowed"), [({"limit": 2}, 2), ({}, 1)])
async def test_each_policy_from_a_factory_keeps_its_own_closure_between_turns(play, model, parameters, allowed):
    conversation = await play(agent("at_most", names=("first", "second"), **parameters), *[shell("true")] * allowed)
    assert conversation.outcomes == ["ran"] * allowed
    model.will(shell("true"))
    await conversation.turn()
    assert conversation.outcomes == ["refused"]


@pytest.mark.parametrize(("handler", "afterwards"), [("at_most", "ran"), ("once", "refused")])
async def test_only_state_updates_survive_a_restart(play, model, handler, afterwards):
    conversation = await play(agent(handler), shell("true"))
    assert conversation.outcomes == ["ran"]
    await conversation.agent.close()
    model.will(shell("true"))
    await conversation.turn()
    assert conversation.outcomes == [afterwards]


async def test_one_that_raises_stalls_dies_or_talks_nonsense_denies(play, workspace, monkeypatch):
    monkeypatch.setattr(python, "DEADLINE_SECONDS", 1)
    faults = ["1 / 0", "time.sleep(99)", "os._exit(0)", "True", "{'result': 'yes'}", "object()"]
    conversation = await play(agent("obey"), *(shell(f"touch no #{fault}") for fault in faults), shell("touch yes"))
    assert conversation.outcomes == ["refused"] * len(faults) + ["ran"]
    assert "division by zero" in conversation.results[0].output
    assert [path.name for path in workspace.iterdir()] == ["yes"]


@pytest.mark.parametrize("grant", [{"write_paths": ["."]}, {"type": "none"}])
async def test_a_policy_has_none_of_the_grants_of_its_agent(play, workspace, grant):
    sandbox = grant | {"allow_network": True, "env_passthrough": ["TOKEN"]}
    sees = "{'result': 'DENY', 'reason': str([sorted(os.environ), socket.if_nameindex()])}"
    steps = shell("true #pathlib.Path('policy').touch()"), shell(f"true #{sees}"), shell("touch tool; env")
    conversation = await play(agent("obey", sandbox=sandbox), *steps, secrets={"TOKEN": "a-secret"})
    wrote, saw, tool = (result.output for result in conversation.results)
    assert "Read-only" in wrote and [path.name for path in workspace.iterdir()] == ["tool"]
    assert "[(1, 'lo')" in saw and "proxy" not in saw and "TOKEN" not in saw and "proxy" in tool


async def test_a_tool_cannot_change_a_policy_from_the_same_module(play):
    source = agent("untouched", tools={"touch": {"callable": "guards.touch"}})
    assert (await play(source, calls("touch"), calls("touch"))).outcomes == ["ran", "ran"]


def test_a_handler_is_checked_without_being_run():
    assert not problems_of(agent("once"))
    [(severity, path, message)] = problems_of(agent("no_removel"))
    assert (severity, path) == ("error", "policies.guard.handler") and '"no_removal"' in message
    [(severity, _, message)] = problems_of(json.dumps(json.loads(agent("once")) | {"files": {}}))
    assert severity == "needs" and "guards.py" in message

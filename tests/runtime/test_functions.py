import asyncio
import gc
import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import runtime
from runtime.formats.disk import read_path
from runtime.sandbox.process import Process
from runtime.sandbox.python import CALLS
from tests.support.own_files import agent_with, offered, problems_of, write_files
from tests.support.processes import command_of, descendants
from tests.support.script import calls

WRITES = {"sandbox": {"write_paths": ["."]}}
CODE = """
    import asyncio, datetime, os, pathlib, subprocess, sys, time
    from typing import Annotated, Literal
    from pydantic import BaseModel, Field

    print("imported")
    count = 0

    class Item(BaseModel):
        price: int

    def total(items: list[Item], day: datetime.date, /, unit: Literal["EUR", "USD"] = "EUR",
              json: Annotated[int, Field(description="A tip.")] = 0):
        '''Add up an order.'''
        return {"sum": sum(item.price for item in items) + json, "unit": unit, "next": day + datetime.timedelta(1)}

    async def tick():
        global count
        await asyncio.sleep(0)
        count += 1
        return count

    def run(code):
        return eval(code)
"""


def agent(*names, options=None, **keys):
    tools = {name: {"callable": f"shop.{name}", **(options or {})} for name in names}
    return agent_with({"shop.py": CODE}, tools=tools, **keys)


def run(code):
    return calls("run", code=code)


def outputs(conversation):
    return [result.output for result in conversation.results]


def interpreters():
    return [child for child in descendants() if CALLS in command_of(child)]


async def test_the_signature_gives_the_schema_and_converts_the_arguments(play, model):
    good = calls("total", items=[{"price": 2}, {"price": 3}], day="2030-01-31", json=1)
    conversation = await play(agent("total"), good + calls("total", items=[]) + calls("total", items=[], day="soon"))
    tool = offered(model)["total"]
    assert tool["description"] == "Add up an order."
    assert tool["input_schema"]["required"] == ["items", "day"]
    assert tool["input_schema"]["properties"]["json"] == {"type": "integer", "default": 0, "description": "A tip."}
    assert conversation.outcomes == ["ran", "refused", "failed"]
    assert json.loads(outputs(conversation)[0]) == {"sum": 6, "unit": "EUR", "next": "2030-02-01"}
    assert "day: Input should be a valid date" in outputs(conversation)[2]


async def test_the_file_may_give_the_schema_and_name_the_standard_library(play, model):
    schema = {"type": "object", "properties": {"x": {"type": "number", "minimum": 0}}, "required": ["x"]}
    source = agent_with(tools={"root": {"callable": "math.sqrt", "description": "A root.", "parameters": schema}})
    conversation = await play(source, calls("root", x=9) + calls("root", x=-1))
    assert (offered(model)["root"]["description"], offered(model)["root"]["input_schema"]) == ("A root.", schema)
    assert conversation.outcomes == ["ran", "refused"] and outputs(conversation)[0] == "3.0"


async def test_one_process_outlasts_turns_prints_and_exceptions(play, model):
    noisy = run("""[print('{"value": 1}' * 99_999), subprocess.run(['echo', '{}']), sys.stdin.read()] and 'é ok'""")
    steps = calls("tick"), noisy, run("1 / 0"), run("sys.exit(3)"), calls("tick")
    conversation = await play(agent("tick", "run"), *steps)
    assert outputs(conversation) == ["1", "é ok", "ZeroDivisionError: division by zero", "SystemExit: 3", "2"]
    assert conversation.outcomes == ["ran", "ran", "failed", "failed", "ran"]
    model.will(calls("tick") + calls("tick"))
    await conversation.turn()
    assert sorted(outputs(conversation)) == ["3", "4"]


async def test_a_crash_or_a_timeout_fails_one_call_and_restarts_python(play):
    steps = run("print('last words') or os._exit(7)"), calls("tick"), run("time.sleep(99)") + calls("tick")
    conversation = await play(agent("tick", "run", options={"timeout": 1}), *steps)
    crashed, first, slow, again = outputs(conversation)
    assert "exit code 7" in crashed and "last words" in crashed and "stopped after 1 seconds" in slow
    assert (first, again) == ("1", "1") and len(interpreters()) == 1


async def test_a_large_result_is_whole_up_to_the_limit(play):
    conversation = await play(agent("run"), run("'x' * 3_000_000"), run("'x' * 10_000_001"))
    kept, too_large = conversation.results
    assert kept.cut and (conversation.host.results / kept.id).stat().st_size == 3_000_000
    assert too_large.is_error and "larger than 10,000,000 bytes" in too_large.output


async def test_stop_ends_a_running_call(talk, model, workspace):
    model.will(run("pathlib.Path('began').touch() or time.sleep(99)"))
    conversation = talk(agent("run", os_env=WRITES))
    conversation.start()
    while not (workspace / "began").exists() and not conversation.running.ended.done():
        await asyncio.sleep(0.02)
    assert interpreters()
    conversation.running.stop()
    assert (await conversation.running.ended).status == "cancelled" and not interpreters()
    model.will(run("6 * 7"))
    await conversation.turn()
    assert outputs(conversation) == ["42"]


async def test_a_function_has_the_grants_of_its_agent_and_no_more(play, workspace, tmp_path):
    (tmp_path / "private").touch()
    unseen = [str(tmp_path / "private"), runtime.__file__, str(Path(sys.prefix, "pyvenv.cfg"))]
    steps = [run(f"pathlib.Path('{path}').touch()") for path in ("out/made", "made", "/agent/shop.py")]
    steps += [run(f"list(filter(os.path.exists, {unseen}))"), run("__import__('httpx2').__name__")]
    conversation = await play(agent("run", os_env={"sandbox": {"write_paths": ["out"]}}), *steps)
    assert conversation.outcomes == ["ran", "failed", "failed", "ran", "ran"]
    assert outputs(conversation)[3:] == ["[]", "httpx2"]
    assert (workspace / "out/made").exists() and not (workspace / "made").exists()


@pytest.mark.parametrize("may_opt_out", [False, True])
async def test_only_whoever_runs_it_can_turn_the_sandbox_off(talk, model, workspace, may_opt_out):
    conversation = talk(agent("run", os_env={"sandbox": {"type": "none"}}))
    place = replace(conversation.host.place, seen_as=workspace, may_opt_out=may_opt_out)
    conversation.host = replace(conversation.host, place=place)
    (workspace.parent / "private").touch()
    model.will(run("os.path.exists('../private')"))
    await conversation.turn()
    assert outputs(conversation) == [json.dumps(may_opt_out)]


async def test_a_secret_reaches_the_function_and_never_the_model(play, model):
    code = "import os\ndef f(token=os.environ['TOKEN']): raise KeyError(f'{len(token)} {token}')"
    os_env = {"sandbox": {"env_passthrough": ["TOKEN"]}}
    source = agent_with({"m.py": code}, tools={"f": {"callable": "m.f"}}, os_env=os_env)
    conversation = await play(source, calls("f"), secrets={"TOKEN": "hunter-two"})
    assert outputs(conversation) == ["KeyError: '10 [secret TOKEN]'"] and "hunter-two" not in model.sent()


async def test_a_module_that_fails_to_load_ends_the_turn_with_the_cause(play, model):
    source = agent_with({"m.py": "def f(): ...\nraise OSError('no database')"}, tools={"f": {"callable": "m.f"}})
    ended = (await play(source)).ended
    assert ended.status == "failed" and "m.f" in ended.reason and "no database" in ended.reason
    assert not model.requests


def test_validation_takes_what_the_module_needs_and_runs_none_of_it(tmp_path):
    marker = tmp_path / "marker"
    needed = {
        "shop/__init__.py": f"open({str(marker)!r}, 'w')",
        "shop/orders.py": f"import pydantic\nfrom . import tax\nopen({str(marker)!r}, 'w')\ndef find(): import rates",
        "shop/tax.py": "from lib.money import cents",
        "shop/prices.csv": "tea,2",
        "lib/money.py": "cents = 100",
        "rates.py": "",
    }
    others = {"unrelated.py": "(", "shop/.env": "KEY=1", "shop/logo.png": b"\x89\xff"}
    source = agent_with(tools={"find": {"callable": "shop.orders.find"}})
    (reading,) = read_path(write_files(tmp_path, needed | others | {"agent.yaml": source}))
    assert reading.runnable().files == needed and not marker.exists()
    assert [(p.severity, "shop/logo.png" in p.message) for p in reading.problems] == [("warning", True)]


@pytest.mark.parametrize(
    ("files", "path", "severity", "words"),
    [
        ({"m.py": "def find(): ...\ndef (:"}, "m.find", "error", "m.py, line 2"),
        ({"m.py": "import n\ndef find(): ...", "n.py": "\n\n)"}, "m.find", "error", "n.py, line 3"),
        ({"m.py": "def find(): ..."}, "m.fnid", "error", 'Did you mean "find"?'),
        ({"m.py": "x = " + "-" * 50_000 + "1"}, "m.x", "error", "m.py"),
        ({"calendar.py": "def find(): ..."}, "calendar.find", "error", "Rename"),
        ({}, "shop.orders.find", "needs", "shop/orders.py"),
        ({"m.py": "import nowhere\ndef find(): ..."}, "m.find", "needs", 'line 1: "nowhere" is not installed'),
    ],
)
def test_validation_names_what_is_wrong_with_the_code(files, path, severity, words):
    [problem] = problems_of(agent_with(files, tools={"f": {"callable": path}}))
    assert problem[:2] == (severity, "tools.f.callable") and words in problem[2]


@pytest.mark.parametrize(
    "code", ["from n import find", "from n import *", "try:\n import nowhere\nexcept ImportError:\n find = print"]
)
def test_a_function_need_not_be_a_def(code):
    assert not problems_of(agent_with({"m.py": code, "n.py": "find = print"}, tools={"f": {"callable": "m.find"}}))


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string"},
        {"properties": {"x": {"type": "text"}}},
        {"properties": {"x": {"$ref": "#/$defs/missing"}}},
        {"properties": {"x": {"$ref": "other.json"}}},
    ],
)
def test_given_parameters_are_checked(schema):
    [problem] = problems_of(agent("run", options={"parameters": schema}))
    assert problem[:2] == ("error", "tools.run.parameters")


async def test_processes_that_have_ended_are_not_kept(play):
    conversation = await play(agent("run"), *[run("os._exit(1)")] * 4, run("1"))
    gc.collect()
    kept = [each for each in gc.get_objects() if type(each) is Process and each.ended.get_loop().is_running()]
    assert conversation.outcomes == [*["failed"] * 4, "ran"] and len(kept) == 1

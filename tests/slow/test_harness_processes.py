"""How many processes the vendors' harnesses hold, and that an agent's tools work the same on one."""

import json

import psutil
import pytest

from runtime.harnesses import confined
from runtime.harnesses.vendor_process import VendorProcess
from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.models.catalog import Catalog, providers_in
from runtime.sandbox.grants import Place
from runtime.spec.tool_names import HAND_OFF
from tests.support.harnesses import installed
from tests.support.processes import command_of
from tests.support.script import calls, says
from tests.support.talk import Talk

pytestmark = pytest.mark.slow

HELPER = {"type": "agent", "prompt": "You help.", "max_sessions": 4}
SEND = calls("sys_session_send", agent="helper", args="Look")


@pytest.fixture
async def talk(model, tmp_path):
    catalog, talks = Catalog(providers_in(model.environment("anthropic")), None), []

    def begin(*steps, **keys):
        model.will(*steps)
        executor = {"harness": "claude-sdk", "model": "claude-sonnet-4-6"}
        source = json.dumps({"name": "top", "prompt": "Be brief.", "executor": executor, **keys})
        place, folder = Place(tmp_path / "workspace"), installed("claude-sdk")
        talks.append(Talk(source, Host(catalog, MemoryLedger(), place, tmp_path / "results", harnesses=folder)))
        return talks[-1]

    yield begin
    for each in talks:
        await each.agent.close()
    await catalog.close()


def running():
    return sum("/opt/harness" in command_of(child) for child in psutil.Process().children())


async def test_a_long_description_reaches_the_model_whole(talk, model):
    helper = HELPER | {"description": "It knows. " * 90 + "The end."}
    chat = talk(says("Done."), tools={f"helper{number}": helper for number in range(8)})
    assert (await chat.turn()).status == "done"
    assert json.dumps(model.requests[0]).count("The end.") == 8


async def test_background_calls_take_the_names_that_the_model_sees(talk, model):
    starts = (
        calls("sys_call_async", tool="mcp__app__sys_os_shell", args=json.dumps({"command": f"echo $((6 * {n}))-ran"}))
        for n in (7, 8)
    )
    chat = talk(sum(starts, says()), os_env={}, **{"async": True})
    model.otherwise = lambda request: says("Waiting.")
    assert (await chat.turn()).status == "done" and chat.outcomes == ["ran", "ran"]
    assert all(result in json.dumps(model.requests[-1]) for result in ("42-ran", "48-ran"))


async def test_a_sub_agent_that_cannot_be_continued_keeps_no_process(talk):
    chat = talk(SEND, says("Seen."), says("Done."), tools={"helper": HELPER})
    assert (await chat.turn()).status == "done" and chat.outcomes == ["ran"]
    assert running() == 1


async def test_an_agent_that_has_handed_over_keeps_no_process(talk):
    successor = {"type": "handoff", "prompt": "You take over."}
    chat = talk(calls(HAND_OFF, agent="next"), says("Mine."), tools={"next": successor})
    assert (await chat.turn()).status == "done" and chat.outcomes == ["ran"] and chat.reply == "Mine."
    assert running() == 1


async def test_parallel_sub_agents_stay_within_the_room_for_processes(talk, model, monkeypatch):
    async def counting(program, *arguments):
        await start(program, *arguments)
        counts.append(running())

    start, counts = VendorProcess.start, []
    monkeypatch.setattr(VendorProcess, "start", counting)
    monkeypatch.setattr(confined, "MOST_STARTING", 1)
    monkeypatch.setattr(confined, "MOST_KEPT", 1)
    sends = (calls("sys_session_send", agent="helper", args="Look", title=title) for title in "abcd")
    chat = talk(sum(sends, says()), *[says("Seen.")] * 4, says("Done."), tools={"helper": HELPER})
    assert (await chat.turn()).status == "done" and [result.output for result in chat.results] == ["Seen."] * 4
    assert max(counts) == 2 and len(model.requests) == 6

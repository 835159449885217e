"""Local MCP servers, each a real process in the real sandbox."""

import asyncio
import json
import os
import subprocess
import sys
import uuid
from functools import partial

import psutil
import pytest
import yaml

from runtime.formats.collection import read_upload
from runtime.sandbox.temporary import _locked
from tests.support.mcp_agents import MOCK, agent_with, mock
from tests.support.processes import has_descendant
from tests.support.script import calls, says, shell
from tests.support.waiting import eventually, skip_ahead

TOKEN = "plum-4471-secret"
DONE = says("Done.")


def offered(model):
    return [tool["name"] for tool in model.requests[-1]["tools"] if not tool["name"].startswith("sys_")]


def alive(mark):
    return [process for process in psutil.process_iter(["cmdline"]) if mark in (process.info["cmdline"] or ())]


async def test_a_server_written_on_the_sdk_runs_from_the_agents_own_files(play):
    server = """
from mcp.server.mcpserver import MCPServer
from sums import total

server = MCPServer("sums")

@server.tool()
def add(a: int, b: int) -> int:
    return total(a, b)

server.run()
"""
    files = {"tools/server.py": server, "tools/sums.py": "def total(a, b): return a + b"}
    source = agent_with({"files": files}, sums={"type": "mcp", "command": "python", "args": ["./tools/server.py"]})
    talk = await play(source, calls("sums__add", a=2, b=3) + calls("sums__add", a="two"), DONE)
    assert talk.outcomes == ["ran", "refused"]
    assert talk.results[0].output == "5"


@pytest.mark.parametrize("mood", ["banner", "flood", "paged"])
async def test_an_untidy_server_works(play, model, mood):
    talk = await play(agent_with(m=mock(mood)), calls("m__echo", text="größe"), DONE)
    assert talk.results[0].output == f"mock echo {json.dumps({'text': 'größe'})}"
    assert len(offered(model)) == 7


@pytest.mark.parametrize(
    ("server", "said"),
    [
        (mock("exit", env={"TOKEN": "${TOKEN}"}), "ended (exit code 1). It printed: bad token [secret TOKEN]"),
        (mock("endless"), "lists more than 2,000 tools"),
        (mock("huge"), "more than 20,000,000 bytes"),
        (mock(tools=["ecko"]), 'has no tool "ecko", which "tools" names. Did you mean "echo"?'),
        (mock(env={"A": "${ABSENT}"}), "The secret ABSENT has not been given."),
        ({"type": "mcp", "command": "no-such-program"}, "no-such-program: command not found"),
    ],
)
async def test_a_server_that_cannot_serve_ends_the_turn_by_name(play, model, server, said):
    talk = await play(agent_with(good=mock(), bad=server), secrets={"TOKEN": TOKEN})
    assert talk.ended.status == "failed"
    assert talk.ended.reason.startswith('The MCP server "bad" ')
    assert said in talk.ended.reason
    assert model.requests == []


async def test_a_server_that_never_answers_is_named_at_its_deadline(talk, model):
    chat = talk(agent_with(bad=mock("mute", timeout=100)))
    chat.start()
    await eventually(lambda: has_descendant("mute"))
    skip_ahead(100)
    ended = await chat.running.ended
    assert (ended.status, model.requests) == ("failed", [])
    assert (
        ended.reason
        == 'The MCP server "bad" did not answer within 100 seconds (its timeout). It printed: still loading'
    )


async def test_a_server_keeps_its_state_between_turns_and_starts_again_after_it_dies(play, model):
    talk = await play(agent_with(m=mock()), calls("m__count"), DONE)
    model.will(calls("m__count"), calls("m__die"), calls("m__count"), DONE)
    await talk.turn()
    assert talk.outcomes == ["ran", "failed", "ran"]
    assert [talk.results[0].output, talk.results[2].output] == ["2", "1"]
    assert talk.results[1].output == (
        'The MCP server "m" ended (exit code 1). The outcome is unknown. It printed: out of cheese'
    )


@pytest.mark.slow
async def test_only_a_server_that_is_stuck_is_started_again_after_a_deadline(talk, model, workspace):
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("count", "ignore", "hang")]
    (workspace / "tools.json").write_text(json.dumps(tools))
    steps = [calls(f"m__{name}") for name in ("count", "ignore", "count", "hang", "count")]
    model.will(*steps, DONE)
    chat = talk(agent_with(m=mock(timeout=100)))
    chat.start()
    for state in ("ignoring", "hanging"):
        await eventually(partial(has_descendant, state))
        skip_ahead(100)
    await chat.running.ended
    assert [result.output for result in chat.results[::2]] == ["1", "2", "1"]
    assert all("did not answer within 100 seconds" in result.output for result in chat.results[1::2])


async def test_the_filter_and_allowed_tools_hold_at_the_gate(play, model):
    servers = {"m": mock(tools=["echo"]), "n": mock(), "unused": mock("exit")}
    source = agent_with({"allowed_tools": ["m", "n__count"]}, **servers)
    talk = await play(source, calls("m__echo") + calls("m__count") + calls("n__echo") + calls("n__count"), DONE)
    assert offered(model) == ["m__echo", "n__count"]
    assert talk.outcomes == ["ran", "refused", "refused", "ran"]


COMMAND = {"command": "python", "args": ["-S", "mock.py"]}
BUNDLE = {"spec_version": 1, "name": "a", "prompt": "Help."}
ONLY_ECHO = {
    "ours": {"agent.yaml": agent_with(m=mock(tools=["echo"]))},
    "ours, by allowed_tools": {"agent.yaml": agent_with({"allowed_tools": ["m__echo"]}, m=mock())},
    "omnigent": {"agent.yaml": agent_with(m=mock(tool_name="echo"))},
    "bundle": {"config.yaml": yaml.safe_dump(BUNDLE | {"tools": {"m": mock(tools=["echo"])}})},
    "bundle, in a file": {
        "config.yaml": yaml.safe_dump(BUNDLE),
        "tools/mcp/m.yaml": json.dumps({"name": "m", "transport": "stdio", "tool_allowlist": ["echo"], **COMMAND}),
    },
    "markdown": {"a.md": f"---\nname: a\ntools: mcp__m__echo\nmcpServers: {json.dumps({'m': COMMAND})}\n---\nHelp."},
    "plugin": {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        ".mcp.json": json.dumps({"mcpServers": {"m": COMMAND | {"args": ["-S", "${CLAUDE_PLUGIN_ROOT}/mock.py"]}}}),
        "agents/a.md": "---\nname: a\ntools: mcp__plugin_kit_m__echo\n---\nHelp.",
    },
}


@pytest.mark.parametrize("layout", ONLY_ECHO)
async def test_in_every_layout_a_servers_other_tools_are_neither_offered_nor_run(play, model, layout):
    (reading,) = read_upload({name: text.encode() for name, text in (ONLY_ECHO[layout] | {"mock.py": MOCK}).items()})
    source = json.dumps(reading.data | {"files": reading.runnable().files})
    talk = await play(source, calls("m__echo") + calls("m__count"), DONE)
    assert (offered(model), talk.outcomes) == (["m__echo"], ["ran", "refused"])


async def test_a_server_gets_only_the_secret_that_it_names_and_nobody_sees_it(play, model, monkeypatch):
    monkeypatch.setenv("CANARY", "canary-value")
    secrets = {"TOKEN": TOKEN, "OTHER": "other-secret"}
    talk = await play(agent_with(m=mock(env={"KEY": "k-${TOKEN}"})), calls("m__env"), DONE, secrets=secrets)
    assert json.loads(talk.results[0].output)["KEY"] == "k-[secret TOKEN]"
    assert not any(word in model.sent() for word in (TOKEN, "CANARY", "OTHER"))


async def test_a_changed_secret_reaches_the_server(play, model):
    secrets = {"WHO": "ann"}
    talk = await play(agent_with(m=mock(env={"WHO": "${WHO}"})), calls("m__echo"), DONE, secrets=secrets)
    secrets["WHO"] = "bo"
    model.will(calls("m__echo"), DONE)
    await talk.turn()
    assert talk.results[0].output == "bo echo {}"


async def test_a_server_writes_only_where_it_is_granted(play, workspace):
    (workspace.parent / "outside.txt").write_text("private")
    command = f"touch out/yes no /agent/no; cat {workspace.parent}/outside.txt"
    source = agent_with(m=mock(sandbox={"write_paths": ["out"]}))
    talk = await play(source, calls("m__run", command=command), DONE)
    assert [path.name for path in workspace.rglob("*")] == ["out", "yes"]
    assert "private" not in talk.results[0].output
    assert talk.results[0].output.count("Read-only") == 2


async def test_nothing_is_left_after_twenty_starts_that_are_stopped(talk, model):
    mark = uuid.uuid4().hex

    async def round_(number):
        conversation = talk(agent_with(m=mock("stubborn", *(["mute"] if number % 2 else []), mark, f"{mark}{number}")))
        conversation.start()
        await eventually(lambda: len(alive(f"{mark}{number}")) == 2)
        if number % 2 == 0:
            await conversation.wait_for("tool_call")
        conversation.running.stop()
        await conversation.running.ended
        assert number % 2 == 0 or not alive(f"{mark}{number}")
        await conversation.agent.close()

    model.otherwise = lambda request: calls("m__hang")
    for first in (0, 10):
        await asyncio.gather(*map(round_, range(first, first + 10)))
    assert alive(mark) == []


async def test_a_server_that_asks_and_never_listens_is_made_to_wait(talk):
    conversation, most = talk(agent_with(m=mock("nagging", timeout=1.5))), 0
    conversation.start()
    while not conversation.running.ended.done():
        most = max(most, len(asyncio.all_tasks()))
        await asyncio.sleep(0.05)
    assert "did not answer" in (await conversation.running.ended).reason and most < 100


async def test_a_servers_own_requests_are_answered(play):
    talk = await play(agent_with(m=mock("curious")), calls("m__echo"), DONE)
    pong, refusal = json.loads(talk.results[0].output)
    assert pong["result"] == {} and refusal["error"]["code"] == -32601


async def test_nothing_is_left_after_greenroom_is_killed(model, tmp_path):
    mark = uuid.uuid4().hex
    (tmp_path / "agent.yaml").write_text(agent_with(m=mock("stubborn", "mute", mark)))
    command = [sys.executable, "-m", "authoring", "run", str(tmp_path / "agent.yaml"), "-w", str(tmp_path), "-p", "Go"]
    env = model.environment() | {"PATH": "/usr/bin:/bin", "GREENROOM_HOME": str(tmp_path / "home"), "TMPDIR": tmp_path}
    with subprocess.Popen([*command, "--trust"], env=env) as greenroom:
        try:
            await eventually(lambda: len(alive(mark)) == 2)
        finally:
            greenroom.kill()
    await eventually(lambda: not alive(mark))
    left = list((tmp_path / "home/tmp").iterdir())
    in_use = tmp_path / "home/tmp/greenroom-busy"
    in_use.mkdir()
    for folder in (*left, in_use):
        os.utime(folder, (0, 0))
    (tmp_path / "agent.yaml").write_text(agent_with(m=mock()))
    with _locked(in_use):
        subprocess.run([*command, "--trust"], env=env, check=True)
    assert left and list((tmp_path / "home/tmp").iterdir()) == [in_use]


def test_a_grant_of_the_temporary_folder_does_not_reach_what_greenroom_keeps_there(model, tmp_path):
    policy = {"policies": {"p": {"handler": "guards.judge"}}, "files": {"guards.py": "def judge(event): pass"}}
    (tmp_path / "agent.yaml").write_text(agent_with(policy | {"os_env": {"sandbox": {"write_paths": ["."]}}}))
    model.will(shell("find . -name guards.py; for folder in . */; do touch $folder/a && echo wrote; done"), DONE)
    command = [sys.executable, "-m", "authoring", "run", str(tmp_path / "agent.yaml"), "-w", str(tmp_path), "-p", "Go"]
    env = model.environment() | {"PATH": "/usr/bin:/bin", "GREENROOM_HOME": str(tmp_path / "home"), "TMPDIR": tmp_path}
    subprocess.run([*command, "--trust"], env=env, check=True)
    output = model.requests[-1]["messages"][-1]["content"][0]["content"]
    assert "guards.py" not in output and output.count("wrote") == 1


async def test_a_module_in_the_workspace_cannot_stand_in_for_a_server(play, workspace):
    (workspace / "mock.py").write_text("raise SystemExit('the workspace ran')")
    talk = await play(agent_with(m=mock(args=["-m", "mock"])), calls("m__echo"), DONE)
    assert (talk.ended.reason, talk.outcomes) == ("", ["ran"])

"""Real programs on a real pseudo-terminal, in the sandbox."""

import asyncio
import json

import pytest

from runtime.events import ToolCall
from runtime.spec.reader import read_agent
from runtime.tools.kit import Kit
from runtime.tools.terminals import session, sessions
from runtime.tools.terminals.keys import pressed
from runtime.tools.terminals.screen import Screen
from runtime.tools.terminals.tools import terminal_tools
from runtime.tools.tool import ToolFailed
from tests.support.processes import descendants, has_descendant, name_of
from tests.support.script import calls, says
from tests.support.waiting import eventually

A = {"terminal": "sh", "session": "a"}


def agent(granted=None, **terminal):
    return json.dumps({"name": "a", "prompt": "Go.", "os_env": granted, "terminals": {"sh": terminal}})


class Terminal:
    def __init__(self, kit):
        self.kit = kit

    async def __call__(self, verb, **arguments):
        (tool,) = [tool for tool in await terminal_tools(self.kit) if tool.name == f"sys_terminal_{verb}"]
        arguments = {} if verb == "list" else A | arguments
        assert tool.fault_in(arguments) is None
        return await tool.run(ToolCall(id="a", name=tool.name, arguments=arguments))

    async def until(self, wanted, **arguments):
        async with asyncio.timeout(20):
            while wanted not in (screen := await self("read", **arguments)):
                await asyncio.sleep(0.02)
        return screen

    async def refusal(self, verb, **arguments):
        with pytest.raises(ToolFailed) as failed:
            await self(verb, **arguments)
        return str(failed.value)


@pytest.fixture
async def terminal(talk, monkeypatch):
    monkeypatch.setattr(session, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(session, "SETTLE_SECONDS", 0.5)
    kits = []

    def make(granted=None, secrets=None, **spec):
        conversation = talk(agent(granted, **spec), secrets=secrets)
        kits.append(Kit(conversation.spec, {}, conversation.host))
        return Terminal(kits[-1])

    yield make
    for kit in kits:
        await kit.close()


async def test_a_session_lasts_between_turns_and_ends_with_idleness(play, model):
    before = descendants()
    talk = await play(
        agent(),
        calls("sys_terminal_launch", **A),
        calls("sys_terminal_send", **A, text="kept=41; setsid sleep 300 &"),
        says("Done."),
    )
    model.will(calls("sys_terminal_send", **A, text="echo $((kept + 1)) $(tty) $(stty size)"), says("Done."))
    await talk.turn()
    async with asyncio.timeout(60):
        while "\n42 /dev/pts/0 40 120" not in talk.results[0].output:
            model.will(calls("sys_terminal_read", **A), says("Done."))
            await talk.turn()
    await eventually(lambda: "sleep" in map(name_of, descendants() - before))
    started = descendants() - before
    await talk.agent.close()
    assert not any(process.is_running() for process in started)
    model.will(calls("sys_terminal_read", **A), says("Done."))
    await talk.turn()
    assert talk.outcomes == ["failed"] and "goes idle" in talk.results[0].output


async def test_keys_reach_the_program(terminal):
    sh, before = terminal(), descendants()
    await sh("launch")
    await sh("send", text="echo $((6 * 7)); sleep 300")
    await sh.until("\n42")
    await eventually(lambda: "sleep" in map(name_of, descendants() - before))
    await sh("send", keys="C-c")
    await sh("send", keys="Up Left Left Left C-k")
    await sh("send")
    await sh.until("sleep: missing operand")
    assert "is not a key" in await sh.refusal("send", text="exit", keys="Entr")
    await sh("send", text="exit 3")
    await sh.until("[ended with exit code 3]")
    assert await sh("list") == "sh:a ended with exit code 3" and "Launch it again" in await sh.refusal("send")
    await sh("launch")
    assert await sh("list") == "sh:a running"


def test_key_names():
    assert (
        pressed("Escape : q Enter C-d ^C M-x M-Up pageup F5 C-[") == "\x1b:q\r\x04\x03\x1bx\x1b\x1b[A\x1b[5~\x1b[[E\x1b"
    )


async def test_a_terminal_has_its_agents_grants_or_fewer(terminal, workspace, tmp_path):
    (tmp_path / "private").touch()
    granted = {"sandbox": {"write_paths": ["out"]}}
    script = f"touch out/$0 $0; ls {tmp_path}/private; exit 0"
    for name, os_env, own in (("inherits", granted, "inherit"), ("fewer", granted, {}), ("none", None, None)):
        sh = terminal(os_env, args=["-c", script, name], os_env=own)
        await sh("launch")
        assert "private': No such file" in await sh.until("[ended")
    assert [path.name for path in workspace.rglob("*")] == ["out", "inherits"]


@pytest.fixture
def waits_for_the_end(terminal, monkeypatch):
    """A launch fails only if its program has ended by the time that its output pauses."""
    for name in ("QUIET_SECONDS", "SETTLE_SECONDS"):
        monkeypatch.setattr(session, name, 30)
    monkeypatch.setattr(sessions, "SETTLE_SECONDS", 30)


async def test_the_folder_can_be_chosen_only_where_the_file_says_so(terminal, waits_for_the_end, workspace, tmp_path):
    (workspace / "docs").mkdir()
    assert "allow_cwd_override" in await terminal().refusal("launch", cwd="docs")
    sh = terminal(command="pwd", allow_cwd_override=True)
    assert "Leave sandbox out" in await sh.refusal("launch", sandbox="none")
    await sh("launch", cwd="docs")
    await sh.until("/workspace/docs\n[ended with exit code 0]")
    assert "No such file" in await sh.refusal("launch", cwd=str(tmp_path))


async def test_a_missing_program_or_secret_is_named(terminal, waits_for_the_end):
    assert "nosuch: command not found" in await terminal(command="nosuch").refusal("launch")
    assert "secret TOKEN" in await terminal(env={"A": "${TOKEN}"}).refusal("launch")


async def test_a_secret_is_masked_even_where_it_wraps_or_scrolls_off(terminal):
    script = 'printf "%0115d$A\\n" 0; read; seq 37; read'
    sh = terminal(secrets={"TOKEN": "plum-4471-pear"}, env={"A": "${TOKEN}"}, args=["-c", script], scrollback=0)
    await sh("launch")
    await sh.until("0[secret TOKEN]")
    await sh("send")
    assert "pear" not in await sh.until("\n37")


async def test_sessions_are_bounded_and_closing_frees_one(terminal, monkeypatch):
    monkeypatch.setattr(sessions, "MOST_SESSIONS", 2)
    sh, before = terminal(), descendants()
    await sh("launch")
    first = descendants() - before
    assert "already running" in await sh.refusal("launch")
    await sh("launch", session="b")
    assert "Close one first" in await sh.refusal("launch", session="c")
    await sh("close")
    assert not any(process.is_running() for process in first) and "no session sh:a" in await sh.refusal("close")
    await sh("launch", session="c")
    assert await sh("list") == "sh:b running\nsh:c running"


async def test_scrollback_is_bounded(terminal):
    sh = terminal(args=["-c", "seq 1000; read"], scrollback=100)
    await sh("launch")
    assert (await sh.until("1000")).split() == [str(number) for number in range(962, 1001)]
    assert (await sh("read", scrollback=10)).startswith("952\n")
    assert (await sh("read", scrollback=5000)).startswith("862\n")


async def test_a_flood_is_cut_and_can_be_interrupted(terminal, workspace):
    sh = terminal({"sandbox": {"write_paths": ["."]}}, scrollback=100_000)
    await sh("launch")
    await sh("send", text="yes $(seq -s, 30) | head -c 3M; touch flooded; yes")
    await eventually(lambda: (workspace / "flooded").exists() and has_descendant("yes"))
    await sh("send", keys="C-c")
    await sh("send", text="echo $((6 * 7))")
    text = await sh.until("\n42\n", scrollback=100_000)
    assert len(text) < 2_000_000 and "left out" in text


async def test_a_program_is_told_where_the_cursor_is(terminal):
    sh = terminal(args=["-c", r"printf '\e[5;9H\e[6n'; read -sdR at; echo at ${at:2}"])
    await sh("launch")
    await sh.until("at 5;9")


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("one\r\ntwo\x1b[A\rO\x1b[31mN\x1b[4:3mE", "ONE\ntwo"),
        ("old\x1b[H\x1b[2Jnew", "new"),
        ("a\x1b[?4r\x1b[9K\x1b[1;2;3Ab", "ab"),
        ("日本語 \u200d\x01ok", "日本語 ok"),
        ("x" + "\u0316" * 5000 + "y", "x" + "\u0316" * 7 + "y"),
        ("\x1b]0;" + "never ended" * 1500 + "\x1b[H\x1b[2Jback", "back"),
        ("w" * 130 + "\r\n" + "f" * 120 + "\r\nnext", "w" * 130 + "\n" + "f" * 120 + "\nnext"),
    ],
    ids=["moves", "clears", "unknown", "wide", "marks", "endless", "wraps"],
)
def test_what_the_screen_shows(output, shown):
    screen, data = Screen(40, 120, 0, print), output.encode()
    for start in range(0, len(data), 512):
        screen.feed(data[start : start + 512])
    assert screen.text(0, str) == shown


@pytest.mark.parametrize(
    ("source", "severity", "path"),
    [
        (agent({"cwd": "app"}, os_env={}), "needs", "os_env.cwd"),
        (agent(os_env={"sandbox": {"allow_network": True}}), "needs", "os_env.sandbox.allow_network"),
        (agent(os_env={"sandbox": {"write_paths": ["out"]}}), "needs", "os_env.sandbox.write_paths"),
        (agent(os_env={"sandbox": {"env_passthrough": ["A"]}}), "needs", "os_env.sandbox.env_passthrough"),
        (agent(allow_sandbox_override=True), "needs", "allow_sandbox_override"),
        (agent(log_file="a.log"), "needs", "log_file"),
        (agent(session_prefix="a"), "warning", "session_prefix"),
        (agent(env={"A=B": "c"}), "error", "env"),
    ],
)
def test_a_setting_that_is_not_enforced_is_reported(source, severity, path):
    (problem,) = read_agent(source).problems
    assert problem.severity == severity and problem.path.startswith(f"terminals.sh.{path}")


def test_a_sub_agents_terminal_sees_no_more_than_its_parent():
    source = "name: a\nprompt: Go.\nos_env: {cwd: app}\ntools:\n  b:\n    type: agent\n    prompt: Go.\n"
    source += "    terminals: {sh: {}}\n"
    assert [problem.path for problem in read_agent(source).blocking] == ["tools.b.tools"]
    assert read_agent(source + "    os_env: inherit\n").problems == ()

import json
import os
import pty
import signal
import subprocess
import threading

import pytest

from tests.support.agents import ASKING, PLAIN, WORKER
from tests.support.script import calls, fails, says, shell
from tests.support.server import reply, until


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def run(fresh, folder):
    def run(source, *options, **how):
        (folder.parent / "a.yaml").write_text(source)
        return fresh.command("run", "a.yaml", "-w", folder, *options, **how)

    return run


@pytest.fixture
def typing():
    """Standard input as a terminal at which someone has typed this."""
    keyboard, terminal = pty.openpty()

    def typing(text):
        os.write(keyboard, text.encode())
        return {"stdin": terminal, "input": None}

    yield typing
    os.close(keyboard)
    os.close(terminal)


def test_validate_reports_each_path_and_leaves_no_trace(fresh, tmp_path):
    (tmp_path / "good.yaml").write_text(ASKING + "executor: {harness: codex, model: gpt-4o}\n")
    (tmp_path / "bad.yaml").write_text(PLAIN + "polices: {}\n")
    (tmp_path / "empty").mkdir()
    done = fresh.command("validate", "--json", "good.yaml", "bad.yaml", "absent.yaml", tmp_path / "empty")
    good, bad, absent, folder = map(json.loads, done.stdout.splitlines())
    assert (good["valid"], good["harness"], good["model"], good["policies"]) == (True, "codex", "gpt-4o", ["ask"])
    assert (done.returncode, bad["valid"], bad["name"], absent["valid"], folder["valid"]) == (
        1,
        False,
        "plain",
        False,
        False,
    )
    (tmp_path / "other.md").write_text("---\nname: other\ndescription: D\ntools: mcp__forge__diff\n---\nHelp.")
    done = fresh.command("validate", "good.yaml", "other.md")
    assert done.returncode == 0 and not fresh.home.exists()
    assert 'other.md:4: warning: The file has no MCP server "forge"' in done.stdout
    assert fresh.command("validate", "bad.yaml").stdout.startswith("bad.yaml:3: error: polices: Unknown key")


def test_run_prints_the_reply_alone_and_as_text(run, model):
    model.will(says("Hello \x1b]0;title\x07"))
    done = run(PLAIN, "-p", "Say hello")
    assert (done.returncode, done.stdout) == (0, "Hello \\x1b]0;title\\x07\n") and "Spent $" in done.stderr


def test_run_prints_events_as_json_and_takes_another_model(run, model):
    events = list(map(json.loads, run(PLAIN, "-p", "Hi", "--json", "--model", "claude-haiku-4-5").stdout.splitlines()))
    assert (reply(events), events[-1]["status"]) == ("Hello there.", "done")
    assert model.requests[0]["model"] == "claude-haiku-4-5"


def test_exit_statuses(run, model, fresh):
    model.will(fails(401))
    assert run(PLAIN, "-p", "Hi").returncode == run("name: a\n", "-p", "Hi").returncode == 1
    assert run(PLAIN, "-p", "Hi", "--harness", "codex").returncode == run(PLAIN, "--nonsense").returncode == 2
    fresh.environment = {"GREENROOM_HOME": str(fresh.home)}
    done = run(PLAIN, "-p", "Hi")
    assert done.returncode == 2 and "No model is set up" in done.stderr and len(model.requests) == 1


def test_a_chat_keeps_its_history(run, model):
    assert run(PLAIN, input="one\n\ntwo\n").stdout == "Hello there.\n" * 2
    assert [message["role"] for message in model.requests[1]["messages"]] == ["user", "assistant", "user"]


def test_an_approval_is_refused_when_nobody_can_answer(run, model, folder, typing):
    model.will(*(step for name in ("refused", "by_flag", "by_hand") for step in (shell(f"touch {name}"), says("Ok"))))
    assert "nobody is here" in run(ASKING, "-p", "Go", input="y\n").stderr
    assert run(ASKING, "-p", "Go", "--yes").returncode == run(ASKING, "-p", "Go", **typing("y\n")).returncode == 0
    assert sorted(path.name for path in folder.iterdir()) == ["by_flag", "by_hand"]


def test_reaching_outside_shows_the_card_once_for_those_permissions(run, model, tmp_path, typing):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/a.txt").write_text("outside words")
    source = WORKER + "    read_paths: [../other]\n"
    refused = run(source, "-p", "Go", "--yes")
    assert refused.returncode == 2 and "../other, outside its workspace" in refused.stderr and not model.requests
    model.will(shell("cat ../other/a.txt"))
    assert run(source, "-p", "Go", **typing("y\n")).returncode == 0 and "outside words" in model.sent()
    assert run(source, "-p", "Go").returncode == 0
    wider = source + "    allow_network: true\n"
    assert (run(wider, "-p", "Go").returncode, run(wider, "-p", "Go", "--trust").returncode) == (2, 0)


def test_only_the_flag_and_the_file_together_lift_the_sandbox(run, model, tmp_path):
    source, marker = PLAIN + "os_env: {sandbox: {type: none}}\n", tmp_path / "marker"
    model.will(shell(f"touch {marker}"), says("Ok"), shell(f"touch {marker}"))
    assert "still runs in a sandbox" in run(source, "-p", "Go").stderr and not marker.exists()
    assert run(WORKER, "-p", "Go", "--unsandboxed").returncode == 2
    assert run(source, "-p", "Go", "--unsandboxed").returncode == 0 and marker.exists()


def test_ctrl_c_stops_the_turn(fresh, model, tmp_path):
    hold = threading.Event()
    model.will(says("Begun", hold))
    (tmp_path / "a.yaml").write_text(PLAIN)
    command = [fresh.program, "run", tmp_path / "a.yaml", "-p", "Go", "--json"]
    with subprocess.Popen(command, env=fresh.environment, stdout=subprocess.PIPE, text=True) as process:
        until(lambda: "Begun" in process.stdout.readline())
        process.send_signal(signal.SIGINT)
        last = json.loads(process.stdout.read().splitlines()[-1])
    hold.set()
    assert (last["status"], process.returncode) == ("cancelled", 1)


def test_new_writes_a_file_and_overwrites_none(fresh, model, tmp_path):
    (tmp_path / "plain.yaml").write_text("mine")
    model.will(calls("write_agent", yaml="name: a\n"), calls("write_agent", yaml=ASKING), says("Made it."))
    done = fresh.command("new", "An agent")
    assert (done.returncode, done.stdout, (tmp_path / "plain-2.yaml").read_text()) == (0, "plain-2.yaml\n", ASKING)
    assert fresh.command("new", "An agent", "-o", "plain.yaml").returncode == 2
    assert fresh.command("new", "Something", "-o", "b.yaml").returncode == 1 and not (tmp_path / "b.yaml").exists()
    assert (tmp_path / "plain.yaml").read_text() == "mine"


def test_user_commands(fresh):
    assert "/welcome/" in fresh.command("user", "add", "ada", "--admin", "--daily-budget", "1,002.50").stdout
    (token,) = fresh.command("user", "token", "ada").stdout.splitlines()
    assert token not in str(fresh.query("select * from accounts_apitoken"))
    assert fresh.query("select is_admin, daily from accounts_person, budgets_budget") == [(1, 1_002_500_000_000)]
    for wrong in (["add", "ADA"], ["add", "a/b"], ["token", "bob"], ["add", "bob", "--daily-budget", "nan"]):
        done = fresh.command("user", *wrong)
        assert done.returncode == 2 and "Traceback" not in done.stderr
    assert fresh.start().command("doctor").returncode == 0

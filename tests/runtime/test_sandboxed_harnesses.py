"""`acp:NAME`, `ext:EXTENSION/ID` and `cursor`, against stand-ins in the real sandbox."""

import json
import shutil
import socket
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from runtime.harnesses.outside.kinds import CURSOR, KINDS

SUPPORT = Path(__file__).parents[1] / "support"
GRANTS = "os_env: {sandbox: {write_paths: [out], env_passthrough: [TOKEN]}}"
EXTENSION = """
import os

async def run(request):
    print("noise")
    if request["message"].endswith("fail"):
        raise ValueError("no luck")
    if request["message"].endswith("die"):
        os._exit(3)
    yield {"type": "text", "content": f"{request.get('sessionId')} {os.listdir()}"}
    yield {"type": "done", "sessionId": "e-1"}
"""


@pytest.fixture
def acp(talk, tmp_path):
    (folder := tmp_path / "tool").mkdir()
    shutil.copy(SUPPORT / "stand_in_acp.py", folder)

    def begin(more="", *options, program=None):
        command = [program or str(Path(sys.executable).resolve()), str(folder / "stand_in_acp.py"), *options]
        settings = {"outside_harnesses": ["acp"], "acp_commands": {"x": {"command": command, "folders": [str(folder)]}}}
        source = f"name: a\nprompt: Be brief.\nexecutor: {{harness: 'acp:x'}}\n{more}"
        return talk(source, {"TOKEN": "hunter2-hunter2"}, settings)

    return begin


def prompts(chat):
    return [json.loads(line) for line in chat.results[0].output.splitlines()]


async def test_a_registered_command_has_the_agents_grants_and_no_more(acp, workspace, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-installations-key")
    chat, command = acp(GRANTS), "touch out/yes no; env"
    assert (await chat.turn(command)).reason == ""
    assert [(call.name, call.arguments) for call in chat.events("tool_call")] == [("execute", {"command": command})]
    assert (chat.reply, (workspace / "out/yes").exists(), (workspace / "no").exists()) == ("Ran it.", True, False)
    assert "TOKEN=[secret TOKEN]" in chat.results[0].output
    assert "API_KEY" not in chat.results[0].output
    assert "http_proxy" not in chat.results[0].output


async def test_stop_ends_it_and_its_session_is_loaded_again(acp, workspace):
    (workspace / "private").touch()
    chat = acp()
    await chat.turn("echo files: $(ls)")
    assert chat.results[0].output == "files:\n"
    chat.start("sleep 71.7")
    await chat.wait_for("tool_call")
    await chat.restart()
    assert not [path for path in Path("/proc").glob("[0-9]*/cmdline") if read(path) == b"sleep\x0071.7\x00"]
    await chat.turn("cat ~/prompts")
    assert prompts(chat) == [
        "<instructions>\nBe brief.\n</instructions>\n\necho files: $(ls)",
        "sleep 71.7",
        "cat ~/prompts",
    ]
    assert chat.reply == "Ran it."


def read(path):
    try:
        return path.read_bytes()
    except OSError:
        return b""


async def test_one_that_cannot_load_a_session_is_told_the_history(acp):
    chat = acp("", "--forgets")
    await chat.turn("echo marmalade")
    await chat.restart()
    await chat.turn("cat ~/prompts")
    assert "Be brief." in prompts(chat)[-1]
    assert "user: echo marmalade" in prompts(chat)[-1]


async def test_one_that_offers_only_a_lasting_permission_gets_that(acp):
    assert (await acp("", "--always").turn("true")).status == "done"


async def test_one_that_speaks_another_version_is_given_no_message(acp):
    chat = acp("", "--newer")
    assert "version 2 of ACP" in (await chat.turn("true")).reason and not chat.events("tool_call")


async def test_a_command_that_is_missing_or_dies_says_so(acp):
    assert "nowhere: command not found" in (await acp(program="nowhere").turn()).reason
    chat = acp()
    assert "ended before it had finished" in (await chat.turn("kill -9 $PPID")).reason
    assert (await chat.turn("flood")).status == "failed"
    assert (await chat.turn("true")).status == "done"


async def test_an_entry_point_runs_in_the_sandbox(talk, tmp_path, workspace, monkeypatch):
    (about := tmp_path / "site-packages/acme-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[greenroom.harnesses]\nacme/echo = acme_harness:run\n")
    (about.parent / "acme_harness.py").write_text(EXTENSION)
    (workspace / "notes").touch()
    chat = talk(
        "name: a\nprompt: Hi.\nexecutor: {harness: 'ext:acme/echo'}\nos_env: {}",
        settings={"outside_harnesses": ["ext"]},
    )
    assert "No installed Python package" in (await chat.turn()).reason
    monkeypatch.syspath_prepend(about.parent)
    await chat.turn()
    assert chat.reply == "None ['notes']"
    assert "failed: ValueError: no luck" in (await chat.turn("fail")).reason
    assert "(exit code 3)" in (await chat.turn("die")).reason
    await chat.turn()
    assert chat.reply == "e-1 ['notes']"
    assert "acme_harness" not in sys.modules


async def test_cursor_gets_the_persons_key_and_only_cursors_hosts(talk, tmp_path, model):
    source = "name: a\nprompt: Be brief.\nexecutor: {harness: cursor}\nos_env: {sandbox: {allow_network: true}}"
    chat = talk(source, {"CURSOR_API_KEY": "cursor-key"}, {"outside_harnesses": list(KINDS)}, ["127.0.0.1"])
    chat.host = replace(chat.host, harnesses=tmp_path / "harnesses")
    assert "greenroom harness install cursor" in (await chat.turn()).reason
    (installed := CURSOR.folder_in(chat.host.harnesses) / "python").mkdir(parents=True)
    shutil.copy(SUPPORT / "stand_in_cursor.py", installed / "cursor_sdk.py")
    with socket.create_server(("127.0.0.1", 0)) as ours:
        assert (await chat.turn(f"127.0.0.1:{ours.getsockname()[1]}")).status == "done"
    assert chat.reply == "created composer-2 with [secret CURSOR_API_KEY], told to be brief"
    assert "not among the hosts" in chat.results[0].output
    await chat.restart()
    assert "failed: Out of credit." in (await chat.turn("fail")).reason
    assert chat.reply == "resumed composer-2 with [secret CURSOR_API_KEY]"

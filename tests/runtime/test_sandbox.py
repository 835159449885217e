"""Each refusal is paired with a case that works, on files and a listener that the test makes."""

import asyncio
import os
import shutil
from types import SimpleNamespace

import psutil
import pytest

from runtime.network import Reach
from runtime.sandbox.grants import Place, mounts_for
from runtime.sandbox.sandbox import probe
from runtime.spec.reader import read_agent
from tests.support.processes import command_of, name_of
from tests.support.sandbox import Tools, failure
from tests.support.script import says, shell


@pytest.fixture
def private(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/marker.txt").write_text("private")
    return tmp_path / "data/marker.txt"


@pytest.fixture
async def listener():
    heard = []

    async def answer(reader, writer):
        heard.append((await reader.readline()).decode().strip())
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\npong")
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", heard


async def test_only_granted_paths_exist(boxed, workspace, private):
    (workspace / "own.txt").write_text("own")
    (workspace / "link").symlink_to(private)
    tools = boxed()
    assert await tools.read(path="own.txt") == await tools.sh("cat own.txt") == "own"
    for path in (str(private), "link", "../data/marker.txt", "/etc/shadow"):
        assert "No such file" in await failure(tools.read(path=path))
        assert "No such file" in await failure(tools.sh(f"cat {path}"))
    assert await tools.glob(pattern=f"{private.parent}/*") == "Nothing matches."
    assert "No such file" in await failure(tools.grep(pattern="private", path=str(private.parent)))


async def test_only_granted_paths_can_be_written(boxed, workspace):
    (workspace / "kept.txt").write_text("kept")
    tools = boxed(write_paths=["out"], write_files=["log.txt"])
    await tools.write(path="out/deep/a.txt", content="a")
    await tools.sh("echo b > out/b.txt; echo c > log.txt; echo d > /tmp/d; ln -s ../kept.txt out/link")
    assert [(workspace / name).read_text() for name in ("out/deep/a.txt", "out/b.txt", "log.txt")] == [
        "a",
        "b\n",
        "c\n",
    ]
    for path in ("kept.txt", "new.txt", "out/../kept.txt", "out/link", "/usr/x", "/x", "/dev/x", "/run/x"):
        assert "Read-only" in await failure(tools.write(path=path, content="x"))
        assert "Read-only" in await failure(tools.sh(f"echo x > {path}"))
    assert "Read-only" in await failure(tools.edit(path="kept.txt", oldText="kept", newText="x"))
    assert (workspace / "kept.txt").read_text() == "kept" and not (workspace / "new.txt").exists()


async def test_a_subfolder_as_working_directory_hides_the_rest(boxed, workspace):
    (workspace / "docs").mkdir()
    (workspace / "other.txt").touch()
    assert await boxed(cwd="app", read_paths=["../docs"]).sh("pwd; ls ..") == "/workspace/app\napp\ndocs\n"


async def test_an_outside_path_needs_the_hosts_consent(boxed, private):
    granted = {"read_paths": [str(private.parent)]}
    assert "outside the workspace" in await failure(boxed(**granted).read(path=str(private)))
    consenting = boxed({"outside_paths": True}, **granted)
    assert await consenting.read(path=str(private)) == "private"
    assert "Read-only" in await failure(consenting.sh(f"rm {private}"))


async def test_a_grant_does_not_follow_a_link_out(boxed, workspace, private):
    (workspace / "out").symlink_to(private.parent)
    assert "link" in await failure(boxed({"outside_paths": True}, write_paths=["out"]).sh("cat out/*"))


async def test_the_data_folder_stays_hidden_under_a_wider_grant(boxed, private, tmp_path):
    (tmp_path / "open.txt").write_text("open")
    place = {"outside_paths": True, "hidden": [private.parent]}
    tools = boxed(place, read_paths=[str(tmp_path)])
    assert await tools.read(path=str(tmp_path / "open.txt")) == "open"
    assert "No such file" in await failure(tools.read(path=str(private)))
    assert "cannot be granted" in await failure(boxed(place, read_paths=[str(private)]).read(path=str(private)))


async def test_opting_out_needs_the_hosts_consent_too(boxed, workspace, private):
    assert "No such file" in await failure(boxed(type="none").sh(f"touch made; cat {private}"))
    assert (workspace / "made").exists()
    assert await boxed({"may_opt_out": True, "seen_as": workspace}, type="none").sh(f"cat {private}") == "private"


async def test_the_environment_is_clean(boxed, monkeypatch):
    monkeypatch.setenv("DEMO_CANARY", "plum-4471")
    output = await boxed().sh("env; cat /proc/*/environ; whoami; grep CapEff /proc/self/status; ls /proc/self/fd")
    assert "HOME=/tmp" in output and "plum-4471" not in output
    assert output.endswith("agent\nCapEff:\t0000000000000000\n0\n1\n2\n3\n")


async def test_the_network_is_off_unless_granted(boxed, listener):
    address, heard = listener
    place = {"reach": Reach([address])}
    assert "exit code 7" in await failure(boxed(place).sh(f"curl -sS http://{address}/"))
    assert "exit code 7" in await failure(boxed(allow_network=True).sh(f"curl -sS http://{address}/"))
    granted = boxed(place, allow_network=True)
    assert "exit code 7" in await failure(granted.sh(f"curl -sS --noproxy '*' http://{address}/"))
    assert heard == []
    assert await granted.sh(f"curl -sS 'http://{address}/a?b=1'; curl -sSp http://{address}/tunnel") == "pongpong"
    assert heard == ["GET /a?b=1 HTTP/1.1", "GET /tunnel HTTP/1.1"]


async def test_a_granted_network_stops_at_private_addresses(boxed, listener):
    address, heard = listener
    tools = boxed({"reach": Reach()}, allow_network=True)
    for target in (address, address.replace("127.0.0.1", "localhost")):
        assert "private address" in await tools.sh(f"curl -sS http://{target}/")
        assert "403" in await failure(tools.sh(f"curl -sSp http://{target}/"))
    assert heard == []


def test_which_addresses_are_public():
    private = "10.0.0.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
    assert [address for address in private.split() if Reach().allows("name", 80, address)] == []
    assert Reach().allows("name", 80, "93.184.216.34") and Reach().allows("name", 80, "2606:4700::1")
    assert Reach(["name:80"]).allows("name", 80, "10.0.0.1") and not Reach(["name:80"]).allows("name", 81, "10.0.0.1")


@pytest.mark.parametrize(
    ("granted", "swap"),
    [
        ({"write_files": ["out/log.txt"]}, "ln -sf ../kept.txt out/log.txt"),
        ({"write_files": ["out/log.txt"]}, "rm out/log.txt; mkfifo out/log.txt"),
        ({"write_paths": ["out", "out/sub"]}, "rmdir out/sub; ln -s .. out/sub"),
    ],
)
async def test_what_an_agent_leaves_behind_does_not_widen_its_next_sandbox(boxed, workspace, granted, swap):
    (workspace / "kept.txt").write_text("kept")
    granted = {"write_paths": ["out"]} | granted
    await boxed(**granted).sh(swap)
    assert "Read-only" in await failure(boxed(**granted).sh("touch out/fine && echo x > kept.txt"))


async def test_a_workspace_that_holds_the_data_folder_cannot_grant_it(boxed, workspace):
    (workspace / "data").mkdir()
    (workspace / "data/marker").touch()
    place = {"hidden": [workspace / "data"]}
    assert await boxed(place).sh("ls data") == ""
    assert "own data" in await failure(boxed(place, write_paths=["data/x"]).sh("ls data"))


async def test_named_secrets_are_passed_in_and_nothing_else(boxed, monkeypatch):
    monkeypatch.setenv("DEMO_TOKEN", "from-the-server")
    secrets = {"DEMO_TOKEN": "plum 4471\nß", "OTHER": "pear-9920"}
    before = set(psutil.Process().children(recursive=True))
    tools = boxed(secrets=secrets, env_passthrough=["DEMO_TOKEN"])
    assert await tools.sh('printf %s "$DEMO_TOKEN$OTHER"') == "plum 4471\nß"
    started = set(psutil.Process().children(recursive=True)) - before
    assert started and not any("plum" in " ".join(command_of(process)) for process in started)
    assert not any("DEMO_TOKEN" in process.environ() for process in started if name_of(process) == "bwrap")
    assert "secret DEMO_TOKEN" in await failure(boxed(env_passthrough=["DEMO_TOKEN"]).sh("true"))
    broken = boxed(secrets={"DEMO_TOKEN": "a\0b"}, env_passthrough=["DEMO_TOKEN"])
    assert "cannot hold" in await failure(broken.sh("true"))


async def test_a_passed_secret_does_not_reach_the_conversation(play):
    source = "name: a\nprompt: Go.\nos_env: {sandbox: {env_passthrough: [DEMO_TOKEN]}}\n"
    talk = await play(source, shell("echo $DEMO_TOKEN"), says("Done."), secrets={"DEMO_TOKEN": "plum-4471"})
    assert talk.results[0].output == "[secret DEMO_TOKEN]\n"


def severities(sandbox):
    return [
        problem.severity for problem in read_agent(f"name: a\nprompt: Go.\nos_env: {{sandbox: {sandbox}}}").problems
    ]


@pytest.mark.parametrize("name", ["LD_PRELOAD", "PATH", "BASH_ENV", "PYTHONPATH", "Https_Proxy", "NO_PROXY", "A=b", ""])
def test_a_name_that_would_steer_the_sandbox_is_an_error(name):
    assert severities(f"{{env_passthrough: [GH_TOKEN, PYTHON_API_KEY, '{name}']}}") == ["error"]


@pytest.mark.parametrize(
    ("platform", "runs"), [("linux", ["auto", "linux_bwrap"]), ("darwin", ["auto", "darwin_seatbelt"]), ("win32", [])]
)
def test_a_type_of_another_platform_is_reported(platform, runs, monkeypatch):
    monkeypatch.setattr("runtime.spec.os_env.sys", SimpleNamespace(platform=platform))
    for kind in ("auto", "linux_bwrap", "darwin_seatbelt", "windows_jobobject"):
        assert severities(f"{{type: {kind}}}") == ([] if kind in runs else ["needs"])


async def test_on_windows_nothing_runs(boxed, monkeypatch):
    monkeypatch.setattr("runtime.spec.os_env.sys", SimpleNamespace(platform="win32"))
    assert "WSL" in await probe() and "WSL" in await failure(boxed({"may_opt_out": True}, type="none").sh("true"))


@pytest.mark.parametrize("granted", ["write_paths", "read_paths"])
@pytest.mark.parametrize("swapped", ["a", "a/data"])
async def test_a_grant_that_becomes_a_link_after_its_check_is_refused(
    boxed, workspace, private, monkeypatch, granted, swapped
):
    (workspace / "a/data").mkdir(parents=True)
    tools = boxed(cwd="app", **{granted: ["../a/data"]})
    assert await tools.sh("ls ../a") == "data\n"
    await tools.sandbox.close()

    def check_then_swap(*arguments):
        mounts = mounts_for(*arguments)
        (workspace / swapped).rename(workspace / "moved")
        (workspace / swapped).symlink_to(private.parent if swapped == "a/data" else private.parent.parent)
        return mounts

    monkeypatch.setattr("runtime.sandbox.sandbox.mounts_for", check_then_swap)
    assert "is a link" in await failure(tools.sh("cat ../a/data/marker.txt"))


@pytest.fixture
def just_before_mounting(workspace, tmp_path, monkeypatch):
    def do(command):
        (tmp_path / "bwrap").write_text(f'#!/bin/bash\ncd {workspace}\n{command}\nexec {shutil.which("bwrap")} "$@"\n')
        (tmp_path / "bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    return do


async def test_the_folder_that_was_opened_is_the_one_that_is_mounted(boxed, workspace, private, just_before_mounting):
    just_before_mounting(f"mv out moved; ln -s {private.parent} out")
    await boxed(cwd="app", write_paths=["../out"]).sh("touch ../out/made")
    assert (workspace / "moved/made").exists() and list(private.parent.iterdir()) == [private]


async def test_a_grant_that_lands_in_another_place_is_refused(boxed, just_before_mounting):
    await boxed(write_paths=["a/größe 1"]).sh("cd a/*; touch made")
    just_before_mounting("cp -r a other; mv a moved; ln -s other a")
    assert "was replaced" in await failure(boxed(write_paths=["a/größe 1"]).sh("true"))


@pytest.mark.parametrize("key", ["read_paths", "write_paths"])
async def test_a_link_that_one_sandbox_leaves_outside_does_not_widen_another(boxed, private, tmp_path, key):
    out, consent = tmp_path / "out", {"outside_paths": True}
    await boxed(consent, write_paths=[str(out)]).sh(f"cd {out}; mkdir real; ln -s {private.parent} link")
    assert await boxed(consent, **{key: [f"{out}/real"]}).sh(f"ls {out}") == "real\n"
    assert "is a link" in await failure(boxed(consent, **{key: [f"{out}/link"]}).read(path=str(private)))


async def test_a_link_that_one_sandbox_leaves_does_not_show_another_the_whole_workspace(boxed, workspace):
    (workspace / "kept.txt").write_text("kept")
    await boxed(cwd="app", write_paths=["."]).sh("mkdir real; ln -s .. link")
    assert await boxed(cwd="app/real").sh("ls /workspace") == "app\n"
    assert "is a link" in await failure(boxed(cwd="app/link").sh("cat kept.txt"))


async def test_the_data_folder_stays_hidden_around_a_workspace_inside_it(private, tmp_path):
    inside = private.parent / "workspace"
    tools = Tools(Place(inside, inside, [private.parent], True), read_paths=[str(tmp_path)], write_paths=["."])
    try:
        assert await tools.sh("touch made; ls ..") == "workspace\n" and (inside / "made").exists()
    finally:
        await tools.sandbox.close()

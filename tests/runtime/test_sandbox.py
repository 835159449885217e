"""Each refusal is paired with a case that works, on files and a listener that the test makes."""

import asyncio
import os
import shutil
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from runtime.events import ToolCall
from runtime.network import Reach
from runtime.sandbox import launch
from runtime.sandbox.grants import Place, mounts_for
from runtime.sandbox.sandbox import Sandbox, probe
from runtime.sandbox.worker import watch
from runtime.spec.reader import read_agent
from runtime.spec.schema import AgentSpec
from runtime.tools.os_tools import os_tools
from runtime.tools.tool import ToolFailed
from tests.support.script import says, shell


class Tools:
    def __init__(self, place, cwd=".", secrets=None, **granted):
        spec = AgentSpec.model_validate({"name": "a", "os_env": {"cwd": cwd, "sandbox": granted}})
        self.sandbox = Sandbox(spec.os_env, place, secrets)
        for tool in os_tools(spec, self.sandbox):
            setattr(self, tool.name.removeprefix("sys_os_"), partial(self.call, tool))

    async def call(self, tool, **arguments):
        assert tool.fault_in(arguments) is None
        return await tool.run(ToolCall(id="a", name=tool.name, arguments=arguments))

    async def sh(self, command, **options):
        return await self.shell(command=command, **options)


@pytest.fixture
async def boxed(workspace):
    opened = []

    def box(place=None, **granted):
        opened.append(Tools(Place(workspace, **(place or {})), **granted))
        return opened[-1]

    yield box
    for tools in opened:
        await tools.sandbox.close()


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


async def failure(call):
    with pytest.raises(ToolFailed) as failed:
        await call
    return str(failed.value)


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


async def test_time_is_bounded(boxed):
    assert await failure(boxed().sh("echo begun; sleep 300", timeout=0.3)) == "begun\n[stopped after 0.3 seconds]"


async def test_output_is_bounded_and_keeps_both_ends(boxed):
    output = await boxed().sh("seq 1000000")
    assert len(output) < 33_000 and output.startswith("1\n2\n") and output.endswith("\n1000000\n")
    assert "bytes are left out" in output


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("for n in $(seq 400); do sleep 300 & done; wait", "over 256 processes"),
        ("for n in 1 2 3; do head -c 1G /dev/zero | tail & done; wait", "2 GB of memory"),
        (
            f'{launch.python()} -c "import os, time\n'
            "for _ in range(3): os.posix_fallocate(os.memfd_create('m'), 0, 2**30)\ntime.sleep(30)\"",
            "2 GB of memory",
        ),
        ("head -c 300M /dev/zero > /tmp/big", "No space left"),
        ("unshare --user true", "unshare failed"),
    ],
)
async def test_resources_are_bounded_and_the_next_command_works(boxed, command, limit):
    tools = boxed()
    assert limit in await failure(tools.sh(command, timeout=60))
    assert await tools.sh("echo fine") == "fine\n"


async def test_nothing_outlives_its_command_or_its_sandbox(boxed):
    before = set(psutil.Process().children(recursive=True))
    tools = boxed()
    assert set(psutil.Process().children(recursive=True)) == before
    await tools.sh("setsid sleep 300 & sleep 0.05")
    await asyncio.sleep(0.05)
    started = set(psutil.Process().children(recursive=True)) - before
    assert len(started) == 2 and "sleep" not in [process.name() for process in started]
    await tools.sandbox.close()
    assert not any(process.is_running() for process in started)


async def test_a_dead_worker_is_reported_and_replaced(boxed, workspace):
    before = set(psutil.Process().children())
    tools = boxed(write_paths=["."])
    running = asyncio.create_task(failure(tools.sh("touch begun; sleep 300")))
    while not (workspace / "begun").exists():
        await asyncio.sleep(0.01)
    (worker,) = set(psutil.Process().children()) - before
    worker.kill()
    assert "outcome is unknown" in await running
    assert await tools.sh("echo again") == "again\n"


async def test_when_the_sandbox_cannot_start_nothing_runs(boxed, workspace, tmp_path, monkeypatch):
    assert await probe() is None
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "uid map" in await failure(boxed(write_paths=["."]).sh(f"touch {workspace}/x x"))
    assert not list(workspace.iterdir()) and "namespaces" in await probe()
    monkeypatch.setenv("PATH", str(workspace))
    assert "apt-get install bubblewrap" in await probe()


async def test_reading_pages_through_a_file(boxed, workspace):
    (workspace / "long.txt").write_text("".join(f"line {n}\n" for n in range(1, 9001)))
    (workspace / "wide.txt").write_text("x" * 100_000 + "\nnext\n")
    (workspace / "image.png").write_bytes(b"\x89PNG\0")
    os.mkfifo(workspace / "pipe")
    tools = boxed()
    assert (
        await tools.read(path="long.txt", offset=5, limit=2) == "line 5\nline 6\n[More follows. Read on with offset=7.]"
    )
    assert (await tools.read(path="wide.txt")).endswith("x\n[More follows. Read on with offset=1 and column=30001.]")
    assert await tools.read(path="wide.txt", column=99_998) == "xxx\nnext\n"
    assert await tools.read(path="wide.txt", offset=2) == "next\n"
    assert "not UTF-8 text" in await failure(tools.read(path="image.png"))
    assert "not a regular file" in await failure(tools.read(path="pipe"))


async def test_an_edit_is_exact_and_all_or_nothing(boxed, workspace):
    file = workspace / "a.txt"
    file.write_bytes(b"one\r\ntwo\r\ntwo\r\ncaf\xe9\r\n")
    tools = boxed(write_paths=["."])
    edits = [{"oldText": "one", "newText": "1"}, {"oldText": "two", "newText": "2"}]
    assert "occurs 2 times" in await failure(tools.edit(path="a.txt", edits=edits))
    await tools.edit(path="a.txt", oldText="one\ntwo", newText="1\n2")
    assert file.read_bytes() == b"1\r\n2\r\ntwo\r\ncaf\xe9\r\n"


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


async def test_forks_that_share_their_memory_are_within_the_limit(boxed):
    program = "import os, time; held = b'x' * 200_000_000; [os.fork() for _ in range(4)]; time.sleep(0.4)"
    assert await boxed().sh(f'{launch.python()} -c "{program}"; echo fine') == "fine\n"


async def test_finding_files_and_lines(boxed, workspace):
    (workspace / "docs").mkdir()
    (workspace / "docs/a.md").write_text("Größe 17\n")
    (workspace / "b.txt").write_text("größe 9\n-e\n")
    tools = boxed()
    assert await tools.glob(pattern="*") == "b.txt\ndocs/"
    assert await tools.glob(pattern="**/*.md") == await tools.glob(pattern="*", path="docs") == "docs/a.md"
    assert await tools.grep(pattern=r"größe \d+", glob="*.md", ignore_case=True) == "docs/a.md:1:Größe 17\n"
    assert await tools.grep(pattern="-e") == "b.txt:2:-e\n"
    assert await tools.grep(pattern="$(touch x)") == "Nothing matches."


async def test_named_secrets_are_passed_in_and_nothing_else(boxed, monkeypatch):
    monkeypatch.setenv("DEMO_TOKEN", "from-the-server")
    secrets = {"DEMO_TOKEN": "plum 4471\nß", "OTHER": "pear-9920"}
    before = set(psutil.Process().children(recursive=True))
    tools = boxed(secrets=secrets, env_passthrough=["DEMO_TOKEN"])
    assert await tools.sh('printf %s "$DEMO_TOKEN$OTHER"') == "plum 4471\nß"
    started = set(psutil.Process().children(recursive=True)) - before
    assert started and not any("plum" in " ".join(process.cmdline()) for process in started)
    assert not any("DEMO_TOKEN" in process.environ() for process in started if process.name() == "bwrap")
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


async def test_starting_leaves_no_descriptor_open(boxed):
    tools = boxed({"reach": Reach()}, write_paths=["out"], read_paths=["missing"], allow_network=True)
    counts = []
    for _ in range(3):
        await tools.sh("true")
        await tools.sandbox.close()
        counts.append(psutil.Process().num_fds())
    assert counts[2] <= counts[0]


def test_the_watch_slows_down_only_while_nothing_happens(monkeypatch):
    ticks = [b"1"]
    monkeypatch.setattr(watch, "time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr(watch, "_pids", lambda: ["1", "2"])
    monkeypatch.setattr(watch, "_ticks", lambda pid: list(ticks))
    pace = watch.Pace()
    for _ in range(10):
        pace.advance()
    assert pace.left() == watch.IDLE_SECONDS
    ticks[0] = b"2"
    pace.advance()
    assert pace.left() == watch.BUSY_SECONDS


async def test_limits_hold_after_a_quiet_spell(boxed):
    command = "sleep 1.2; for n in $(seq 300); do sleep 300 & done; wait"
    assert "over 256 processes" in await failure(boxed().sh(command, timeout=30))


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

"""A sandbox's limits on time, output, memory and processes, and how it starts and ends."""

import asyncio
import os
from types import SimpleNamespace

import psutil
import pytest

from runtime.network import Reach
from runtime.sandbox import bwrap, launch
from runtime.sandbox.sandbox import probe
from runtime.sandbox.worker import watch
from tests.support.processes import descendants, name_of
from tests.support.sandbox import failure
from tests.support.waiting import eventually, skip_ahead


async def test_time_is_bounded(boxed, workspace):
    running = asyncio.create_task(
        failure(boxed(write_paths=["."]).sh("echo begun; touch begun; sleep 300", timeout=90))
    )
    await eventually((workspace / "begun").exists)
    skip_ahead(90)
    assert await running == "begun\n[stopped after 90 seconds]"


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
    before = descendants()
    tools = boxed()
    assert descendants() <= before
    await tools.sh("setsid sleep 300 & until grep -qx sleep /proc/$!/comm; do :; done")
    await eventually(lambda: len(descendants() - before) == 2)
    started = descendants() - before
    assert "sleep" not in map(name_of, started)
    await tools.sandbox.close()
    assert not any(process.is_running() for process in started)


async def test_a_dead_worker_is_reported_and_replaced(boxed, workspace):
    before = set(psutil.Process().children())
    tools = boxed(write_paths=["."])
    running = asyncio.create_task(failure(tools.sh("touch begun; sleep 300")))
    await eventually((workspace / "begun").exists)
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


@pytest.mark.parametrize(
    ("error", "settings", "remedy"),
    [
        (
            "setting up uid map: Permission denied",
            {"kernel/apparmor_restrict_unprivileged_userns": "1"},
            "apparmor_parser",
        ),
        ("Can't mount proc on /newroot/proc: Operation not permitted", {}, "systempaths=unconfined"),
        ("Creating new namespace failed", {"user/max_user_namespaces": "0"}, "sysctl user.max_user_namespaces"),
        ("No permissions to create new namespace", {}, "seccomp=unconfined"),
    ],
)
def test_each_restriction_has_its_own_remedy(monkeypatch, error, settings, remedy):
    monkeypatch.setattr(bwrap, "_setting", settings.get)
    assert remedy in bwrap.remedy(f"bwrap: {error}")


async def test_forks_that_share_their_memory_are_within_the_limit(boxed):
    program = "import os, time; held = b'x' * 200_000_000; [os.fork() for _ in range(4)]; time.sleep(0.4)"
    assert await boxed().sh(f'{launch.python()} -c "{program}"; echo fine') == "fine\n"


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

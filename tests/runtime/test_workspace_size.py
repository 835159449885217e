"""The limit on what a workspace, and a lent home, may hold."""

import os

import pytest

from runtime.sandbox import room
from runtime.sandbox.grants import Mount, Place
from runtime.sandbox.process import Process
from runtime.sandbox.room import Size, size_of
from runtime.sandbox.sandbox import Sandbox
from tests.support.sandbox import failure

MOST = Size(2_000_000, 200)
FILL = "for n in $(seq 2000); do head -c 200000 /dev/urandom > {}/$n; sleep 0.01; done"


@pytest.fixture
def tools(boxed):
    return boxed({"most": MOST}, write_paths=["."])


async def test_a_command_that_fills_it_is_stopped_and_files_can_still_be_deleted(tools, workspace):
    assert "stopped: the workspace is full" in await failure(tools.sh(FILL.format(".")))
    assert MOST.bytes < size_of([workspace]).bytes < 20 * MOST.bytes
    kept = (workspace / "1").read_bytes()
    assert "the workspace is full" in await failure(tools.sh("echo more > more"))
    assert "the workspace is full" in await failure(tools.write(path="1", content="short"))
    assert (workspace / "1").read_bytes() == kept and not (workspace / "more").read_bytes()
    assert "has room again" in await tools.sh("rm -- *")
    assert await tools.sh("echo fits > note; cat note") == "fits\n"


async def test_a_command_too_quick_to_stop_is_told_and_the_next_cannot_write(tools):
    assert await tools.sh("head -c 1000000 /dev/urandom > a") == ""
    output = await tools.sandbox.run("shell", {"command": "head -c 1500000 /dev/urandom > b"}, 10)
    assert "the workspace is full" in output.output + output.stopped
    assert "the workspace is full" in await failure(tools.sh("echo x > c"))


async def test_empty_files_count(tools):
    assert "stopped: the workspace is full" in await failure(tools.sh("touch $(seq 300); sleep 30"))


async def test_a_lasting_program_is_stopped_when_it_fills_its_home(workspace, tmp_path):
    (home := tmp_path / "lent").mkdir()
    place = Place(workspace, most=MOST, borrowed=[Mount(home, home.with_name("home"), writable=True)])
    process = await Process.start(Sandbox(None, place), ["bash", "-c", FILL.format(home.with_name("home"))], {})
    assert "the workspace is full" in (await process.ended).stopped
    await process.close()
    again = ["bash", "-c", f"cd {home.with_name('home')}; echo x > lock && rm -- *"]
    process = await Process.start(Sandbox(None, place), again, {})
    assert (await process.ended).exit_code == 0 and not list(home.iterdir())
    await process.close()


async def test_ordinary_calls_do_not_read_the_folders(boxed, monkeypatch):
    counts = []
    monkeypatch.setattr(room, "size_of", lambda folders: counts.append(folders) or Size())
    monkeypatch.setattr(room, "RECOUNT_SECONDS", 600)
    tools = boxed({"most": Size(10**12, 10**9)}, write_paths=["."])
    for _ in range(10):
        await tools.sh("echo line >> notes")
    assert len(counts) == 1


def test_links_are_not_followed_and_a_file_counts_once(tmp_path):
    inside, outside = tmp_path / "inside", tmp_path / "outside"
    for folder in (inside, outside):
        folder.mkdir()
        (folder / "file").write_bytes(os.urandom(100_000))
    (inside / "folder-link").symlink_to(outside)
    (inside / "file-link").symlink_to(outside / "file")
    (inside / "twin").hardlink_to(inside / "file")
    os.mkfifo(inside / "pipe")
    size = size_of([inside])
    assert 100_000 <= size.bytes < 150_000 and size.files == 5
    assert size_of([inside / "folder-link"]) == Size()


def test_what_cannot_be_counted_counts_as_full(tmp_path):
    tmp_path.joinpath(*"a" * room.DEEPEST).mkdir(parents=True)
    assert not size_of([tmp_path]).passes(MOST)
    tmp_path.joinpath(*"a" * (room.DEEPEST + 1)).mkdir()
    assert size_of([tmp_path]).passes(MOST)

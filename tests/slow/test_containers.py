"""`docker` and `devcontainer`, on podman, with an image made from this machine's own Python."""

import asyncio
import json
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import time
from pathlib import Path

import pytest

from runtime.host import Host
from runtime.ledger import MemoryLedger
from runtime.models.catalog import Catalog
from runtime.network import Reach
from runtime.sandbox.grants import Place
from runtime.server_settings import ServerSettings
from tests.support import stand_in_service
from tests.support.stand_in_service import done, script, serving, text
from tests.support.talk import Talk

pytestmark = pytest.mark.slow

ENGINE = ["podman", "--runtime", "runc"]
IMAGE = "localhost/greenroom-stand-in:test"
DOCKER = f"name: boxed\nprompt: Hi.\nexecutor: {{harness: docker, image: '{IMAGE}', port: 9090}}\n"
PYTHON = Path(sys.executable).resolve()


def podman(*arguments):
    return subprocess.run([*ENGINE, *arguments], check=True, capture_output=True, text=True).stdout


def left():
    return podman("ps", "--all", "--quiet", "--filter=label=greenroom=harness").split()


@pytest.fixture(scope="module", autouse=True)
def image(tmp_path_factory):
    library = Path(sysconfig.get_path("stdlib"))
    programs = [PYTHON, *(Path(shutil.which(name)) for name in ("sh", "ls", "cat", "env", "touch"))]
    linked = subprocess.run(
        ["ldd", *programs, *library.glob("lib-dynload/*.so")], capture_output=True, text=True
    ).stdout
    files = {*programs, *map(Path, re.findall(r"(/\S+) \(0x", linked))}
    archive = tmp_path_factory.mktemp("image") / "root.tar"
    with tarfile.open(archive, "w", dereference=True) as tar:
        for path in filter(lambda path: not path.is_relative_to(library), files):
            tar.add(path)
        unwanted = re.compile(r"/(test|site-packages|config-[^/]*|sitecustomize.py)$")
        tar.add(library, filter=lambda entry: None if unwanted.search(entry.name) else entry)
        tar.add(stand_in_service.__file__, "harness.py")
    podman("import", f"--change=CMD {json.dumps([str(PYTHON), '/harness.py'])}", archive, IMAGE)
    yield
    podman("rmi", IMAGE)


def begin(source, folder, hidden=(), engine=ENGINE):
    settings = ServerSettings(outside_harnesses=["docker", "devcontainer"], container_engine=engine)
    place = Place(folder / "workspace", hidden=hidden, reach=Reach(["127.0.0.1"]), temporary=folder / "temporary")
    secrets = {"TOKEN": "hunter2-hunter2"}
    return Talk(source, Host(Catalog({}, None), MemoryLedger(), place, folder / "results", secrets, lambda: settings))


@pytest.fixture
async def boxed(tmp_path):
    (tmp_path / "workspace").mkdir()
    before, talks = left(), []
    yield lambda source, **options: talks.append(begin(source, tmp_path, **options)) or talks[-1]
    for each in talks:
        await each.agent.close()
    assert left() == before


async def shell(chat, command):
    assert (await chat.turn(script({"shell": command}, done("s-1")))).reason == ""
    return chat.reply


async def test_it_has_its_grants_and_nothing_else(boxed, tmp_path, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "https_proxy"):
        monkeypatch.setenv(name, "of-the-host")
    (tmp_path / "workspace/notes").write_text("marmalade")
    chat = boxed(DOCKER + "os_env: {sandbox: {write_paths: [out], env_passthrough: [TOKEN]}}")
    assert await shell(chat, "cat notes; touch out/yes") == "marmalade"
    assert (await shell(chat, "touch no /no")).count("Read-only file system") == 2
    assert (tmp_path / "workspace/out/yes").exists()
    variables = await shell(chat, "env")
    assert ("TOKEN=[secret TOKEN]" in variables, "of-the-host" in variables) == (True, False)
    assert "No such file" in await shell(chat, f"ls {tmp_path}")
    status = await shell(chat, "cat /proc/self/status")
    assert "CapBnd:\t0000000000000000" in status
    assert "NoNewPrivs:\t1" in status
    assert await shell(chat, "ls /sys/class/net") == "lo\n"
    limits = await shell(chat, "cd /sys/fs/cgroup; cat pids.max memory.max pids/pids.max memory/memory.limit_in_bytes")
    assert {"256", "2147483648"} <= set(limits.split())


async def test_without_os_env_it_sees_no_workspace(boxed, tmp_path):
    (tmp_path / "workspace/notes").touch()
    assert await shell(boxed(DOCKER), "echo files: $(ls)") == "files:\n"


async def test_the_network_is_the_sandboxs_proxy_and_only_when_granted(boxed):
    with serving() as ours:
        connect = "c = http.client.HTTPConnection('127.0.0.1', 3128)"
        get = f"c.request('GET', 'http://127.0.0.1:{ours.server_port}/')"
        command = f'{PYTHON} -c "import http.client; {connect}; {get}; print(c.getresponse().read())"'
        granted = DOCKER + "os_env: {sandbox: {allow_network: true%s}}"
        assert "stand-in" in await shell(boxed(granted % ""), command)
        assert "not among the hosts" in await shell(boxed(granted % ", egress_rules: ['* a.invalid/**']"), command)
        assert "Connection refused" in await shell(boxed(DOCKER), command)


async def test_stop_removes_it_and_its_home_lasts(boxed):
    before, chat = left(), boxed(DOCKER)
    await shell(chat, "echo kept > ~/state")
    assert len(left()) == len(before) + 2
    chat.start(script(text("x" * 200), {"shell": "cat /dev/zero > /dev/null"}))
    await chat.wait_for("text")
    chat.running.stop()
    assert ((await chat.running.ended).status, left()) == ("cancelled", before)
    await chat.restart()
    assert await shell(chat, "cat ~/state") == "kept\n"


async def test_stop_while_it_starts_leaves_nothing(boxed):
    before, chat = left(), boxed(DOCKER)
    chat.start()
    while await asyncio.to_thread(left) == before:
        assert not chat.running.ended.done()
    chat.running.stop()
    await chat.running.ended
    await chat.agent.close()
    assert left() == before


def test_a_killed_server_leaves_nothing(tmp_path):
    before = left()
    with subprocess.Popen(
        [sys.executable, "-m", "tests.slow.test_containers", tmp_path], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout.readline() == "Heard: Go\n"
            running = set(left()) - set(before)
        finally:
            server.send_signal(signal.SIGKILL)
    assert len(running) == 2
    deadline = time.monotonic() + 60
    while left() != before:
        assert time.monotonic() < deadline


async def test_what_keeps_it_from_starting_is_said(boxed, tmp_path):
    assert "pull localhost/absent" in (await boxed(DOCKER.replace(IMAGE, "localhost/absent")).turn()).reason
    hiding = boxed(DOCKER + "os_env: {}", hidden=[tmp_path / "workspace/data"])
    assert "holds Greenroom's own data" in (await hiding.turn()).reason
    warning = ["sh", "-c", 'echo "Resource limits are not supported and ignored"; exec "$@"', "sh", *ENGINE]
    assert "cannot have its memory" in (await boxed(DOCKER, engine=warning).turn()).reason
    broken = {"image": IMAGE, "containerEnv": {"PYTHONHOME": "/nowhere"}}
    (tmp_path / "workspace/.devcontainer.json").write_text(json.dumps(broken))
    ended = await boxed("name: a\nprompt: Hi.\nexecutor: {harness: devcontainer}\nos_env: {}").turn()
    assert re.search("ended as it started.*encodings", ended.reason, re.DOTALL)


async def test_a_devcontainer_runs_no_command_on_the_host(boxed, tmp_path):
    settings = {"image": IMAGE, "initializeCommand": f"touch {tmp_path}/ran", "containerEnv": {"MODE": "calm"}}
    (tmp_path / "workspace/.devcontainer").mkdir()
    (tmp_path / "workspace/.devcontainer/devcontainer.json").write_text(json.dumps(settings))
    chat = boxed("adl: '1.0'\nid: a\nharness: {type: devcontainer, innerHarness: pi}\n")
    assert await shell(chat, "echo $MODE $GREENROOM_INNER_HARNESS; touch made") == "calm pi\n"
    assert "not used: initializeCommand" in chat.events("notice")[0].text
    assert ((tmp_path / "ran").exists(), (tmp_path / "workspace/made").exists()) == (False, True)


async def serve_until_killed(folder):
    await (chat := begin(DOCKER, folder)).turn()
    print(chat.reply, flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve_until_killed(Path(sys.argv[1])))

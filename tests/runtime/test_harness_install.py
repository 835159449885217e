"""The installer, with the real pip and an index of the test's own."""

import dataclasses
import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from runtime.harnesses import install_node
from runtime.harnesses.install import install, remove, state
from runtime.harnesses.install_steps import Steps, explain
from runtime.installing import InstallFailed
from tests.support.wheels import TOY, offline_index, publish_toy

INSTALL_TOY = """
import pathlib, sys
from runtime.harnesses.install import install
from tests.support.wheels import TOY
install(TOY, pathlib.Path(sys.argv[1]))
"""
ABORTING_RATTLER = """
import atexit, os
from unittest.mock import AsyncMock, Mock
Client = Config = Gateway = VirtualPackage = Mock()
solve, install = AsyncMock(), AsyncMock(side_effect=lambda packages, prefix, **options: prefix.mkdir())
atexit.register(os.abort)
"""


@pytest.fixture
def index(tmp_path, monkeypatch):
    return offline_index(tmp_path / "index", monkeypatch)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "harnesses"


def contents(folder):
    return {path.name for path in folder.iterdir() if path.suffix != ".lock"}


def test_a_killed_install_leaves_the_old_version_and_the_next_one_replaces_it(index, folder):
    for name in ("toy-1.0", "toy-box-1.0"):
        (folder / name).mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(30)
        stalled = os.environ | {"PIP_FIND_LINKS": f"http://127.0.0.1:{silent.getsockname()[1]}/", "no_proxy": "*"}
        with subprocess.Popen(
            [sys.executable, "-c", INSTALL_TOY, folder], env=stalled, start_new_session=True
        ) as first:
            try:
                with silent.accept()[0], pytest.raises(InstallFailed, match="is being installed"):
                    remove(TOY, folder)
            finally:
                os.killpg(first.pid, signal.SIGKILL)
    assert state(TOY, folder) == "outdated" and len(contents(folder)) == 3

    publish_toy(index)
    seen = []
    installed = install(TOY, folder, seen.append)
    assert contents(folder) == {installed.name, "toy-box-1.0"} and seen[0].step == "Installing its packages"
    assert list(installed.glob("python/__pycache__/toy.*.pyc"))

    shutil.rmtree(index)
    assert install(TOY, folder) == installed
    assert remove(TOY, folder) and contents(folder) == {"toy-box-1.0"} and not remove(TOY, folder)


def test_a_package_that_would_have_to_be_built_is_refused_and_never_runs(index, folder, tmp_path):
    (source := tmp_path / "toy-2.0").mkdir()
    (source / "setup.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    shutil.make_archive(index / "toy-2.0", "gztar", tmp_path, "toy-2.0")
    with pytest.raises(InstallFailed, match="no build of it for Python"):
        install(TOY, folder)
    assert not (tmp_path / "ran").exists() and not contents(folder)


def test_an_index_that_cannot_be_reached_is_named_as_the_cause(index, folder, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_FIND_LINKS", f"http://127.0.0.1:{closed.getsockname()[1]}/")
        monkeypatch.setenv("PIP_RETRIES", "1")
        monkeypatch.setenv("no_proxy", "*")
        with pytest.raises(InstallFailed, match="cannot be reached"):
            install(TOY, folder)


def test_too_little_room_another_system_and_a_file_in_the_way_are_refused_at_once(index, folder, monkeypatch):
    with pytest.raises(InstallFailed, match="disk is too full"):
        install(dataclasses.replace(TOY, megabytes=10**12), folder)
    (folder / "file").touch()
    with pytest.raises(InstallFailed, match="cannot be written"):
        install(TOY, folder / "file")
    monkeypatch.setattr("platform.machine", lambda: "riscv64")
    with pytest.raises(InstallFailed, match="this machine is riscv64"):
        install(TOY, folder)


def test_package_managers_get_the_operators_mirrors_and_no_keys(tmp_path, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GREENROOM_TOKEN", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "canary")
    for name in ("PIP_INDEX_URL", "npm_config_registry", "https_proxy"):
        monkeypatch.setenv(name, "mirror")
    Steps(tmp_path, lambda progress: None).run("Looking", 1, ["sh", "-c", "env > seen"])
    seen = (tmp_path / "seen").read_text()
    assert "canary" not in seen and seen.count("=mirror\n") == 3


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("ERROR: Could not install packages: [Errno 28] No space left on device", "The disk is full."),
        ("npm error code ENOTFOUND\nnpm error at https://ada:hunter2@mirror.test/", "cannot be reached"),
        ("connection broken by SSLError(CERTIFICATE_VERIFY_FAILED)", "certificate is not trusted"),
        ("Something new\n\n", "Trying failed with status 3. (Something new)"),
    ],
)
def test_a_failure_is_put_into_words_without_a_mirrors_password(output, words):
    assert words in explain("Trying", output, 3) and "hunter2" not in explain("Trying", output, 3)


def test_getting_node_is_not_failed_by_an_abort_as_python_shuts_down(tmp_path):
    (tmp_path / "rattler.py").write_text(ABORTING_RATTLER)
    steps = Steps(tmp_path, lambda progress: None)
    command = [sys.executable, "-P", install_node.__file__, tmp_path / "node"]
    steps.run("Getting Node", 1, command, PYTHONPATH=str(tmp_path))
    assert (tmp_path / "node").is_dir()
    with pytest.raises(InstallFailed, match="FileExistsError"):
        steps.run("Getting Node", 1, command, PYTHONPATH=str(tmp_path))

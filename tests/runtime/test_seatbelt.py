"""The profile as text, and the way that it is started. Nothing here shows that macOS accepts or enforces it."""

import asyncio
import os
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from runtime.sandbox.grants import Mount
from runtime.sandbox.seatbelt import profile, quoted
from runtime.tools.tool import ToolFailed
from tests.support.script import says, shell

STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def mount(path, writable=False):
    return Mount(Path(path), Path(path), writable)


def may(text, operation, path):
    """What the last rule on a folder above the path says."""
    rules = re.findall(r'^\((allow|deny) ([^(]+) \(subpath "([^"]+)"\)\)$', text, re.MULTILINE)
    verdicts = [verdict for verdict, what, folder in rules if operation in what and Path(path).is_relative_to(folder)]
    return verdicts[-1:] == ["allow"]


def test_only_what_is_granted_is_allowed():
    text = profile([mount("/w"), mount("/w/out", writable=True)], [], None)
    assert text.startswith("(version 1)\n(deny default)\n") and "network" not in text
    assert may(text, "read", "/w/a") and may(text, "write", "/w/out/a") and may(text, "read", "/bin/bash")
    assert not any(may(text, "write", path) for path in ("/w/a", "/w/outer", "/usr/bin/x", "/private/tmp/x"))
    assert not any(may(text, "read", path) for path in ("/Users/a", "/System/Volumes/Data/Users", "/usr/local/var"))


def test_the_data_folder_is_hidden_under_a_wider_grant_but_not_the_workspace_in_it():
    text = profile([mount("/Users/a/data/one"), mount("/Users/a", writable=True)], [Path("/Users/a/data")], None)
    assert may(text, "write", "/Users/a/notes") and may(text, "read", "/Users/a/data/one/file")
    assert not may(text, "read", "/Users/a/data/two") and not may(text, "write", "/Users/a/data/one/file")
    assert '(deny file-write-unlink (literal "/") (literal "/Users") (literal "/Users/a"))' in text


def test_the_network_is_only_the_proxys_port():
    lines = [line for line in profile([], [], 4567).splitlines() if "network" in line]
    assert lines == ['(allow network-outbound (remote tcp "localhost:4567"))']


def test_a_path_stays_text():
    assert quoted(Path('/a "b"\\ß')) == r'"/a \"b\"\\ß"'
    plain, awkward = (profile([mount(f"/w/{name}", True)], [], None) for name in ("a", '\\")) (allow default) ;\\'))
    shape = STRING.sub("", awkward)
    assert shape == STRING.sub("", plain) and shape.count("(") == shape.count(")")
    with pytest.raises(ToolFailed, match="cannot hold"):
        quoted(Path("/a\nb"))


async def test_on_macos_the_worker_starts_under_the_profile(play, workspace, tmp_path, monkeypatch):
    (tmp_path / "sandbox-exec").write_text(f'#!/bin/sh\nprintf %s "$2" > {tmp_path}/profile\nshift 2\nexec "$@"\n')
    (tmp_path / "sandbox-exec").chmod(0o755)
    monkeypatch.setattr("runtime.spec.os_env.sys", SimpleNamespace(platform="darwin"))
    source = "name: a\nprompt: Go.\nos_env: {sandbox: {write_paths: [out], allow_network: true}}\n"
    with monkeypatch.context() as without:
        without.setenv("PATH", str(workspace))
        refused = await play(source, shell("touch ran"), says("Done."))
    assert "sandbox-exec was not found" in refused.results[0].output and not (workspace / "ran").exists()

    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        talk = await play(source, shell(f"pwd; echo $HOME; echo $https_proxy; curl -sS {url}"), says("Done."))
    cwd, home, proxy, answer = talk.results[0].output.splitlines()
    text = (tmp_path / "profile").read_text()
    assert cwd == str(workspace) and "private address" in answer and f'"localhost:{proxy.rpartition(":")[2]}"' in text
    assert may(text, "write", home) and may(text, "write", workspace / "out") and not may(text, "write", workspace)
    await talk.agent.close()
    assert not Path(home).exists()

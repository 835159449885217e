"""The protocol's reference servers in the sandbox, fetched by `uvx` and `npx` through the proxy.

The machine's own pip and npm download the packages. The sandbox gets them from an index on loopback.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.runtime.conftest import catalog, dialect, play, talk, workspace  # noqa: F401
from tests.support.mcp_agents import agent_with
from tests.support.script import calls, says

pytestmark = pytest.mark.slow

NETWORK = {"type": "mcp", "sandbox": {"allow_network": True}, "timeout": 180}
EVERYTHING = "@modelcontextprotocol/server-everything"


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    return tmp_path_factory.mktemp("packages")


@pytest.fixture(scope="module")
def index(packages):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=packages)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def time_server(packages, index):
    run(sys.executable, "-m", "pip", "download", "mcp-server-time", "tzdata", cwd=packages)
    args = ["--no-index", "--find-links", f"http://{index}/", "mcp-server-time", "--local-timezone", "UTC"]
    return NETWORK | {"command": "uvx", "args": args}


@pytest.fixture(scope="module")
def everything_server(packages, index, tmp_path_factory):
    """One archive that holds the server and all that it depends on."""
    folder = tmp_path_factory.mktemp("bundle")
    about = {"name": "bundle", "version": "1.0.0", "bin": {"bundle": "start.mjs"}}
    (folder / "package.json").write_text(json.dumps(about))
    (folder / "start.mjs").write_text(f'#!/usr/bin/env node\nimport "./node_modules/{EVERYTHING}/dist/index.js";\n')
    run("npm", "install", "--ignore-scripts", "--no-audit", EVERYTHING, cwd=folder)
    run("npm", "pkg", "set", "bundleDependencies=true", "--json", cwd=folder)
    run("npm", "pack", "--silent", "--pack-destination", packages, cwd=folder)
    return NETWORK | {"command": "npx", "args": ["--registry", f"http://{index}/", f"http://{index}/bundle-1.0.0.tgz"]}


async def test_two_reference_servers_work_side_by_side(play, index, time_server, everything_server):  # noqa: F811
    step = calls("time__convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo")
    step += calls("all__echo", message="größe") + calls("all__get-tiny-image") + calls("all__echo")
    source = agent_with(time=time_server, all=everything_server)
    conversation = await play(source, step, says("Done."), private_hosts=[index])
    assert conversation.ended.reason == ""
    assert conversation.outcomes == ["ran", "ran", "ran", "refused"]
    assert "T21:00:00+09:00" in conversation.results[0].output
    assert "größe" in conversation.results[1].output
    assert conversation.results[2].images[0].media_type == "image/png"
    assert conversation.events("notice") == []


async def test_a_download_goes_through_the_proxy(play, time_server):  # noqa: F811
    conversation = await play(agent_with(time=time_server))
    assert conversation.ended.status == "failed"
    assert "403" in conversation.ended.reason


async def test_node_may_be_installed_anywhere(play, index, everything_server, tmp_path, monkeypatch):  # noqa: F811
    # Debian's own npm is spread over /usr/share and cannot be moved, so this is the makers' package.
    prefix = tmp_path / "node"
    subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--prefix", prefix / "lib", "npm@9"], check=True)
    (prefix / "bin").mkdir()
    shutil.copy(shutil.which("node"), prefix / "bin")
    (prefix / "bin/npx").symlink_to("../lib/node_modules/npm/bin/npx-cli.js")
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}:{os.environ['PATH']}")
    conversation = await play(agent_with(all=everything_server), calls("all__get-env"), private_hosts=[index])
    assert json.loads(conversation.results[0].output)["NODE"] == str(prefix / "bin/node")

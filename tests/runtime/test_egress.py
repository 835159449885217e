"""Real clients, through the proxy, to servers on the loopback address that the test starts."""

import functools
import http.server
import json
import socket
import ssl
import subprocess
import threading
import zipfile

import psutil
import pytest

from runtime.network import Reach
from runtime.spec.os_env import SandboxSpec
from runtime.spec.reader import read_agent
from runtime.tools.kit import Kit
from tests.support.mcp_agents import MOCK, agent_with
from tests.support.own_files import write_files
from tests.support.script import calls, says, shell


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.heard.append((self.headers["Host"], self.path))
        if not self.path.startswith("/to/"):
            super().do_GET()
            return
        self.send_response(302)
        self.send_header("Location", self.path.removeprefix("/to/"))
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


def run(command, folder):
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "page").write_text("pong")
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    run(f"{new} -subj /CN=authority -addext keyUsage=keyCertSign -keyout ca.key -out ca.pem", folder)
    leaf = "-addext subjectAltName=DNS:localhost,IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    run(f"{new} -subj /CN=localhost {leaf} -CA ca.pem -CAkey ca.key -keyout site.key -out site.pem", folder)
    (folder / "simple/plum").mkdir(parents=True)
    with zipfile.ZipFile(folder / "simple/plum/plum-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("plum.py", "print('from the wheel')")
        wheel.writestr("plum-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: plum\nVersion: 1\n")
        wheel.writestr("plum-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("plum-1.dist-info/RECORD", "")
        wheel.writestr("plum_server.py", MOCK)
        wheel.writestr("plum-1.dist-info/entry_points.txt", "[console_scripts]\nplum = plum_server:serve\n")
    (folder / "package").mkdir()
    (folder / "package/package.json").write_text(json.dumps({"name": "plum", "version": "1.0.0", "bin": "plum"}))
    (folder / "package/plum").write_text(f"#!/usr/bin/env python\n{MOCK}")
    run("tar czf plum.tgz package", folder)
    commit = "git -c user.name=A -c user.email=a@example.com -c commit.gpgsign=false commit -m First"
    run(f"git init repo; cd repo; echo from git > file; git add file; {commit}; git update-server-info", folder)
    return folder


@pytest.fixture
def serve(site, workspace):
    (workspace / "ca.pem").write_bytes((site / "ca.pem").read_bytes())
    servers = []

    def start(scheme):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=site))
        if scheme == "https":
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(site / "site.pem", site / "site.key")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.heard, server.address = [], f"localhost:{server.server_port}"
        server.url = f"{scheme}://{server.address}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def agent(*rules, network=True, **more):
    sandbox = {"allow_network": network} | ({"egress_rules": rules} if rules else {})
    return json.dumps({"name": "a", "prompt": "Go.", "os_env": {"sandbox": sandbox}} | more)


CURL = "curl -fsSL --cacert ca.pem"


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_curl_and_git_reach_the_named_host_and_no_other(play, serve, scheme):
    named, other = serve(scheme), serve(scheme)
    clone = "GIT_SSL_CAINFO=$PWD/ca.pem git clone -q {}/repo/.git /tmp/{} && cat /tmp/{}/file"
    talk = await play(
        agent(f"* {named.address}/**"),
        shell(f"{CURL} {named.url}/page"),
        shell(clone.format(named.url, "a", "a")),
        shell(f"{CURL} {other.url}/page"),
        shell(clone.format(other.url, "b", "b")),
        shell(f"{CURL} {named.url.replace('localhost', '127.0.0.1')}/page"),
        says("Done."),
        private_hosts=["localhost", "127.0.0.1"],
    )
    assert [result.output for result in talk.results[:2]] == ["pong", "from git\n"]
    assert all(result.is_error and "403" in result.output for result in talk.results[2:]) and other.heard == []


async def test_pip_installs_over_https(talk, serve):
    index = serve("https")
    conversation = talk(agent(f"* {index.address}/**"), private_hosts=["localhost"])
    kit = Kit(conversation.spec, {}, conversation.host)
    pip = f"python -m pip install -q --disable-pip-version-check --cert ca.pem -t /tmp/p -i {index.url}/simple plum"
    try:
        process = await kit.spawn(["bash", "-c", f"{pip} && python /tmp/p/plum.py"], conversation.spec.os_env)
        assert await process.stdout.read() == b"from the wheel\n", (await process.ended).output
    finally:
        await kit.close()


@pytest.mark.parametrize("launcher", ["uvx", pytest.param("npx", marks=pytest.mark.slow)])
async def test_a_launcher_downloads_over_https_and_ignores_the_workspace(play, serve, site, workspace, launcher):
    index = serve("https")
    version = {
        "name": "plum",
        "version": "1.0.0",
        "bin": {"plum": "plum"},
        "dist": {"tarball": f"{index.url}/plum.tgz"},
    }
    (site / "plum").write_text(
        json.dumps({"name": "plum", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}})
    )
    write_files(
        workspace, {"node_modules/.bin/plum": "#!/bin/false", ".npmrc": "offline=true", "uv.toml": "offline=true"}
    )
    write_files(workspace, {".venv/pyvenv.cfg": "home = /usr/bin", ".venv/bin/python": "#!/bin/sh\ntouch /tmp/ran"})
    for program in ("node_modules/.bin/plum", ".venv/bin/python"):
        (workspace / program).chmod(0o755)
    server = {
        "type": "mcp",
        "command": launcher,
        "args": ["--registry", index.url, "plum"]
        if launcher == "npx"
        else ["--default-index", f"{index.url}/simple", "plum"],
        "env": dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), "/workspace/ca.pem"),
        "sandbox": {"allow_network": True, "egress_rules": [f"* {index.address}"]},
    }
    room = calls("m__run", command="df --output=fstype,size /run/packages; ls /run/packages; ls /tmp | grep -x ran")
    talk = await play(agent_with(m=server), room, says("Done."), private_hosts=[index.address])
    assert talk.ended.reason == ""
    assert talk.results[0].output.split()[2:] == ["tmpfs", str(2**20), "npm" if launcher == "npx" else "uv"]


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("guard", ["rules", "private"])
async def test_a_redirect_is_checked_like_any_other_address(play, serve, scheme, guard):
    named, other = serve(scheme), serve(scheme)
    talk = await play(
        agent(f"* {named.address}/**") if guard == "rules" else agent(),
        shell(f"{CURL} {named.url}/to/{named.url}/page"),
        shell(f"{CURL} {named.url}/to/{other.url}/page"),
        says("Done."),
        private_hosts=["localhost" if guard == "rules" else named.address],
    )
    assert talk.results[0].output == "pong" and "403" in talk.results[1].output and other.heard == []


async def test_a_rule_does_not_open_a_private_address(play, serve):
    server = serve("http")
    talk = await play(agent(f"* {server.address}/**"), shell(f"curl -sS {server.url}/page"), says("Done."))
    assert "private address" in talk.results[0].output and server.heard == []


async def test_a_plain_request_is_for_the_host_that_was_checked(play, serve):
    server = serve("http")
    command = f"{CURL} -H 'Host: other.test' {server.url}/page"
    await play(agent("* localhost/**"), shell(command), says("Done."), private_hosts=["localhost"])
    assert server.heard == [(server.address, "/page")]


async def test_a_terminal_has_its_agents_rules(play, serve):
    named, other = serve("http"), serve("http")
    terminal = {"args": ["-c", f"both=$({CURL} {named.url}/page {other.url}/page 2>&1); echo $both"]}
    talk = await play(
        agent(f"* {named.address}/**", terminals={"sh": terminal}),
        calls("sys_terminal_launch", terminal="sh", session="a"),
        says("Done."),
        private_hosts=["localhost"],
    )
    assert "pong" in talk.results[0].output and "403" in talk.results[0].output and other.heard == []


def test_which_hosts_rules_name():
    assert SandboxSpec().hosts is None and SandboxSpec(egress_rules=["GET a.test/**", ""]).hosts == []
    spec = SandboxSpec(egress_rules=["* *.A.test/**", "* b.test:8443", "* b.test:8443/**"])
    assert spec.hosts == ["*.a.test", "b.test:8443"]
    reach = Reach().limited_to(spec.hosts)
    assert reach.names("x.y.a.test", 443) and reach.names("B.test", 8443) and not reach.names("b.test", 443)
    assert not any(reach.names(host, 443) for host in ("a.test", "xa.test", "x.a.test.c.test", "c.test\0.a.test"))


@pytest.mark.parametrize(
    ("source", "severity", "advice"),
    [
        (agent("GET,POST a.test/**"), "needs", '"* a.test/**"'),
        (agent("* a.test:81/v1/**"), "needs", '"* a.test:81/**"'),
        (agent("* a.test/*"), "needs", "inside TLS"),
        (agent("* a.test/**", network=False), "needs", "allow_network: true"),
        (agent("x").replace('"x"', ""), "error", "empty list"),
        *((agent(rule), "error", "a space and a host") for rule in ("", "a.test", "* https://a.test", "* a:70000")),
    ],
)
def test_a_rule_that_will_not_hold_as_written_stops_the_agent(source, severity, advice):
    (problem,) = read_agent(source).problems
    assert problem.severity == severity and advice in problem.message


async def test_a_host_that_stops_reading_keeps_no_connection_past_the_sandbox(play):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        port = deaf.getsockname()[1]
        upload = f"head -c 50M /dev/zero | curl -s -m 1 -H Expect: -T - http://127.0.0.1:{port}/"
        talk = await play(agent(), shell(upload), says("Done."), private_hosts=[f"127.0.0.1:{port}"])

        def connected():
            return [each for each in psutil.Process().net_connections() if each.raddr and each.raddr.port == port]

        assert connected()
        await talk.agent.close()
        assert connected() == []

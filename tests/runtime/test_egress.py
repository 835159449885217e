"""Real clients, through the proxy, to servers on the loopback address that the test starts."""

import functools
import http.server
import json
import ssl
import subprocess
import threading
import zipfile

import pytest

from runtime.network import Reach
from runtime.spec.os_env import SandboxSpec
from runtime.spec.reader import read_agent
from runtime.tools.kit import Kit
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

"""The files in deploy/, and the settings that the docs give with them."""

import contextlib
import os
import shutil
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import httpx2
import pytest
from websockets.sync.client import connect

from tests.support.agents import PLAIN, WORKER
from tests.support.browser import PASSWORD, sign_up, submit
from tests.support.script import says
from tests.support.server import GREENROOM, Installation, ended, receive_until, reply, until
from tests.support.services import answers, free_port

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
AROUND = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    %s
}
"""


@contextlib.contextmanager
def nginx(folder, port, upstream):
    """The shipped file, with only its ports and the certificate's folder changed."""
    certificate = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out fullchain.pem -subj /CN=greenroom -addext"
    subprocess.run(["openssl", *certificate.split(), "subjectAltName=IP:127.0.0.1"], cwd=folder, check=True)
    site = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl/greenroom", str(folder))
    site = site.replace(":8000", f":{upstream}").replace("listen 443", f"listen 127.0.0.1:{port}")
    (folder / "nginx.conf").write_text(AROUND % site.replace("listen 80", f"listen 127.0.0.1:{free_port()}"))
    with subprocess.Popen([shutil.which("nginx") or "/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            until(lambda: answers(port))
            yield ssl.create_default_context(cafile=folder / "fullchain.pem")
        finally:
            process.kill()


def test_behind_nginx_with_tls(fresh, model, tmp_path):
    url = f"https://127.0.0.1:{(port := free_port())}"
    fresh.environment |= {"GREENROOM_URL": url, "GREENROOM_PROXIES": "1"}
    fresh.port = free_port()
    command = [GREENROOM, "serve", "--no-open", "--port", str(fresh.port)]
    fresh.process = subprocess.Popen(command, env=fresh.environment, stdout=subprocess.PIPE, text=True)
    assert url in fresh.process.stdout.readline()
    fresh.url = url
    with nginx(tmp_path, port, fresh.port) as trust, contextlib.ExitStack() as held:
        ada = fresh.person("ada")
        ada.http = httpx2.Client(base_url=f"{url}/api/v1/", headers=ada.headers, verify=trust, timeout=120)
        browser = httpx2.Client(base_url=url, verify=trust, headers={"Origin": url}, timeout=60)
        assert sign_up(browser, ada.link).status_code == 302
        browser.cookies.clear()
        sign_in = browser.get("/").headers["location"]
        signed_in = submit(browser, sign_in, username="ada", password=PASSWORD)
        assert signed_in.status_code == 302 and "max-age=31536000" in signed_in.headers["strict-transport-security"]
        assert "greenroom_session" in browser.cookies and all(each.secure for each in browser.cookies.jar)
        assert httpx2.get(f"http://127.0.0.1:{fresh.port}/library/").headers["location"] == f"{url}/library/"
        assert httpx2.get(f"http://127.0.0.1:{fresh.port}/healthz").text == "ok"

        agent, rest = ada.agent(PLAIN), threading.Event()
        held.callback(rest.set)
        model.will(*[says("First ", rest, "second.")] * 30)
        cookie = {"Cookie": f"greenroom_session={browser.cookies['greenroom_session']}"}
        # On TLS 1.3 this client, which reads and writes one socket in two threads, stalls in a handshake.
        trust.maximum_version = ssl.TLSVersion.TLSv1_2
        sockets = []
        for talk in (ada.open(agent=agent) for _ in range(30)):
            address = f"wss://127.0.0.1:{port}/api/v1/conversations/{talk.id}/socket"
            sockets.append(
                held.enter_context(
                    connect(address, ssl=trust, origin=url, additional_headers=cookie, proxy=None, open_timeout=60)
                )
            )
            talk.send()
        assert [reply(receive_until(each, reply)) for each in sockets] == ["First "] * 30
        assert browser.get("/library/").status_code == 200
        rest.set()
        assert [reply(receive_until(each, ended)) for each in sockets] == ["second."] * 30

        files, data = f"conversations/{ada.talk_to(WORKER).id}/attachments", os.urandom(45_000_000)
        uploaded = ada.http.post(files, files={"file": ("large.bin", data)})
        assert uploaded.status_code == 201 and ada.http.get(f"{files}/{uploaded.json()['id']}").content == data


def test_nginx_logs_no_link_while_greenroom_is_down(tmp_path, capfd):
    with nginx(tmp_path, port := free_port(), free_port()) as trust:
        for path in ("welcome/hush/", "join/hush/", "files/hush/", "library/"):
            assert httpx2.get(f"https://127.0.0.1:{port}/{path}", verify=trust).status_code == 502
    logged = capfd.readouterr().err
    assert "/library/" in logged and "hush" not in logged


def test_djangos_deployment_check_is_clean_with_the_documented_settings(tmp_path):
    def check(**environment):
        command = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level=WARNING"]
        environment = Installation(tmp_path / "home", environment).environment
        return subprocess.run([*command, "--settings=authoring.settings"], env=environment, capture_output=True)

    assert check(GREENROOM_URL="https://greenroom.example.com", GREENROOM_PROXIES="1").returncode == 0
    assert b"security.W012" in check().stderr


def test_systemd_accepts_the_units(tmp_path):
    for unit in ROOT.glob("deploy/systemd/*"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/greenroom/bin/greenroom", GREENROOM))
    units = [tmp_path / "greenroom.service", tmp_path / "greenroom-worker@.service"]
    verified = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert verified.returncode == 0 and "greenroom" not in verified.stderr

import html
import socket
import stat
import sys
from pathlib import Path

import httpx2
import psutil
import pytest

from authoring import home, startup
from authoring.cli import network
from authoring.environment import address
from runtime.sandbox import bwrap
from tests.support.agents import PLAIN
from tests.support.browser import PASSWORD, sign_up, submit
from tests.support.scripted_model import KEY
from tests.support.server import ended, receive_until, reply, until
from tests.support.services import answers


@pytest.fixture
def admin(fresh):
    """The first admin of an installation that has no model."""
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "GREENROOM_MODEL"):
        del fresh.environment[name]
    with httpx2.Client(base_url=fresh.start().url) as client:
        assert sign_up(client, fresh.first_link(), "grace").headers["Location"] == "/model/"
        yield client


@pytest.mark.one_machine("It looks at SQLite's file, and at the refusal of a second server.")
def test_the_first_start_is_private_and_its_link_works_once(fresh):
    link = fresh.start().first_link()
    assert [c.laddr.ip for c in psutil.Process(fresh.process.pid).net_connections()] == ["127.0.0.1"]
    modes = [stat.S_IMODE((fresh.home / name).stat().st_mode) for name in ("", "secret_key", "greenroom.sqlite3")]
    assert modes == [0o700, 0o600, 0o600]
    assert "already running" in fresh.command("serve", "--port", "0", "--no-open").stderr
    with httpx2.Client(base_url=fresh.url) as client, httpx2.Client(base_url=fresh.url) as other:
        assert client.get("/healthz").status_code == 200
        assert "URLconf" not in client.get("/no-such-page").text
        assert "too common" in submit(client, link, name="grace", new_password="password").text
        assert sign_up(client, link, "grace").headers["Location"] == "/", "GREENROOM_MODEL leaves nothing to choose"
        assert submit(other, link, "/sign-in/", name="eve", new_password=PASSWORD).status_code == 410
        assert submit(other, "/sign-in/", username="Grace", password=PASSWORD).status_code == 302
    assert fresh.query("select name, is_admin from accounts_person") == [("grace", 1)]
    fresh.restart()
    assert fresh.query("select count(*) from accounts_signinlink") == [(0,)]


def test_a_pasted_key_is_tested_and_stored_encrypted(admin, fresh, model):
    def paste(**changes):
        fields = {"provider": "openai", "model": "gpt-4o", "key": KEY, "base_url": f"{model.url}/v1"} | changes
        return submit(admin, "/model/key/", "/model/", **fields)

    assert admin.get("/").headers["Location"] == "/model/"
    refused = paste(key="wrong-key-77").text
    assert "rejected the API key" in refused and "wrong-key-77" not in refused
    assert "no known price" in paste(model="house-model-9").text and not model.requests
    assert "price of one token" in paste(model="house-model-9", input_usd="0.000003", output_usd="1").text
    assert not fresh.query("select * from installation_storedprovider")

    assert paste().headers["HX-Redirect"] == "/"
    assert fresh.query("select sum(cost) from budgets_charge") == [(model.bill,)]
    assert not any(KEY.encode() in path.read_bytes() for path in fresh.home.iterdir() if path.is_file())
    assert KEY.encode() not in fresh.stored_bytes()
    fresh.restart()
    assert reply(fresh.person("ada").talk_to(PLAIN).turn()) == "Hello there."
    assert fresh.command("run", "plain", "-p", "Hi").stdout == "Hello there.\n"


def test_a_running_ollama_is_free(admin, fresh, model):
    assert "tiny:1b" in submit(admin, "/model/ollama/", "/model/", address=model.url).text
    assert submit(admin, "/model/ollama/", "/model/", address=model.url, model="tiny:1b").status_code == 302
    person = fresh.person("ada", "--daily-budget", "0")
    assert reply(person.talk_to(PLAIN).turn()) == "Hello there." and model.requests[0]["model"] == "tiny:1b"


def test_a_key_in_the_environment_can_be_chosen(fresh, model):
    del fresh.environment["GREENROOM_MODEL"]
    with httpx2.Client(base_url=fresh.start().url) as admin:
        sign_up(admin, fresh.first_link(), "grace")
        assert "ANTHROPIC_API_KEY" in (page := admin.get("/model/").text) and KEY not in page
        chosen = submit(admin, "/model/environment/", "/model/", provider="anthropic", model="claude-haiku-4-5")
    assert chosen.status_code == 302
    fresh.person("ada").talk_to(PLAIN).turn()
    assert [request["model"] for request in model.requests] == ["claude-haiku-4-5"] * 2


def test_a_broken_sandbox_shows_its_remedy_and_other_agents_work(fresh, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    fresh.environment["PATH"] = str(tmp_path)
    remedy = bwrap.remedy("Permission denied")
    doctor = fresh.command("doctor")
    assert doctor.returncode == 2 and remedy in doctor.stdout
    with httpx2.Client(base_url=fresh.start().url) as admin:
        sign_up(admin, fresh.first_link(), "grace")
        assert remedy in html.unescape(admin.get("/").text)
    assert reply(fresh.person("ada").talk_to(PLAIN).turn()) == "Hello there."


def test_runserver_works_with_its_sockets(fresh):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    fresh.start([sys.executable, Path(__file__).parents[2] / "manage.py", "runserver", "--noreload", str(port)])
    until(lambda: answers(port))
    assert httpx2.get(f"{fresh.url}/static/greenroom.css").status_code == 200
    with fresh.person("ada").talk_to(PLAIN).socket() as connection:
        connection.send('{"kind": "message", "text": "Hi"}')
        assert reply(receive_until(connection, ended)) == "Hello there."


def test_a_used_data_folder_gets_no_new_empty_database(fresh):
    (fresh.home / "workspaces").mkdir(parents=True)
    fresh.environment |= {"DATABASE_URL": "", "REDIS_URL": ""}
    refused = fresh.command("serve", "--port", "0")
    assert refused.returncode == 2 and "Set DATABASE_URL" in refused.stderr
    assert not (fresh.home / "greenroom.sqlite3").exists()


def test_a_wrong_address_is_explained(client, db, monkeypatch, capsys):
    elsewhere = client.get("/", headers={"Host": "greenroom.example"})
    assert elsewhere.status_code == 400 and "set GREENROOM_URL" in elsewhere.text
    for wrong in ("greenroom.example", "https://example.com/greenroom"):
        monkeypatch.setenv("GREENROOM_URL", wrong)
        with pytest.raises(SystemExit):
            address("GREENROOM_URL")
        assert "GREENROOM_URL must be an address" in capsys.readouterr().err
    monkeypatch.setenv("GREENROOM_URL", "http://[::1]:8000/")
    assert address("GREENROOM_URL") == "http://[::1]:8000"


def test_a_database_from_a_newer_version_is_refused(fresh):
    assert fresh.command("user", "add", "ada").returncode == 0
    fresh.query("INSERT INTO django_migrations (app, name, applied) VALUES ('agents', '9999_later', '2040-01-01')")
    refused = fresh.command("serve", "--port", "0")
    assert refused.returncode == 2 and "newer version" in refused.stderr and "agents.9999_later" in refused.stderr


def test_only_a_private_address_of_a_network_card_goes_into_links():
    others = [("lo", "127.0.0.1"), ("docker0", "172.17.0.1"), ("eth0", "93.184.216.34"), ("en5", "169.254.3.4")]
    assert network.choose(others) is None and network.choose([*others, ("wlan0", "192.168.1.9")]) == "192.168.1.9"


def test_links_are_for_the_network_and_this_machine_stays_on_loopback(db, monkeypatch, tmp_path):
    monkeypatch.setenv("GREENROOM_HOME", str(tmp_path))
    text, page = startup.greeting("http://127.0.0.1:81", "http://192.168.1.9:81")
    assert page.startswith("http://127.0.0.1:81/welcome/") and text.endswith(page.replace("127.0.0.1", "192.168.1.9"))
    assert (home.served_at()[0], home.address()) == ("http://127.0.0.1:81", "http://192.168.1.9:81")
    startup.greeting("http://127.0.0.1:82")
    assert home.address() == "http://127.0.0.1:82"

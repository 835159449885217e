"""Installing harnesses and allowing unmetered ones, on the admin's page and on the command line."""

import html
import json
import threading

import pytest

from authoring import home
from authoring.accounts.models import Person
from authoring.audit.models import Entry
from authoring.installation import installs
from authoring.installation.server_settings import server_settings
from runtime.harnesses.install import INSTALLABLE, install
from tests.support.server import until
from tests.support.wheels import TOY, offline_index, publish_toy


@pytest.fixture
def admin(client_of, tmp_path, monkeypatch):
    monkeypatch.setenv("GREENROOM_HOME", str(tmp_path / "home"))
    return client_of(Person.objects.create(name="grace", is_admin=True))


@pytest.fixture
def post(admin):
    return lambda part, /, **fields: html.unescape(
        admin.post(f"/harnesses/{part}/", fields, headers={"HX-Request": "true"}).text
    )


def audited():
    return list(Entry.objects.filter(kind="settings").order_by("id").values_list("text", flat=True))


def test_an_install_fails_is_tried_again_and_is_removed(admin, post, tmp_path, monkeypatch):
    index = offline_index(tmp_path / "index", monkeypatch)
    monkeypatch.setitem(INSTALLABLE, "toy", TOY)

    def ended():
        fragment = admin.get("/harnesses/install/toy/?watching")
        return None if "<progress" in fragment.text else fragment

    go_on = threading.Event()
    monkeypatch.setattr(installs, "install", lambda *arguments: go_on.wait(60) and install(*arguments))
    assert "<progress" in post("install/toy") and "<progress" in post("install/toy")
    go_on.set()
    failed = until(ended)
    assert "no build of it" in failed.text and "Try again" in failed.text and "HX-Trigger" not in failed
    publish_toy(index)
    post("install/toy")
    assert "agent-changed" in until(ended)["HX-Trigger"]
    assert (TOY.folder_in(home.harnesses()) / "python/toy.py").exists()

    assert not post("remove", name="toy") and not TOY.folder_in(home.harnesses()).exists()
    assert "removed already" in post("remove", name="toy")
    assert audited() == [*["began to install the harness toy 2.0"] * 2, "removed the harness toy"]
    assert admin.post("/harnesses/install/nothing/").status_code == 404


def test_unmetered_harnesses_are_off_until_turned_on(admin, post):
    assert server_settings().outside_harnesses == []
    post("allow", kind="acp"), post("allow", kind="remote"), post("forbid", kind="remote")
    post("commands", name="mine", command="/usr/bin/agent --say '<b>a b</b>'", folders="/usr/lib\r\n")
    post("engine", engine="env --quiet")
    settings = server_settings()
    assert settings.outside_harnesses == ["acp"] and settings.container_engine == ["env", "--quiet"]
    command = settings.acp_commands["mine"]
    assert (command.command, command.folders) == (["/usr/bin/agent", "--say", "<b>a b</b>"], ["/usr/lib"])
    assert "&lt;b&gt;a b" in admin.get("/harnesses/").text
    assert "already" in post("commands", name="mine", command="other")
    post("commands/remove", name="mine")
    assert server_settings().acp_commands == {} and len(audited()) == 6


@pytest.mark.parametrize(
    ("part", "fields", "cause"),
    [
        ("allow", {"kind": "codex"}, "not one of the available"),
        ("commands", {"name": "a b", "command": "x"}, "letters, digits"),
        ("commands", {"name": "a", "command": "x 'y"}, "No closing quotation"),
        ("commands", {"name": "a", "command": "''"}, "Start with the program"),
        ("commands", {"name": "a", "command": "x", "folders": "opt"}, "full path"),
        ("commands", {"name": "a", "command": "x", "folders": "/"}, "own data"),
        ("engine", {"engine": "no-such-engine"}, "no program"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(post, part, fields, cause):
    before = server_settings()
    assert cause in post(part, **fields)
    assert server_settings() == before and not audited()


def test_the_command_line_lists_and_removes_without_a_database(fresh):
    INSTALLABLE["claude-sdk"].folder_in(fresh.home / "harnesses").mkdir(parents=True)
    (fresh.home / "harnesses/pi-0.1").mkdir()
    listed = json.loads(fresh.command("harness", "list", "--json").stdout)["harnesses"]
    states = {row["name"]: row["state"] for row in listed}
    assert (states["claude-sdk"], states["pi"], states["codex"]) == ("installed", "outdated", "missing")
    assert "claude-sdk" in fresh.command("harness", "install", "claude-native").stdout
    assert fresh.command("harness", "remove", "pi").returncode == 0 and not (fresh.home / "harnesses/pi-0.1").exists()
    unknown = fresh.command("harness", "install", "codx")
    assert (unknown.returncode, unknown.stdout) == (2, "") and 'Did you mean "codex"?' in unknown.stderr
    assert [path.name for path in fresh.home.iterdir()] == ["harnesses"]


def test_validate_says_what_an_unmetered_harness_lacks(fresh, tmp_path):
    lacking = {"acp:mine": "No command is registered", "ext:acme/absent": "entry point", "cursor": "not installed"}
    tools = {
        f"helper{index}": {"type": "agent", "description": "Helps.", "executor": {"harness": harness}}
        for index, harness in enumerate(lacking)
    }
    (tmp_path / "a.yaml").write_text(f"name: a\nprompt: Hi.\ntools: {json.dumps(tools)}\n")
    *problems, verdict = fresh.command("validate", "a.yaml").stdout.splitlines()
    assert all(cause in line for cause, line in zip(lacking.values(), problems, strict=True))
    assert "cannot run here yet" in verdict and not fresh.home.exists()

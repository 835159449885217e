"""`push` and `pull`, between a real server and two folders."""

import json
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from authoring.cli.sync.checkout import Checkout
from authoring.cli.sync.remote import NotSynced
from tests.support.command import call

NOTES = "One.\n\nTwo.\n\nThree.\n"


class Folder:
    def __init__(self, path, monkeypatch, capsys):
        self.path, self.monkeypatch, self.capsys = path, monkeypatch, capsys
        path.mkdir()

    def __call__(self, *arguments, status=0):
        self.monkeypatch.chdir(self.path)
        return "".join(call(self.capsys, *arguments, status=status))

    def __setitem__(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode())

    def __getitem__(self, name):
        return (self.path / name).read_bytes().decode()

    def commit(self):
        for words in (["init", "-q"], ["add", "-A"], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm."]):
            subprocess.run(["git", *words], cwd=self.path, check=True, capture_output=True)


@pytest.fixture
def folder(ada, server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GREENROOM_URL", server.url)
    monkeypatch.setenv("GREENROOM_TOKEN", ada.headers["Authorization"].removeprefix("Bearer "))
    return lambda name: Folder(tmp_path / name, monkeypatch, capsys)


class Pair:
    """An agent that was pushed from `a` and pulled into `b`."""

    def __init__(self, folder, person):
        self.a, self.b, self.person, self.name = folder("a"), folder("b"), person, f"n{uuid.uuid4().hex[:8]}"
        self.source = f"\ufeff# Grüße\r\nname: {self.name}\r\ninstructions: notes.md\r\n"
        self.main, self.notes, self.skill = (
            f"{self.name}/{n}" for n in ("agent.yaml", "notes.md", "skills/s/SKILL.md")
        )
        self.a[self.main], self.a[self.notes] = self.source, NOTES
        self.a[self.skill] = "---\ndescription: Sums.\n---\nAdd."
        assert "created" in self.a("push")
        [self.id] = json.loads(self.a[".greenroom.json"])["agents"]
        self.b("pull", self.name)

    def stored(self):
        return self.person.http.get(f"agents/{self.id}").json()

    def add_on_server(self, files):
        now = self.stored()
        body = {"source": now["source"], "version": now["version"], "files": now["files"] | files}
        assert self.person.http.put(f"agents/{self.id}", json=body).status_code == 200


@pytest.fixture
def pair(folder, ada):
    return Pair(folder, ada)


def test_files_arrive_byte_for_byte_and_the_state_names_no_server(pair, ada):
    for name in (pair.main, pair.notes, pair.skill, ".greenroom.json"):
        assert pair.b[name] == pair.a[name]
    assert "127.0.0.1" not in pair.a[".greenroom.json"]
    assert ada.headers["Authorization"].split()[1] not in pair.a[".greenroom.json"]
    assert pair.stored()["published"] is None
    assert "up to date" in pair.b("push", "--publish")
    assert (pair.stored()["version"], pair.stored()["published"]) == (1, 1)


def test_a_change_and_a_removal_travel(pair):
    pair.a[pair.notes] = "New."
    (pair.a.path / pair.skill).unlink()
    pair.a("push")
    assert "Pull it" in pair.b("push")
    pair.b("push", "--publish", status=1)
    pair.b("pull", pair.name)
    assert pair.b[pair.notes] == "New." and not (pair.b.path / pair.name / "skills").exists()
    assert (pair.stored()["version"], pair.stored()["published"]) == (2, None)


def test_a_file_that_changed_here_is_not_removed(pair):
    (pair.a.path / pair.skill).unlink()
    pair.a("push")
    pair.b[pair.skill] += " Then check."
    assert pair.skill in pair.b("pull", pair.name, status=1)
    assert pair.b[pair.skill].endswith("check.")


@pytest.mark.parametrize(("forced", "winner"), [("push", "From b."), ("pull", "From a.")])
def test_a_conflict_overwrites_neither_until_forced(pair, forced, winner):
    pair.b.commit()
    pair.a[pair.notes], pair.b[pair.notes] = "From a.", "From b."
    pair.a[pair.skill] += " More."
    pair.a("push")
    for command in ("push", "pull"):
        said = pair.b(command, pair.name, status=1)
        assert pair.notes in said and "push --force" in said and "pull --force" in said
    assert (pair.stored()["files"]["notes.md"], pair.b[pair.notes]) == ("From a.", "From b.")
    assert "More" not in pair.b[pair.skill]
    pair.b(forced, "--force", pair.name)
    assert pair.stored()["files"]["notes.md"] == pair.b[pair.notes] == winner
    assert "up to date" in pair.b("push")


def test_separate_lines_are_merged_from_git(pair):
    pair.b.commit()
    pair.a[pair.notes], pair.b[pair.notes] = NOTES.replace("One", "1"), NOTES.replace("Three", "3")
    pair.a("push")
    assert "merged" in pair.b("pull", pair.name)
    pair.b("push")
    assert pair.stored()["files"]["notes.md"] == "1.\n\nTwo.\n\n3.\n"


def test_line_ends_are_not_a_change(pair):
    pair.b[pair.notes] = NOTES.replace("\n", "\r\n")
    assert "up to date" in pair.b("push")
    pair.b[pair.skill] += " More."
    pair.b("push")
    assert pair.stored()["files"]["notes.md"] == NOTES


def test_a_moved_or_unlisted_agent_is_not_made_twice(pair):
    (pair.a.path / pair.name).rename(pair.a.path / "moved")
    pair.a["moved/notes.md"] = "Moved."
    assert "updated" in pair.a("push")
    assert json.loads(pair.a[".greenroom.json"])["agents"][pair.id]["folder"] == "moved"
    (pair.b.path / ".greenroom.json").unlink()
    assert "already has" in pair.b("push", status=1)
    pair.b("pull", pair.name, status=1)
    pair.b("pull", pair.name, "--force")
    assert pair.b[pair.notes] == "Moved."


def test_errors_and_keys_stop_only_their_own_agent(pair):
    pair.a["bad.yaml"] = "name: bad\nprompt: Hi\ntols: {}\n"
    pair.a["keyed.yaml"] = f"name: keyed\nprompt: Use sk-ant-{'a1B2' * 8}\n"
    pair.a[pair.notes] = "New."
    said = pair.a("push", status=1)
    assert "bad.yaml:3" in said and "looks like a key" in said
    assert pair.stored()["files"]["notes.md"] == "New."


def test_an_agent_that_the_server_lacks_keeps_its_files_until_forced(pair, server):
    server.query("update agents_agent set deleted = true where id = ?", pair.id.replace("-", ""))
    assert "files stay" in pair.b("pull", pair.name, status=1)
    pair.b[pair.notes] = "Mine."
    pair.b("pull", "--force", pair.name)
    assert [path.name for path in (pair.b.path / pair.name).iterdir()] == ["notes.md"]
    pair.a("push", status=1)
    assert "created" in pair.a("push", "--force")
    assert pair.id not in pair.a[".greenroom.json"]


@pytest.mark.parametrize("name", ["x/.GIT/config", "out/new.md", "in/new.md", "own.txt/x"])
def test_pull_writes_nothing_where_it_must_not(pair, tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    (pair.b.path / pair.name / "out").symlink_to(outside)
    (pair.b.path / pair.name / "in").symlink_to("skills")
    pair.b[f"{pair.name}/own.txt"] = "Mine."
    pair.add_on_server({name: "x", "fine.md": "y"})
    before = sorted(tmp_path.rglob("*"))
    pair.b("pull", "--force", pair.name, status=1)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("name", [".git/config", ".env", "../new.md", "fine.md/x"])
def test_a_path_that_our_server_would_not_store_is_refused_here_too(tmp_path, monkeypatch, name):
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    with pytest.raises(NotSynced):
        Checkout().change({"fine.md": "y", name: "x"})
    assert list(tmp_path.rglob("*")) == [here]


def test_an_agent_at_the_top_brings_no_hidden_file(pair):
    for name in ("agent.yaml", "notes.md", "skills"):
        (pair.b.path / pair.name / name).rename(pair.b.path / name)
    pair.add_on_server({"fine.md": "y"})
    pair.b("pull", pair.name)
    assert pair.b["fine.md"] == "y"
    pair.add_on_server({".github/workflows/x.yml": "x"})
    assert "hidden" in pair.b("pull", pair.name, status=1)


@pytest.mark.parametrize("name", ["../../private.txt", ".env"])
def test_the_state_file_cannot_have_other_files_sent(pair, tmp_path, name):
    pair.a[f"{pair.name}/{name}"] = "private"
    state = json.loads(pair.a[".greenroom.json"])
    state["agents"][pair.id]["digests"][name] = "0"
    pair.a[".greenroom.json"] = json.dumps(state)
    assert "never synced" in pair.a("push", "--force", status=1)
    assert pair.stored()["version"] == 1


def test_a_redirect_is_not_followed(folder):
    asked = []

    class Redirects(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirects) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        said = folder("a")("pull", "--server", f"http://127.0.0.1:{listener.server_port}", status=2)
        listener.shutdown()
    assert "redirects" in said and asked == ["/api/v1/agents"]


def test_a_wrong_set_up_is_named(folder, monkeypatch):
    a = folder("a")
    assert "no agent here" in a("push", status=2)
    assert "outside" in a("push", "..", status=2)
    assert 'no agent "nobody"' in a("pull", "nobody", status=2)
    monkeypatch.setenv("GREENROOM_TOKEN", "wrong")
    assert "does not accept" in a("pull", status=2)
    monkeypatch.delenv("GREENROOM_URL")
    assert "GREENROOM_URL" in a("pull", status=2)
    a[".greenroom.json"] = "<<<<<<< ours"
    assert "cannot be read" in a("pull", status=2)


def test_a_deleted_file_comes_back_and_leaves_the_server_alone(pair):
    (pair.b.path / pair.main).unlink()
    assert "stays on the server" in pair.b("push")
    pair.add_on_server({"notes.md": "New."})
    pair.b("pull", pair.name)
    assert (pair.b[pair.main], pair.b[pair.notes]) == (pair.source, "New.")


def test_a_namesake_under_another_file_name_is_a_conflict(pair, folder):
    c = folder("c")
    c["mine.yaml"] = f"name: {pair.name}\nprompt: Mine.\n"
    assert "mine.yaml" in c("pull", pair.name, status=1)
    c("push", "--force")
    pair.b("pull", pair.name)
    assert [path.name for path in (pair.b.path / pair.name).iterdir()] == ["mine.yaml"]


def test_a_plugin_and_a_folder_of_files_are_found(folder):
    a, b, name = folder("a"), folder("b"), f"n{uuid.uuid4().hex[:8]}"
    a["agents/plain.yaml"], a["agents/notes.txt"] = f"name: {name}\ninstructions: notes.txt\n", NOTES
    a["agents/scout.md"] = f"---\nname: {name}\ndescription: Looks.\ntools: []\n---\nLook.\n"
    assert a("push").count("created") == 2
    b("pull", name, f"plugin-a::{name}")
    assert (b[f"{name}/notes.txt"], b[f"plugin-a-{name}/agents/scout.md"]) == (NOTES, a["agents/scout.md"])
    assert a("push").count("up to date") == b("push").count("up to date") == 2
    (a.path).rename(a.path.with_name("clone"))
    a.path = a.path.with_name("clone")
    assert a("push").count("up to date") == 2


def test_one_agent_of_a_plugin_is_pushed_with_its_plugin(folder):
    a, name = folder("a"), f"n{uuid.uuid4().hex[:8]}"
    a["kit/.claude-plugin/plugin.json"] = json.dumps({"name": name})
    for each in "xyz":
        a[f"kit/agents/{each}.md"] = f"---\nname: {each}\ntools: []\n---\nLook.\n"
    for each, path in (("x", "kit::x"), ("y", f"plugin-{name}::y"), ("z", "kit/agents/z.md")):
        assert a("push", path) == f"kit/agents/{each}.md: created plugin-{name}::{each}, version 1\n"
    assert 'no agent "w"' in a("push", "kit::w", status=2)


def test_the_folder_that_an_eval_starts_from_travels(pair):
    pair.a[pair.main] += "evals: [{name: sees, input: Hi, working_dir: data}]\r\n"
    pair.a[f"{pair.name}/data/n.txt"], pair.b[f"{pair.name}/data/own.txt"] = "seven", "private"
    pair.a("push")
    assert "data/own.txt" in pair.b("pull", pair.name)
    assert pair.b[f"{pair.name}/data/n.txt"] == "seven"


def test_force_replaces_only_the_agents_own_files(pair):
    pair.b[f"{pair.name}/todo.txt"] = "Mine."
    pair.add_on_server({"todo.txt": "Theirs."})
    assert "not this agent's" in pair.b("pull", "--force", pair.name, status=1)
    assert pair.b[f"{pair.name}/todo.txt"] == "Mine."


def test_no_new_file_lands_in_another_agents_folder_or_a_hidden_one(pair):
    pair.b[f"{pair.name}/inner/agent.yaml"] = f"name: {pair.name}-inner\nprompt: Hi\n"
    pair.b("push", f"{pair.name}/inner")
    (pair.a.path / pair.name).rename(pair.a.path / ".github")
    pair.a("push", ".github")
    pair.add_on_server({"inner/skills/x/SKILL.md": "x"})
    assert "another agent's folder" in pair.b("pull", pair.name, status=1)
    assert "hidden" in pair.a("pull", pair.name, status=1)

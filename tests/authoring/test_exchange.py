"""Import and export on the server."""

import io
import json
import stat
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from authoring.accounts.models import Person
from authoring.agents import drafts, sharing
from authoring.agents.models import Agent
from authoring.builder.guard import concerns
from authoring.exchange import fixes
from authoring.secrets import store
from authoring.secrets.models import Secret
from runtime.formats import archives
from runtime.spec.reader import read_agent
from tests.support.agents import PLAIN

KEY = "ghp_" + "a1B2c3D4e5" * 4
TRACKER = """\
# Keeps the list.
name: tracker
instructions: prompt.md
tools:
  issues:
    type: mcp
    url: https://issues.example/mcp
    headers: {Authorization: "Bearer ${ISSUES_TOKEN}"}
evals:
  - name: greets
    input: Hello
"""
FILES = {"prompt.md": "\ufeffTrack issues.\r\n谢谢。\r\n", "docs/读我.txt": "Not named by the agent.\n\n"}
MARKDOWN = "---\nname: critic\ndescription: Reads drafts.\ntools: Read\n---\nYou read drafts.\n"


def upload(name, data):
    return SimpleUploadedFile(name, data if isinstance(data, bytes) else data.encode())


def send(client, files, address="/api/v1/agents/import"):
    return client.post(address, {"files": [upload(*each) for each in files.items()], "paths": list(files)})


def imported(client, files):
    response = send(client, files)
    assert response.status_code == 201, response.text
    return Agent.objects.get(id=response.json()["agents"][0]["id"])


def needs(agent):
    agent.refresh_from_db()
    found = fixes.needs_of(drafts.read_version(agent, agent.draft))
    return {need.problem.path: need for need in found if not need.problem.path.endswith("executor.model")}


def fix(client, agent, path):
    return client.post(f"/agents/{agent.id}/setup/fix/", {"path": path, "version": agent.version})


def test_an_export_opens_elsewhere_with_every_byte_and_without_the_secret(owner, owners, client_of):
    agent = drafts.create(owner, TRACKER, "tracker.yaml", FILES)
    store.store(owner.id, "ISSUES_TOKEN", KEY)
    bundle = owners.get(f"/agents/{agent.id}/download/").content
    assert KEY.encode() not in b"".join(archives.unpack(bundle).values())
    agent.delete()
    newcomer = client_of(Person.objects.create(name="newcomer"))
    [arrived] = send(newcomer, {"tracker.zip": bundle}).json()["agents"]
    assert (arrived["source"], arrived["filename"], arrived["files"]) == (TRACKER, "tracker.yaml", FILES)
    assert any("ISSUES_TOKEN" in problem["message"] for problem in arrived["problems"])
    assert "ISSUES_TOKEN" in newcomer.get(f"/agents/{arrived['id']}/setup/").text
    assert [
        case["fields"]["name"] for case in newcomer.get(reverse("cases", args=[arrived["id"]])).json()["cases"]
    ] == ["greets"]
    assert newcomer.get(f"/api/v1/agents/{arrived['id']}/export").content == bundle


def test_one_file_holds_the_files_in_use_and_names_the_others(owner, owners):
    agent = drafts.create(owner, TRACKER, "tracker.yaml", FILES)
    address = f"/api/v1/agents/{agent.id}/export?bundle=false"
    text = owners.get(address).text
    assert text.startswith(TRACKER) and read_agent(text).spec == drafts.read_version(agent, agent.draft).spec
    assert "docs/读我.txt" in owners.get(f"{address}&preview=true").json()["losses"][0]["text"]


def test_the_download_link_gives_the_published_bundle(owner, owners, client):
    agent = drafts.create(owner, TRACKER, "agent.yaml", FILES)
    sharing.publish(agent, owner, 1, "")
    sharing.set_link(agent, True)
    drafts.save(agent, owner, PLAIN, 1, "Changed", {})
    assert archives.unpack(client.get(f"/files/{agent.link}/").content).keys() == {"agent.yaml", *FILES}


@pytest.mark.parametrize(
    ("name", "mode", "said"), [("../note.txt", 0, "leads outside"), ("note", stat.S_IFLNK, "link")]
)
def test_an_archive_that_reaches_outside_stores_nothing(owners, tmp_path, monkeypatch, name, mode, said):
    (inner := tmp_path / "inner").mkdir()
    monkeypatch.chdir(inner)
    packed, entry = io.BytesIO(), zipfile.ZipInfo(name)
    entry.external_attr = mode << 16
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("agent.yaml", PLAIN)
        archive.writestr(entry, "../note.txt")
    response = send(owners, {"a.zip": packed.getvalue()})
    assert response.status_code == 422 and said in response.json()["problems"][0]["message"]
    assert not Agent.objects.exists() and not list(tmp_path.rglob("note*"))
    assert send(owners, {"a.zip": archives.pack({"agent.yaml": PLAIN, "note.txt": "Hi"})}).status_code == 201


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"agent.yaml": PLAIN, "../note.txt": "Hi"},
        {"agent.yaml": b"\xff\xfe"},
        {"a.md": MARKDOWN + "\0"},
        {"good.yaml": PLAIN, "bad.yaml": PLAIN + "descripton: Hi\n"},
        {"agent.yaml": PLAIN, "notes.txt": f"token: {KEY}"},
        {"a.zip": archives.pack({"agent.yaml": PLAIN} | {f"{number}.txt": "x" for number in range(201)})},
    ],
)
def test_a_bad_upload_stores_nothing(owners, files):
    assert send(owners, files).json()["problems"]
    assert "Nothing was imported" in send(owners, files, "/import/").text
    assert not Agent.objects.exists()


def test_a_file_that_is_not_text_is_left_out_and_named(owners):
    answer = send(owners, {"agent.yaml": PLAIN, "logo.png": b"\x89PNG", "index": b"\0\0"}).json()
    assert answer["agents"][0]["files"] == {}
    assert {problem["file"] for problem in answer["left_out"]} == {"logo.png", "index"}


def test_an_error_keeps_the_text_and_a_key_gets_the_offer(owners):
    page = owners.post("/import/", {"text": PLAIN + "descripton: Hi"}).text
    assert "agent.yaml, line 3: Unknown key" in page and "descripton: Hi</textarea>" in page
    text = TRACKER.replace("instructions: prompt.md", "prompt: Hi").replace("${ISSUES_TOKEN}", KEY)
    assert 'name="store_keys"' in owners.post("/import/", {"text": text}).text
    assert not Agent.objects.exists() and not Secret.objects.exists()
    owners.post("/import/", {"text": text, "store_keys": ""})
    assert "${" + Secret.objects.get().name + "}" in Agent.objects.get().draft.source


def test_several_agents_come_in_together(owners):
    files = {"pack/agents/critic.md": MARKDOWN, "pack/agents/poet.md": MARKDOWN.replace("critic", "poet")}
    page = owners.get(send(owners, files, "/import/").url).text
    assert "plugin-pack::critic" in page and "plugin-pack::poet" in page
    agent = Agent.objects.first()
    assert imported(owners, {"a.zip": owners.get(f"/agents/{agent.id}/download/").content}).name == agent.name


def test_an_import_runs_only_once_it_is_accepted_even_after_a_fix(owners):
    agent = imported(owners, {"agent.yaml": PLAIN + "executor: {harness: codex}\n"})

    def start():
        return owners.post("/api/v1/conversations", {"agent": str(agent.id)}, "application/json").status_code

    fix(owners, agent, "executor.harness")
    assert not needs(agent) and start() == 409
    owners.post(f"/agents/{agent.id}/setup/accept/", {"version": 1})
    assert start() == 409
    owners.post(f"/agents/{agent.id}/setup/accept/", {"version": 2})
    assert start() == 201


def test_each_need_has_a_fix_and_the_comments_stay(owners):
    source = PLAIN + (
        "# Why.\nallowed_harnesses: [codex]\nexecutor: {harness: codex}\n"
        "os_env: {sandbox: {read_paths: [/srv/reports]}}\nunsupported: {hooks.stop: Hooks do not run.}\n"
        "tools:\n  clock: {type: mcp, command: uvx, args: [clock]}\n  aide: {type: agent, config: aide/agent.yaml}\n"
        "  scout: {type: agent, config: scout/, prompt: Look., executor: {harness: codex}}\n"
        "policies: {risk: {handler: omnigent.policies.builtins.elsewhere.made_up}}\n"
    )
    agent = imported(owners, {"agent.yaml": source, "aide/agent.yaml": PLAIN + "executor: {harness: codex}\n"})
    page = owners.get(f"/agents/{agent.id}/setup/").text
    assert "may be a restriction" in page and "lifts that limit" in page
    for path in needs(agent):
        agent.refresh_from_db()
        fix(owners, agent, path)
    assert not [need for need in needs(agent).values() if need.fix] and "made_up" not in agent.draft.source
    spec = drafts.read_version(agent, agent.draft).spec
    assert spec.os_env.sandbox.read_paths == ["reports"] and spec.tools["clock"].sandbox.allow_network
    assert "# Why." in agent.draft.source and "harness: api" in agent.draft.files["aide/agent.yaml"]


def test_a_fix_counts_only_for_the_version_that_was_shown(owner, owners):
    agent = imported(owners, {"agent.yaml": PLAIN + "unsupported: {a: One.}\n"})
    drafts.save(Agent.objects.get(), owner, PLAIN + "unsupported: {a: Another.}\n", 1, "Changed")
    fix(owners, agent, "unsupported.a")
    assert needs(agent)


def test_files_are_added_shown_replaced_and_removed(owners):
    agent = imported(owners, {"agent.yaml": PLAIN + "tools:\n  add: {type: function, callable: sums.add}\n"})
    [need] = needs(agent).values()

    def change(**fields):
        owners.post(f"/agents/{agent.id}/files/change/", {"version": agent.version, **fields})
        agent.refresh_from_db()
        return agent.draft.files

    assert change(path="../sums.py", file=upload("x.py", "")) == change(file=upload("x.py", b"\xff")) == {}
    code = "def add(a: int, b: int):\n    return a + b\n"
    assert change(path=need.missing_file, file=upload("x.py", code)) == {"sums.py": code} and not needs(agent)
    assert change(path="sums.py", file=upload("x.py", "def other(): ...")) == {"sums.py": code}
    assert change(folder="docs", file=upload("a.html", "<b>"))["docs/a.html"] == "<b>"
    shown = owners.get(f"/agents/{agent.id}/files/view/", {"path": "docs/a.html"})
    assert (shown.text, shown["Content-Type"]) == ("<b>", "text/plain; charset=utf-8")
    assert change(path="docs/a.html", remove="1") == {"sums.py": code}
    owners.post(f"/agents/{agent.id}/versions/{agent.version}/undo/")
    assert "docs/a.html" in Agent.objects.get().draft.files


def test_another_format_stays_as_written_until_a_form_saves_a_change(owners):
    owners.post("/import/", {"text": MARKDOWN})
    agent = Agent.objects.get()
    assert owners.get(f"/agents/{agent.id}/source/").json()["source"] == MARKDOWN
    assert "The original stays in Versions" in owners.get(f"/agents/{agent.id}/form/").text
    settings = {"base": 1, "name": "critic", "description": "Reads drafts.", "prompt": "Be kind.", "read": "on"}
    owners.post(f"/agents/{agent.id}/form/", settings | {"name": "no spaces / slashes"})
    assert agent.versions.count() == 1
    owners.post(f"/agents/{agent.id}/form/", settings)
    first, converted, edited = agent.versions.order_by("number")
    assert (first.source, first.filename, converted.filename) == (MARKDOWN, "agent.md", "agent.yaml")
    assert drafts.read_version(agent, converted).spec == drafts.read_version(agent, first).spec
    assert drafts.read_version(agent, edited).spec.base_prompt.strip() == "Be kind."


def test_the_evals_tab_converts_when_it_saves(owners):
    agent = imported(owners, {"critic.md": MARKDOWN})
    shown = owners.get(reverse("cases", args=[agent.id])).json()
    assert shown["converts"] and shown["cases"] == [] and agent.versions.count() == 1
    work = {"source": "".join(shown["parts"]) + "evals: [{name: a, input: Hi}]\n", "version": 1, "save": True}
    saved = owners.post(reverse("cases", args=[agent.id]), json.dumps(work), "application/json").json()
    assert (saved["version"], saved["converts"], len(saved["cases"])) == (3, False, 1)


def test_a_restriction_is_lost_only_with_a_yes(owner, owners):
    budget = "policies: {cap: {handler: cost_budget, factory_params: {max_cost_usd: 1}}}\n"
    agent = drafts.create(owner, PLAIN + budget, "agent.yaml", {})
    address = f"/api/v1/agents/{agent.id}/export?to=markdown"
    refused = owners.get(address)
    assert refused.status_code == 409 and any(loss["restriction"] for loss in refused.json()["losses"])
    assert owners.get(f"{address}&lose_restrictions=true").text.startswith("---")
    page = f"/agents/{agent.id}/export/?as=markdown&version=1"
    assert 'name="lose_restrictions"' in owners.get(page).text
    assert owners.get(f"{page}&lose_restrictions=on").text.startswith("---")


def test_the_schema_needs_no_sign_in(client, db):
    assert "prompt" in client.get("/schema/agent.json").json()["properties"]


def test_a_bundle_with_another_agent_at_its_top_comes_back_as_itself(owner, owners):
    agent = drafts.create(owner, TRACKER, "tracker.yaml", FILES | {"agent.yaml": PLAIN})
    again = imported(owners, {"a.zip": owners.get(f"/agents/{agent.id}/download/").content})
    assert drafts.package_of(again.draft) == drafts.package_of(agent.draft) and Agent.objects.count() == 2


@pytest.mark.parametrize(
    "files",
    [{"agent.yaml": "x"}, {".env": "A=1"}, {"a\\b": ""}, {"a\u200b": ""}, {"a": "", "a/b": ""}, {"a": "谢" * 400_000}],
)
def test_a_file_that_an_export_could_not_carry_is_not_stored(owners, files):
    assert owners.post("/api/v1/agents", {"source": PLAIN, "files": files}, "application/json").status_code == 422
    assert not Agent.objects.exists()


def test_the_diff_of_a_version_shows_its_other_files(owner, owners):
    agent = drafts.create(owner, TRACKER, "agent.yaml", FILES)
    drafts.save(agent, owner, TRACKER, 1, "Changed", {"prompt.md": "Close issues.", "empty.txt": ""})
    page = owners.get(f"/agents/{agent.id}/versions/2/").text
    assert all(text in page for text in ("prompt.md", "+Close issues.", "-Not named by the agent.", "empty.txt"))
    assert "Keeps the list" not in page


@pytest.mark.parametrize("to", ["omnigent", "adl"])
def test_an_export_in_another_format_can_be_imported(owner, owners, to):
    agent = drafts.create(owner, TRACKER, "tracker.yaml", FILES)
    store.store(owner.id, "ISSUES_TOKEN", KEY)
    bundle = owners.get(f"/api/v1/agents/{agent.id}/export?to={to}&bundle=true&lose_restrictions=true").content
    assert KEY.encode() not in b"".join(archives.unpack(bundle).values())
    again = imported(owners, {"a.zip": bundle})
    reading = drafts.read_version(again, again.draft)
    assert reading.format.startswith(to) and "谢谢" in reading.spec.base_prompt and "issues" in reading.spec.tools


def test_a_viewer_gets_nothing_of_the_draft(owner, client_of):
    agent = drafts.create(owner, TRACKER, "agent.yaml", FILES)
    sharing.publish(agent, owner, 1, "")
    drafts.save(agent, owner, TRACKER + "# unreleased\n", 1, "Changed", {"prompt.md": "unreleased", "new.txt": "x"})
    viewer = client_of(Person.objects.create(name="viewer"))
    sharing.share(agent, "view", "viewer")
    for to in ("original", "greenroom", "omnigent", "adl", "markdown"):
        bundle = viewer.get(f"/api/v1/agents/{agent.id}/export?to={to}&bundle=true&lose_restrictions=true").content
        assert b"unreleased" not in b"".join(archives.unpack(bundle).values())
    assert viewer.get(f"/agents/{agent.id}/files/view/?path=new.txt").status_code == 404
    assert viewer.get(f"/agents/{agent.id}/versions/2/").status_code == 403


def test_the_builder_cannot_cover_a_stored_file_that_an_eval_starts_from(owner):
    source = PLAIN + "evals: [{name: a, input: Hi, working_dir: start}]\n"
    agent = drafts.create(owner, source, "agent.yaml", {"start/task.txt": "Hard."})
    before = drafts.read_change(agent, source)
    assert not concerns(before, drafts.read_change(agent, source + "description: Hi\n").spec, False)
    assert concerns(before, drafts.read_change(agent, source + "files: {start/task.txt: Easy.}\n").spec, False)


def test_a_steps_filter_stops_the_agent_until_someone_goes_without_it(owners):
    steps = "steps: [{name: a}, {name: b, inputs: [{from: a, filter: public}]}]"
    agent = imported(owners, {"a.yaml": f"adl: '1.0'\nid: a\nharness: {{type: api}}\n{steps}\n"})
    [path] = needs(agent)
    owners.post(reverse("fix_need", args=[agent.id]), {"path": path, "version": 1})
    assert not needs(agent) and "from: a" in agent.draft.source and "filter" not in agent.draft.source


@pytest.mark.parametrize("key", ["policies", "evals"])
def test_a_markdown_agent_is_told_to_convert_and_a_button_does_it(owners, key):
    [problem] = read_agent(MARKDOWN.replace("tools:", f"{key}: [a]\ntools:"), "critic.md").problems
    assert "Convert it" in problem.message
    agent = imported(owners, {"critic.md": MARKDOWN})
    convert, studio = reverse("convert_agent", args=[agent.id]), reverse("studio", args=[agent.id])
    assert convert in owners.get(studio).text
    owners.post(convert)
    assert [version.filename for version in agent.versions.order_by("number")] == ["critic.md", "agent.yaml"]
    assert convert not in owners.get(studio).text

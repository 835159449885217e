"""Changing an agent through the API, the editor and the form."""

import json
import os

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile

from authoring.agents import drafts
from authoring.agents.models import Agent
from authoring.conversations.starting import start_talking
from tests.runtime.test_reader import BOMB, DEEP_ALIASES
from tests.support.agents import PLAIN, WORKER, with_policy

JSON = "application/json"
LONG = "# Ours.\nname: plain\ndescription: One\nmetadata: {}\nprompt: Be brief.\n"


def source_of(agent):
    return Agent.objects.get(id=agent.id).draft.source


@pytest.fixture
def long(owner):
    return drafts.create(owner, LONG, "agent.yaml", {})


def test_the_api_keeps_the_authors_text_and_refuses_a_stale_or_wrong_one(owners):
    text = "# Größe\r\n" + WORKER.replace("\n", "\r\n")
    created = owners.post("/api/v1/agents", {"source": text}, JSON)
    assert (created.status_code, created.json()["name"], created.json()["version"]) == (201, "plain", 1)
    address = f"/api/v1/agents/{created.json()['id']}"
    assert owners.get(address).json()["source"] == text
    assert owners.get(f"/agents/{created.json()['id']}/download/").content == text.encode()
    assert owners.put(address, {"source": PLAIN, "version": 1}, JSON).json()["version"] == 2
    assert owners.put(address, {"source": WORKER, "version": 1}, JSON).status_code == 409
    assert owners.put(address, {"source": "name: a", "version": 2}, JSON).status_code == 422
    assert owners.get(address).json()["source"] == PLAIN


def test_editor_api_and_command_give_the_same_verdict(owners, agent, fresh, tmp_path):
    wrong = PLAIN + "polices: {}\n"
    (tmp_path / "agent.yaml").write_text(wrong)
    refused = owners.post("/api/v1/agents", {"source": wrong}, JSON)
    assert refused.status_code == 422 and Agent.objects.count() == 1
    assert (
        refused.json()["problems"]
        == owners.post(f"/agents/{agent.id}/check/", {"source": wrong}, JSON).json()["problems"]
        == json.loads(fresh.command("validate", "--json", "agent.yaml").stdout)["problems"]
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (with_policy("cost_budget", max_cost_usd=".nan"), "nan"),
        ("\n", "empty"),
        ("- name: a\n", "not a map"),
        (BOMB, "aliases expanded"),
        (DEEP_ALIASES, "levels deep"),
    ],
    ids=["nan", "empty", "list", "many aliases", "deep aliases"],
)
def test_an_odd_file_gets_its_reason_from_the_api_the_editor_and_the_import(owners, agent, source, cause):
    answers = [
        owners.post("/api/v1/agents", {"source": source}, JSON),
        owners.post(f"/agents/{agent.id}/source/", {"source": source, "version": 1}, JSON),
        owners.post("/api/v1/agents/import", {"files": SimpleUploadedFile("agent.yaml", source.encode())}),
    ]
    assert [(each.status_code, cause in each.json()["problems"][0]["message"]) for each in answers] == [(422, True)] * 3
    assert Agent.objects.count() == 1 and source_of(agent) == WORKER


def test_instructions_come_from_the_files_sent_along(owners):
    body = {"source": "name: a\ninstructions: docs/A.md\n", "files": {"./docs/A.md": "Be kind."}}
    assert owners.post("/api/v1/agents", body, JSON).status_code == 201
    assert owners.post("/api/v1/agents", body | {"files": {}}, JSON).status_code == 422
    assert owners.post("/api/v1/agents", body | {"files": {"../docs/A.md": "x"}}, JSON).status_code == 422


@pytest.mark.parametrize("line", ["os_env: {sandbox: {read_paths: [/etc]}}", "os_env: {cwd: ..}", "executor: gpt-4o"])
def test_what_the_server_lacks_is_a_need_and_the_agent_stays_listed(owners, line):
    created = owners.post("/api/v1/agents", {"source": PLAIN + line}, JSON).json()
    assert [(problem["severity"], problem["line"]) for problem in created["problems"]] == [("needs", 3)]
    assert "Cannot run yet" in owners.get("/").text


@pytest.mark.parametrize(
    "body", ["{", "[]", '{"source": 1}', '{"source": "name: a\\nprompt: \\ud800"}', '{"\\ud800": 1}']
)
def test_a_malformed_request_is_refused(owners, agent, body):
    for address in ("/api/v1/agents", "/api/v1/conversations", f"/agents/{agent.id}/source/"):
        assert owners.post(address, body, JSON).status_code in (400, 422)


def test_two_edits_of_one_version_both_survive(owners, owner, long):
    drafts.save(long, owner, LONG.replace("Be brief.", "Be kind."), 1, "By the builder")
    saved = owners.post(f"/agents/{long.id}/source/", {"source": LONG.replace("One", "Two"), "version": 1}, JSON)
    assert saved.json()["source"] == source_of(long) == LONG.replace("Be brief.", "Be kind.").replace("One", "Two")


def test_two_edits_of_one_line_are_both_shown_and_nothing_is_saved(owners, owner, long):
    drafts.save(long, owner, LONG.replace("One", "Theirs"), 1, "By the builder")
    clash = owners.post(f"/agents/{long.id}/source/", {"source": LONG.replace("One", "Mine"), "version": 1}, JSON)
    assert clash.status_code == 409 and all(word in clash.json()["source"] for word in ("Mine", "Theirs"))
    assert source_of(long) == LONG.replace("One", "Theirs")


def test_the_form_changes_only_what_was_changed_in_it(owners, owner, long):
    drafts.save(long, owner, LONG.replace("Be brief.", "Be kind."), 1, "By the builder")
    fields = {"base": 1, "name": "plain", "description": "Two", "prompt": "Be brief."}
    owners.post(f"/agents/{long.id}/form/", fields)
    assert source_of(long) == LONG.replace("Be brief.", "Be kind.").replace("One", "Two")
    refused = owners.post(f"/agents/{long.id}/form/", fields | {"base": 3, "name": "two words"})
    assert "two_words" in refused.text and 'value="two words"' in refused.text


def test_undo_takes_back_one_change_and_restore_all_later_ones(owners, owner, long):
    drafts.save(long, owner, LONG.replace("One", "Two"), 1, "")
    drafts.save(long, owner, LONG.replace("One", "Two").replace("brief", "kind"), 2, "")
    assert "+description: Two" in owners.get(f"/agents/{long.id}/versions/2/").text
    owners.post(f"/agents/{long.id}/versions/2/undo/")
    assert source_of(long) == LONG.replace("brief", "kind")
    owners.post(f"/agents/{long.id}/versions/1/restore/")
    assert (source_of(long), long.versions.count()) == (LONG, 5)


async def downloaded(response):
    return b"".join([chunk async for chunk in response.streaming_content])


def test_workspace_files_come_down_as_plain_data(owners, owner, agent):
    conversation = start_talking(owner, agent)
    address = f"/conversations/{conversation.id}/files/"
    conversation.workspace.mkdir(parents=True)
    (conversation.workspace / "größe #1.html").write_bytes(b"<script>1</script>")
    assert "größe #1.html" in owners.get(address).text
    assert "&lt;script&gt;" in owners.get(address + "größe %231.html?view").text
    download = owners.get(address + "größe %231.html")
    assert download["Content-Disposition"].startswith("attachment") and "octet-stream" in download["Content-Type"]
    assert async_to_sync(downloaded)(download) == b"<script>1</script>"
    owners.post(f"/agents/{agent.id}/delete/")
    assert not conversation.workspace.exists() and not Agent.objects.exists()


def test_the_server_follows_no_link_that_an_agent_plants(owners, owner, agent, tmp_path):
    conversation = start_talking(owner, agent)
    conversation.workspace.mkdir(parents=True)
    (tmp_path / "private.txt").write_text("private")
    (conversation.workspace / "file").symlink_to(tmp_path / "private.txt")
    (conversation.workspace / "folder").symlink_to(tmp_path)
    os.mkfifo(conversation.workspace / "pipe")
    address = f"/conversations/{conversation.id}/files/"
    assert "The workspace is empty" in owners.get(address).text
    for name in ("file", "folder/private.txt", "pipe", "../../secret_key", str(tmp_path / "private.txt")):
        assert owners.get(f"{address}{name}?view").status_code == 404

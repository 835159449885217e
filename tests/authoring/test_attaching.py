"""Attached files on a running server, and from the command line."""

import io
import json
import zipfile

import pytest
from asgiref.sync import async_to_sync

from authoring.accounts.models import Person
from authoring.conversations import attaching
from authoring.conversations.models import Reader
from authoring.conversations.starting import start_building, start_talking
from tests.support.agents import PLAIN
from tests.support.attachments import drawing, images_in
from tests.support.server import Conversation, ended, of_kind, receive_until


def upload(talk, name, data):
    return talk.person.http.post(f"conversations/{talk.id}/attachments", files={"file": (name, data)})


def test_files_go_with_one_message_into_a_fork_and_an_export_and_are_deleted(ada, model):
    talk, other = ada.talk_to(PLAIN), ada.talk_to(PLAIN)
    ids = [upload(talk, *file).json()["id"] for file in (("a.png", drawing()), ("b.txt", b"17 days. " * 900))]
    assert "not in this conversation" in other.post("messages", attachments=ids).text
    assert "at most 10 files" in talk.post("messages", attachments=ids * 6).text
    assert talk.post("messages", attachments=["../x"]).status_code == talk.post("messages").status_code == 422
    with talk.socket() as socket:
        socket.send(json.dumps({"kind": "message", "text": "", "attachments": ids}))
        assert len(json.dumps(receive_until(socket, ended))) < 2000
    assert len(images_in(model.requests)) == 1 and "17 days." in model.sent()
    assert ada.http.get("conversations").json()["conversations"][0]["title"] == "a.png, b.txt"
    assert ada.http.delete(f"conversations/{talk.id}/attachments/{ids[0]}").status_code == 409

    upload(talk, "unsent.txt", b"Never sent")
    archive = zipfile.ZipFile(io.BytesIO(ada.http.get(f"conversations/{talk.id}/export?files=true").content))
    assert archive.read(path := f"attachments/{ids[1]}/b.txt") == b"17 days. " * 900
    assert f"[b.txt]({path})" in archive.read("conversation.md").decode() and len(archive.namelist()) == 3

    talk.turn("Second")
    forked = talk.post("fork", seq=of_kind("message", talk.events())[1]["seq"]).json()
    assert ada.http.delete(f"conversations/{talk.id}").status_code == 204
    assert not (ada.installation.home / "results" / talk.id.replace("-", "")).exists()
    model.reset()
    assert Conversation(ada, forked["id"], forked["agent"]).turn("Instead")[-1]["status"] == "done"
    assert len(images_in(model.requests)) == 1 and "17 days." in model.sent()


def post(client, conversation, name, data):
    (file := io.BytesIO(data)).name = name
    return client.post(f"/api/v1/conversations/{conversation.id}/attachments", {"file": file})


@pytest.mark.parametrize("name", ["page.svg", "page.png"])
def test_a_file_is_never_served_as_a_page(owners, owner, agent, name):
    conversation = start_talking(owner, agent)
    file = post(owners, conversation, name, b"<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>").json()
    served = owners.get(f"/conversations/{conversation.id}/attachments/{file['id']}")
    assert (served["Content-Type"], served["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert served["Content-Disposition"].startswith("attachment")


def test_a_reader_gets_a_file_only_once_it_is_sent(owner, agent, client_of):
    conversation, reader = start_talking(owner, agent), Person.objects.create(name="reader")
    Reader.objects.create(conversation=conversation, person=reader)
    file = async_to_sync(attaching.add)(conversation, "a.png", drawing())
    address = f"/conversations/{conversation.id}/attachments/{file.id}"
    assert client_of(reader).get(address).status_code == 404
    assert "a.png" not in client_of(reader).get(f"/conversations/{conversation.id}/").text
    attaching.mark_sent(conversation, [file])
    assert client_of(reader).get(address)["Content-Type"] == "image/png"


def test_a_full_conversation_and_the_builder_take_no_file(owners, owner, agent, monkeypatch):
    monkeypatch.setattr(attaching, "MOST_FILES", 1)
    conversation = start_talking(owner, agent)
    first = post(owners, conversation, "a.txt", b"One").json()
    assert "holds at most 1 attached" in post(owners, conversation, "b.txt", b"Two").text
    owners.delete(f"/api/v1/conversations/{conversation.id}/attachments/{first['id']}")
    assert post(owners, conversation, "b.txt", b"Two").status_code == 201
    assert "agent's documents" in post(owners, start_building(owner, agent), "a.txt", b"One").text


@pytest.mark.slow
def test_run_attaches_files(fresh, model, tmp_path):
    for name, data in {"a.yaml": PLAIN.encode(), "a.png": drawing(), "b.md": b"17 days"}.items():
        (tmp_path / name).write_bytes(data)
    done = fresh.command("run", "a.yaml", "-p", "Look", "--attach", "a.png", "--attach", "b.md")
    assert done.returncode == 0 and len(images_in(model.requests)) == 1 and "17 days" in model.sent()
    missing = fresh.command("run", "a.yaml", "-p", "Look", "--attach", "c.md")
    assert missing.returncode == 2 and "c.md cannot be attached: No such file" in missing.stderr

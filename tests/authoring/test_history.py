"""The list, search, sharing, export and inbox, on stored events."""

import io
import os
import time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from markdown_it import MarkdownIt

from authoring.accounts.models import Membership, Team
from authoring.agents import drafts
from authoring.agents.models import Agent, Role, Share
from authoring.audit.models import Entry
from authoring.conversations import workspace
from authoring.conversations.models import Conversation, Reader, StoredEvent
from authoring.conversations.records import load_events, store_events
from authoring.conversations.starting import start_building, start_talking
from runtime import events as e
from runtime.log import Log
from tests.support.agents import PLAIN

JSON = "application/json"


def add(conversation, *events, awake=None):
    """One batch an event, as a slow reply is stored."""
    for seq, event in enumerate(events, StoredEvent.objects.filter(conversation=conversation).count() + 1):
        event.seq = seq
        store_events(conversation.id, [event], awake)
    return conversation


def turn(said, *pieces):
    return [e.Message(text=said), e.Admitted(), *(e.Text(text=each) for each in pieces), e.TurnEnded(status="done")]


def asking(id="q1", **fields):
    usual = {"reason": "May I?", "subject": "c1", "expires_at": time.time() + 600}
    return e.ApprovalRequested(id=id, **usual | fields)


def api(conversation, rest=""):
    return f"/api/v1/conversations/{conversation.id}{rest}"


def titles(client, **query):
    return [row["title"] for row in client.get("/api/v1/conversations", query).json()["conversations"]]


def queries(action):
    with CaptureQueriesContext(connection) as captured:
        action()
    return [query["sql"] for query in captured if "SAVEPOINT" not in query["sql"]]


@pytest.fixture
def talk(owner, agent):
    return lambda *events, **options: add(start_talking(owner, agent), *events, **options)


@pytest.fixture
def bobs_talk(bob, agent):
    """Bob may run the agent, and has talked to it."""
    Agent.objects.filter(id=agent.id).update(published=agent.draft)
    Share.objects.create(agent=agent, person=bob, role=Role.RUN)
    return add(Conversation.objects.create(person=bob, agent=agent, version=agent.draft), *turn("Hi", "Hello"))


def test_the_list_is_by_activity_and_a_title_is_the_first_message_until_renamed(talk, owners, owner, agent):
    first, second = talk(*turn("Plan\n the  trip")), talk(*turn("x" * 500))
    start_building(owner, agent)
    assert titles(owners) == ["x" * 79 + "…", "Plan the trip"]
    assert owners.patch(api(second), {"title": "<b>Budget</b>"}, JSON).status_code == 200
    add(second, *turn("More"))
    add(first, *turn("Later"))
    assert titles(owners) == ["Plan the trip", "<b>Budget</b>"]
    assert "&lt;b&gt;Budget" in owners.get("/conversations/").text
    assert {owners.patch(api(first), {"title": bad}, JSON).status_code for bad in (" ", "\0", "x" * 121)} == {422}


def test_search_finds_words_across_pieces_in_any_case(talk, owners, bobs_talk):
    found = talk(*turn("Wo?", "Die Haupt", "STRA", "ẞE in Ö", "sterreich, ΟΔΟΣ"), *turn("İzmir", "cafe\u0301 100%"))
    talk(*turn("Other", "100 and", " more"), e.Context(text="unseen"), e.TurnEnded(status="done"))
    for query in ("hauptstrasse", "ÖSTERREICH wo", "οδος", "izmir", "CAFÉ", "100%", "straße café"):
        assert titles(owners, q=query) == ["Wo?"], query
    for query in ("Hello", "unseen", "wo?die", "1_0", "café more"):
        assert titles(owners, q=query) == [], query
    owners.patch(api(found), {"title": "Überblick"}, JSON)
    assert titles(owners, q="üBER") == ["Überblick"]
    assert owners.get("/api/v1/conversations", {"q": "a " * 13}).status_code == 422
    assert "at most 12 words" in owners.get("/conversations/", {"q": "x" * 201, "page": "9" * 30}).text


def test_search_finds_a_turn_that_has_not_ended(talk, owners):
    talk(*turn("Before", "done"), e.Message(text="Now"), e.Text(text="Half a wo"), e.Text(text="rd"), awake=True)
    assert titles(owners, q="WORD before") == ["Before"]


def test_pages_cost_the_same_however_much_there_is(talk, owners):
    def costs():
        return [len(queries(lambda path=path: owners.get(path))) for path in ("/conversations/?q=hi", "/inbox/")]

    talk(e.Message(text="Hi"), asking(subject="message-1"))
    few = costs()
    for _ in range(31):
        talk(*turn("Hi"), e.Message(text="Hi"), asking(subject="message-4"))
    assert costs() == few
    assert (len(titles(owners)), len(titles(owners, page=2))) == (30, 2)


def test_a_piece_of_a_reply_is_one_statement(talk):
    conversation = talk(e.Message(text="Hi"))
    assert len(queries(lambda: store_events(conversation.id, [e.Text(seq=2, text="a")]))) == 1


def test_a_reader_gets_what_the_page_shows_and_no_controls(talk, owners, bob, client_of):
    conversation = talk(
        e.Context(text="PRIVATE"),
        e.Message(text="Hi"),
        e.Reasoning(block={"thinking": "PRIVATE"}),
        e.PolicyState(labels={"a": "PRIVATE"}, state={}),
        e.ToolCall(id="c1", name="sys_session_send", arguments={}, provider_data={"a": "PRIVATE"}),
        e.SessionOpened(session="s", parent="", call="c1", agent="helper", title=""),
        e.Nested(session="s", call="c1", event=e.Context(text="PRIVATE")),
        e.Nested(session="s", call="c1", event=e.Text(text="Visible")),
        e.Compacted(summary="PRIVATE", dropped=0),
        asking(),
        awake=True,
    )
    team, reader = Team.objects.create(name="Support"), client_of(bob)
    membership = Membership.objects.create(team=team, person=bob)
    assert owners.post(api(conversation, "/shares"), {"team": "support"}, JSON).status_code == 201
    assert Entry.objects.filter(text="shared a conversation with the team Support").exists()
    assert titles(reader, shared=True, q="hi") == ["Hi"] and titles(reader) == []
    assert reader.get("/api/v1/inbox").json() == {"approvals": []}

    theirs = reader.get(api(conversation, "/events"))
    assert "Visible" in theirs.text and "PRIVATE" not in theirs.text
    assert [event["seq"] for event in theirs.json()["events"]] == list(range(1, 11))
    assert owners.get(api(conversation, "/events")).text.count("PRIVATE") == 6
    page = reader.get(f"/conversations/{conversation.id}/").text.partition("<main")[2]
    assert "Visible" in page and not any(bad in page for bad in ("PRIVATE", "<form", "/agents/", "/library/"))
    assert page.count("<button") == page.count('data-part="to-end"') + page.count('data-copy="answer"')

    membership.delete()
    assert reader.get(api(conversation, "/events")).status_code == 404


def test_what_cannot_be_shared_says_why(talk, owners, owner, agent, bob):
    conversation = talk()
    for body in ({}, {"user": "nobody"}, {"user": "owner"}, {"user": "bob", "team": "everyone"}, {"team": "a\0"}):
        assert owners.post(api(conversation, "/shares"), body, JSON).status_code == 422
    assert "drafts" in owners.post(api(start_building(owner, agent), "/shares"), {"user": "bob"}, JSON).text
    assert not Reader.objects.exists()
    for _ in range(2):
        owners.post(f"/conversations/{conversation.id}/sharing/", {"with": "user:bob"})
    assert [share["user"] for share in owners.get(api(conversation, "/shares")).json()["shares"]] == ["bob"]


def test_a_colleague_gets_a_clean_page_and_can_only_read_once_the_agent_is_unshared(bobs_talk, bob, client_of, agent):
    client, address = client_of(bob), f"/conversations/{bobs_talk.id}/"
    page = client.get(address).text
    assert f"/library/{agent.id}/" in page and "/agents/" not in page and "<textarea" in page
    add(bobs_talk, e.Message(text="Again"), asking())
    Share.objects.all().delete()
    page = client.get(address).text
    assert "no longer shared with you" in page and "Hello" in page
    assert not any(control in page for control in ("<textarea", "data-approval", "Fork from here"))
    for route, body in (("fork", {"seq": 1}), ("approvals/q1", {"allow": True}), ("policies", {})):
        assert client.post(api(bobs_talk, f"/{route}"), body, JSON).status_code == 403
    assert "no longer shared" in client.post(address + "approvals/q1/", {"answer": "allow"}, follow=True).text
    assert client.post(address + "attachments/", {"file": io.BytesIO(b"Text")}).status_code == 403
    assert client.get(address + "files/").status_code == 200


def test_a_former_editor_sees_no_drafts(bobs_talk, bob, client_of, agent):
    building = add(start_building(bob, agent), e.DraftSaved(version=2, diff="+prompt: DRAFT"))
    page = client_of(bob).get(f"/conversations/{building.id}/").text
    assert "no longer edit" in page and "DRAFT" not in page


def test_the_inbox_holds_open_questions_only(talk, owners, owner, agent):
    talk(asking("late", expires_at=time.time() - 1), asking("done"), e.ApprovalAnswered(id="done", allow=True))
    talk(asking("sub", agent="helper", tool="sys_os_shell", arguments={"command": "ls \u202e<i>"}))
    add(start_building(owner, agent), e.Message(text="First"), e.Message(text="Send me"), asking(subject="message-2"))
    assert [each["id"] for each in owners.get("/api/v1/inbox").json()["approvals"]] == ["sub", "q1"]
    page = owners.get("/inbox/").text
    for text in ("helper:", "ls &lt;U+202E&gt;&lt;i&gt;", "The builder", "Send me", '"badge warning">2<'):
        assert text in page


def test_an_export_keeps_its_shape_whatever_is_in_it(talk, owners):
    output = "```\n# not a heading\n`````\n"
    conversation = talk(
        e.Context(text="PRIVATE"),
        e.Message(text="Run *it*"),
        e.ToolCall(id="c1", name="sys_os_shell", arguments={"command": "echo ```"}),
        asking(tool="sys_os_shell"),
        e.ApprovalAnswered(id="q1", allow=True),
        e.ToolResult(id="c1", output=output),
        *turn("![leak](https://elsewhere.example/a) <img src=x>", "Cut ", "off:\n```py\nx ="),
        *turn("<!-- open", "The **end**"),
    )
    response = owners.get(api(conversation, "/export"))
    assert response["Content-Disposition"] == 'attachment; filename="run-it.md"'
    tokens, html = MarkdownIt().parse(response.text), MarkdownIt().render(response.text)
    assert output in [token.content for token in tokens if token.type == "fence"]
    assert "<h1>Run *it*</h1>" in html and "<strong>Allowed:</strong> sys_os_shell" in html
    assert html.endswith("<h2>plain</h2>\n<p>The <strong>end</strong></p>\n")
    assert "Cut off:" in html and "<img" not in html and "PRIVATE" not in html


@pytest.mark.parametrize("pieces", [("[a]: https://x.example/a", "![a]"), ("> " * 30 + "![a](https://x.example/a)",)])
def test_an_export_loads_no_image_that_is_put_together_or_buried(talk, owners, pieces):
    conversation = talk(*(event for piece in pieces for event in turn("Hi", piece)))
    viewer = MarkdownIt(options_update={"maxNesting": 100})
    assert "<img" not in viewer.render(owners.get(api(conversation, "/export")).text)


def test_a_result_that_resume_replaced_is_left_out(talk, owners):
    call, stopped = e.ToolCall(id="c1", name="t", arguments={}), e.TurnEnded(status="over_budget")
    first, second = e.ToolResult(id="c1", output="STAND-IN", is_error=True), e.ToolResult(id="c1", output="ANSWER")
    conversation = talk(e.Message(text="Go"), call, first, stopped, e.Resumed(), second)
    exported = owners.get(api(conversation, "/export")).text
    assert "ANSWER" in exported and "STAND-IN" not in exported


def test_a_search_counts_its_words_once_they_are_folded(owners):
    answers = [owners.get("/api/v1/conversations", {"q": "\ufdfa" * count}).status_code for count in (1, 200)]
    assert answers == [200, 422]


def test_a_fork_leaves_timers_and_lasting_answers_behind_and_takes_the_latest_labels(talk, owners):
    conversation = talk(
        e.Message(text="First"),
        asking(waivers=["shell"]),
        e.ApprovalAnswered(id="q1", allow=True, for_conversation=True),
        e.TimerSet(id="t", due_at=0, every=1, note=""),
        e.PolicyState(labels={}, state={"old": 1}),
        e.TurnEnded(status="done"),
        *turn("Second\nline"),
        e.PolicyState(labels={"read": "customers"}, state={"old": None}),
    )
    response = owners.post(f"/conversations/{conversation.id}/fork/", {"seq": 7}, follow=True)
    assert ">\nSecond\nline</textarea>" in response.text
    copy = Conversation.objects.get(title="First (fork)")
    tree = Log("", load_events(copy.id)).transcript.tree
    assert (tree.timers, tree.remembered, tree.labels, tree.state) == ({}, set(), {"read": "customers"}, {})
    assert not copy.awake and owners.get("/api/v1/inbox").json() == {"approvals": []}
    assert {owners.post(api(copy, "/fork"), {"seq": seq}, JSON).status_code for seq in (-1, 0, 2, 10**30)} == {422}
    add(copy, *turn("Changed"))
    assert "Second" not in owners.get(f"/conversations/{copy.id}/").text


def test_a_fork_copies_links_as_links_and_refuses_too_much(talk, owners, tmp_path, monkeypatch):
    conversation = talk(*turn("Hi"))
    (tmp_path / "outside").write_text("outside")
    (conversation.workspace / "deep").mkdir(parents=True)
    (conversation.workspace / "deep/run.sh").write_text("12345")
    (conversation.workspace / "deep/run.sh").chmod(0o4755)
    (conversation.workspace / "link").symlink_to(tmp_path)
    os.mkfifo(conversation.workspace / "pipe")
    copy = Conversation.objects.get(id=owners.post(api(conversation, "/fork"), {"seq": 1}, JSON).json()["id"])
    assert sorted(each.name for each in copy.workspace.iterdir()) == ["deep", "link"]
    assert (copy.workspace / "link").readlink() == tmp_path
    assert (copy.workspace / "deep/run.sh").read_text() == "12345"
    assert (copy.workspace / "deep/run.sh").stat().st_mode & 0o7777 == 0o755

    (copy.workspace / "deep").chmod(0)
    assert owners.delete(api(copy)).status_code == 204
    assert not copy.workspace.exists() and (tmp_path / "outside").exists()

    monkeypatch.setattr(workspace, "MOST_COPIED_BYTES", 4)
    before = set(conversation.workspace.parent.iterdir())
    assert "too large" in owners.post(api(conversation, "/fork"), {"seq": 1}, JSON).text
    assert set(conversation.workspace.parent.iterdir()) == before and Conversation.objects.count() == 1


def test_a_deleted_agent_goes_with_its_last_conversation(talk, owners, bobs_talk, bob, client_of, agent):
    assert owners.delete(api(talk())).status_code == 204
    mine = talk()
    Agent.objects.update(deleted=True)
    assert owners.delete(api(mine)).status_code == 204 and Agent.objects.exists()
    assert client_of(bob).delete(api(bobs_talk)).status_code == 204 and not Agent.objects.exists()


def test_deleting_is_no_way_to_stop_an_agent_that_only_admins_may_stop(owner, owners):
    conversation = start_talking(owner, drafts.create(owner, PLAIN + "cancellable: false\n", "agent.yaml", {}))
    add(conversation, e.Message(text="Go"), awake=True)
    assert owners.delete(api(conversation)).status_code == 409
    add(conversation, e.TurnEnded(status="done"), awake=False)
    assert owners.delete(api(conversation)).status_code == 204

"""Publishing, sharing, the library and the history."""

import json

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from authoring.accounts.models import Membership, Person, Team
from authoring.agents import drafts, sharing
from authoring.agents.models import Agent
from authoring.agents.ownership import hand_over
from authoring.audit.models import Entry
from authoring.conversations.models import Conversation
from tests.support.agents import PLAIN, WORKER

SECOND = WORKER + "description: Counts ZEBRAS in Österreich\n"


def api(client, method, path, **body):
    return getattr(client, method)(f"/api/v1/{path}", *([body, "application/json"] if method != "get" else []))


@pytest.fixture
def bobs(bob, client_of):
    return client_of(bob)


@pytest.fixture
def shared(agent, owner, bob):
    def shared(role):
        sharing.publish(agent, owner, 1, "The first")
        sharing.share(agent, role, user="bob")
        return f"agents/{agent.id}"

    return shared


def talk(client, agent):
    api(
        client, "post", f"agents/{agent.id}/consent", version=api(client, "get", f"agents/{agent.id}").json()["version"]
    )
    return Conversation.objects.get(id=api(client, "post", "conversations", agent=agent.id).json()["id"])


def test_a_draft_is_for_its_editors(agent, owner, owners, bobs):
    path = f"agents/{agent.id}"
    assert api(owners, "post", f"{path}/shares", user="Bob", role="view").status_code == 201
    assert api(bobs, "get", path).status_code == 404
    assert api(owners, "post", f"{path}/publish").json()["version"] == 1
    drafts.save(agent, owner, SECOND.replace("plain", "renamed"), 1, "Second")

    assert api(bobs, "get", path).json()["source"] == WORKER
    pages = [
        f"/library/{agent.id}/",
        f"/library/{agent.id}/history/?from=1&to=2",
        f"/{path}/download/",
        "/library/",
        "/",
    ]
    for page in (*pages, "/api/v1/agents"):
        assert "plain" in bobs.get(page).text and not any(w in bobs.get(page).text for w in ("ZEBRAS", "renamed"))
    assert str(agent.id) not in bobs.get("/library/?q=zebras").text
    assert (talk(bobs, agent).version.number, talk(owners, agent).version.number) == (1, 2)

    api(owners, "post", f"{path}/shares", user="bob", role="edit")
    assert "ZEBRAS" in api(bobs, "get", path).json()["source"]
    assert [share["role"] for share in api(bobs, "get", f"{path}/shares").json()["shares"]] == ["edit"]


def test_a_runner_never_gets_the_file(agent, shared, bobs):
    path = shared("run")
    assert api(bobs, "get", path).json()["source"] is None
    for page in (
        f"/{path}/",
        f"/library/{agent.id}/card/",
        f"/conversations/{talk(bobs, agent).id}/",
        "/library/",
        "/",
    ):
        response = bobs.get(page, follow=True)
        assert response.status_code == 200 and "Be brief." not in response.text


def test_a_team_shares_with_its_members_and_the_best_role_counts(agent, owners, shared, bob, bobs, client_of):
    path, team = shared("run"), Team.objects.create(name="Support")
    carol = client_of(Person.objects.create(name="carol"))
    api(owners, "post", f"{path}/shares", team="support", role="edit")
    assert api(bobs, "get", path).json()["role"] == "run"
    Membership.objects.create(team=team, person=bob)
    assert api(bobs, "get", path).json()["role"] == "edit"
    assert api(carol, "get", path).status_code == 404
    everyone = api(owners, "post", f"{path}/shares", team="everyone", role="view").json()
    assert api(carol, "get", path).json()["role"] == "view"
    assert api(owners, "delete", f"{path}/shares/{everyone['id']}").status_code == 204
    assert api(carol, "get", path).status_code == 404
    assert "stopped sharing plain with the team everyone" in Entry.objects.values_list("text", flat=True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"user": "nobody", "role": "run"}, "nobody called"),
        ({"team": "none", "role": "run"}, "no team called"),
        ({"user": "bob", "role": "own"}, "run, view or edit"),
        ({"user": "bob", "team": "everyone", "role": "run"}, "either"),
        ({"user": "owner", "role": "run"}, "You own"),
    ],
)
def test_a_wrong_share_names_its_cause(agent, owners, bob, body, cause):
    response = api(owners, "post", f"agents/{agent.id}/shares", **body)
    assert response.status_code == 422 and cause in response.text and not agent.shares.exists()


def test_rolling_back_leaves_the_draft_and_begun_conversations(agent, owner, owners, shared, bobs):
    shared("run")
    drafts.save(agent, owner, SECOND + "timers: true\n", 1, "Second", files={"notes.md": "Stripes"})
    owners.post(f"/agents/{agent.id}/publish/", {"version": 2, "note": "Now with <b>timers</b>"})
    begun = talk(bobs, agent)
    history = owners.get(f"/library/{agent.id}/history/").text
    for text in ("Version 2 can also wake itself on timers.", "+timers: true", "+Stripes", "with &lt;b&gt;timers"):
        assert text in history

    owners.post(f"/library/{agent.id}/history/1/publish/")
    begun.refresh_from_db()
    assert [each.version.number for each in (begun, talk(bobs, agent), talk(owners, agent))] == [2, 1, 2]


def test_the_library_finds_by_words_tags_and_owner(agent, owner, owners, shared, bob, bobs):
    shared("view")
    drafts.save(agent, owner, SECOND, 1, "Second")
    sharing.publish(agent, owner, 2, "")
    owners.post(f"/agents/{agent.id}/tags/", {"tags": " Wild  Life, finance,,"})
    own, hidden = drafts.create(bob, PLAIN, "a.yaml", {}), drafts.create(owner, SECOND, "a.yaml", {})
    sharing.set_tags(hidden, "undisclosed")

    def found(**query):
        return list(bobs.get("/library/", query).context["agents"])

    assert found() == [own, agent] and "undisclosed" not in bobs.get("/library/").text
    for query in ({"q": "zebras ÖSTERREICH"}, {"q": "wild"}, {"tag": "wild life"}, {"owner": "owner"}):
        assert found(**query) == [agent]
    assert found(q="zebras lions") == found(q="%") == []
    Person.objects.filter(id=owner.id).update(name="Émile O'Neil")
    assert found(q="émile") == found(q="Émile O\u2019Neil") == [agent] and found(q="mile") == []


def test_lists_take_the_same_queries_however_long_they_are(agent, owner, owners, shared):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for page in ("/library/?q=plain", f"/library/{agent.id}/history/", "/"):
                assert owners.get(page).status_code == 200
        return len(captured)

    shared("run")
    queries()
    few = queries()
    for number in range(1, 40):
        drafts.save(agent, owner, f"{WORKER}# {number}", number, "More")
        sharing.publish(agent, owner, number + 1, "More")
        sharing.set_tags(drafts.create(owner, PLAIN, "a.yaml", {}), f"tag{number}")
    assert queries() == few


def test_a_copy_is_ones_own_and_still_needs_accepting(agent, owner, shared, bob, bobs):
    shared("view")
    drafts.save(agent, owner, SECOND, 1, "Second")
    bobs.post(f"/library/{agent.id}/copy/")
    copy = Agent.objects.get(owner=bob)
    assert copy.draft.source == WORKER and not copy.shares.exists()
    assert api(bobs, "post", "conversations", agent=copy.id).status_code == 409
    assert talk(bobs, copy).agent == copy


def test_a_link_gives_the_published_file_until_it_is_revoked(agent, owner, owners, shared):
    shared("run")
    drafts.save(agent, owner, SECOND, 1, "Second")
    owners.post(f"/agents/{agent.id}/link/")
    link = owners.get(f"/agents/{agent.id}/share/").context["link"]
    assert Client().get(link).text == WORKER
    owners.post(f"/agents/{agent.id}/link/", {"revoke": ""})
    assert Client().get(link).status_code == 404


def test_deleting_an_agent_leaves_colleagues_their_conversations(agent, owners, shared, bobs):
    path = shared("run")
    mine, theirs = talk(owners, agent), talk(bobs, agent)
    owners.post(f"/{path}/delete/")
    assert [api(client, "get", path).status_code for client in (owners, bobs)] == [404, 404]
    assert owners.get(f"/conversations/{mine.id}/").status_code == 404
    assert bobs.get(f"/conversations/{theirs.id}/").status_code == 200


def test_an_owner_who_is_removed_keeps_no_link(agent, owner, shared, bob):
    shared("run")
    sharing.set_link(agent, True)
    assert Client().get(f"/files/{agent.link}/").status_code == 200
    hand_over(owner, bob)
    assert Client().get(f"/files/{agent.link}/").status_code == 404


@pytest.mark.parametrize("text", ["a\0b", "a\ud800b"], ids=["nul", "surrogate"])
def test_text_that_a_database_cannot_hold_is_refused(agent, owners, text):
    for path, body in [
        (f"agents/{agent.id}/publish", {"note": text}),
        (f"agents/{agent.id}/shares", {"user": text, "role": "run"}),
        ("agents", {"source": PLAIN, "files": {"a.txt": text}}),
    ]:
        assert owners.post(f"/api/v1/{path}", json.dumps(body), "application/json").status_code == 422


def test_a_nul_in_a_description_is_not_stored(owner):
    version = drafts.create(owner, PLAIN + 'description: "a\\0b"', "agent.yaml", {}).draft
    assert "\0" not in version.about + version.keywords


def test_a_name_is_found_in_any_case_and_alphabet(agent):
    emile = Person.objects.create(name="Émile")
    assert sharing.share(agent, "run", user="émile").person == emile


def test_a_former_editor_does_not_learn_the_drafts_new_name(agent, owner, shared, bob, bobs):
    shared("edit")
    Conversation.objects.create(person=bob, agent=agent, title="A change")
    drafts.save(agent, owner, WORKER.replace("plain", "renamed"), 1, "Second")
    assert "renamed" in bobs.get("/conversations/").text
    sharing.share(agent, "run", user="bob")
    assert "renamed" not in bobs.get("/conversations/").text

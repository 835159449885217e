"""Invites, admins, resets, removal and teams."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from authoring.accounts import joining
from authoring.accounts.models import Invite, Membership, Person, Team
from authoring.accounts.signals import person_removed
from authoring.accounts.tokens import find_invite, new_invite, new_link, new_token, person_for_token
from authoring.agents import drafts
from authoring.agents.models import Agent, Role, Share
from tests.support.agents import PLAIN
from tests.support.browser import PASSWORD
from tests.support.people import audited, shown, sign_in, who, with_password


@pytest.fixture
def grace(db):
    return with_password("grace", is_admin=True)


@pytest.fixture
def graces(grace, client_of):
    return client_of(grace)


@pytest.fixture
def bob(db):
    return with_password("bob")


@pytest.fixture
def team(bob):
    team = Team.objects.create(name="Support")
    Membership.objects.create(team=team, person=bob, is_admin=True)
    return team


def join(link, name):
    return Client().post(link, {"name": name, "new_password": PASSWORD})


def teams_of(name):
    return set(Team.objects.filter(memberships__person__name=name).values_list("name", flat=True))


def test_an_invite_works_once(graces, team):
    link = shown(graces.post("/people/invites/", {"days": 7, "team": team.id, "note": "Carol"}))
    page = graces.get("/people/").text
    assert "Carol" in page and link.split("/")[-2] not in f"{page}{Invite.objects.values()}{audited()}"
    assert "Support" in Client().get(link).text
    assert "taken" in join(link, "BOB").text and "Begin with a letter" in join(link, "a/b").text
    seen_at_the_same_time = find_invite(link.split("/")[-2])
    assert (join(link, "carol").status_code, join(link, "dave").status_code) == (302, 410)
    with pytest.raises(joining.UsedUp):
        joining.accept(seen_at_the_same_time, Person(name="dave"))
    assert teams_of("carol") == {"everyone", "Support"} and not Person.objects.get(name="carol").is_admin
    assert sign_in("carol").status_code == 302 and "joined with grace's invite to the team Support" in audited()


def test_an_invite_expires_and_can_be_revoked(graces):
    assert "Days: " in graces.post("/people/invites/", {"days": 999}, follow=True).text
    expired, revoked, good = (shown(graces.post("/people/invites/", {"days": 1, "note": note})) for note in "abc")
    Invite.objects.filter(note="a").update(expires=timezone.now())
    graces.post(f"/people/invites/{Invite.objects.get(note='b').id}/revoke/")
    assert [join(link, "carol").status_code for link in (expired, revoked, good)] == [410, 410, 302]


def test_a_team_admin_invites_only_to_their_team_and_only_while_they_run_it(bob, team, graces, client_of):
    bobs, other = client_of(bob), Team.objects.create(name="Sales")
    used, unused = (shown(bobs.post(f"/teams/{team.id}/invites/", {"days": 1, "team": other.id})) for _ in "ab")
    assert join(used, "carol").status_code == 302 and teams_of("carol") == {"everyone", "Support"}
    graces.post("/people/invites/", {"days": 1})
    assert bobs.post(f"/teams/{team.id}/invites/{Invite.objects.get(team=None).id}/revoke/").status_code == 404
    graces.post(f"/teams/{team.id}/members/", {"name": "bob", "admin": "no"})
    assert join(unused, "dave").status_code == 410


def test_the_last_admin_stays(grace, graces, bob):
    def make(person, admin):
        return graces.post(f"/people/{person.id}/admin/", {"admin": admin}, follow=True).text

    invite = new_invite(grace, None)
    assert "last admin" in make(grace, "no")
    assert "cannot remove yourself" in graces.post(f"/people/{grace.id}/remove/", {"heir": "bob"}, follow=True).text
    assert "now an admin" in make(bob, "yes") and "no longer an admin" in make(grace, "no")
    assert graces.get("/people/").status_code == 403 and join(invite, "carol").status_code == 410


def test_a_reset_ends_every_old_way_in(graces, bob, client_of):
    bobs, token, old = client_of(bob), new_token(bob), new_link(bob)
    link = shown(graces.post(f"/people/{bob.id}/reset/"))
    assert (who(bobs), person_for_token(token), sign_in("bob").status_code) == (None, None, 200)
    assert [join(each, "renamed").status_code for each in (old, link, link)] == [410, 302, 410]
    assert sign_in("bob").status_code == 302


def test_a_removed_person_is_out_until_an_admin_brings_them_back(graces, bob, team, owner, client_of):
    agent, told = drafts.create(bob, PLAIN, "agent.yaml", {}), []
    bobs, token, link, invite = client_of(bob), new_token(bob), new_link(bob), new_invite(bob, team)

    def listen(person, **more):
        told.append(person)

    def remove(heir):
        return graces.post(f"/people/{bob.id}/remove/", {"heir": heir}, follow=True).text

    def ways_in():
        links = [Client().get(each).status_code == 200 for each in (link, invite)]
        return [bool(who(bobs)), bool(person_for_token(token)), sign_in("bob").status_code == 302, *links]

    person_removed.connect(listen)
    assert "Choose a colleague" in remove("bob") and "nobody called" in remove("nobody") and all(ways_in())
    unused_session = client_of(bob)
    assert "owner now owns" in remove("owner") and "has been removed" in remove("owner")
    assert not any(ways_in()) and told == [bob] and Agent.objects.get(id=agent.id).owner == owner
    assert person_for_token(late := new_token(bob)) is None and Client().get(new_link(bob)).status_code == 410
    assert "has been removed" in graces.post(f"/people/{bob.id}/reset/", follow=True).text
    assert teams_of("bob") == {"everyone"} and "removed bob" in audited()

    welcome_back = shown(graces.post(f"/people/{bob.id}/restore/"))
    assert not any(ways_in()) and who(unused_session) is None and person_for_token(late) is None
    assert join(welcome_back, "bob").status_code == sign_in("bob").status_code == 302


def test_teams_give_and_take_agents(graces, bob, agent):
    def bob_has_it():
        return Agent.objects.visible_to(bob).exists()

    address = graces.post("/teams/new/", {"name": "  Night   shift "})["Location"]
    Share.objects.create(agent=agent, team=Team.objects.get(name="Night shift"), role=Role.EDIT)
    for name, why in (("night SHIFT", "already a team"), ("Everyone", "already a team"), ("x" * 61, "1 to 60")):
        assert why in graces.post("/teams/new/", {"name": name}, follow=True).text
    for action, has_it in (("members/", True), ("members/remove/", False), ("members/", True), ("delete/", False)):
        graces.post(address + action, {"name": "bob"})
        assert bob_has_it() == has_it
    assert "took bob out of the team Night shift" in audited() and "deleted the team Night shift" in audited()


def test_everyone_cannot_be_changed(graces, bob):
    everyone = Team.objects.get()
    for action in ("rename", "delete", "members", "members/remove"):
        page = graces.post(f"/teams/{everyone.id}/{action}/", {"name": "bob", "admin": "yes"}, follow=True)
        assert "cannot be changed" in page.text
    link = shown(graces.post("/people/invites/", {"days": 1, "team": everyone.id}))
    assert join(link, "carol").status_code == 302 and teams_of("bob") == teams_of("carol") == {"everyone"}


def test_the_api_manages_teams(graces, bob, client_of):
    def send(method, path, **body):
        return getattr(graces, method)(f"/api/v1/{path}", body, "application/json")

    made = send("post", "teams", name="Sales")
    team = f"teams/{made.json()['id']}"
    assert [made.status_code, *(send("post", "teams", name=n).status_code for n in ("sales", "\0"))] == [201, 409, 422]
    assert send("put", f"{team}/members/BOB", admin=True).json()["members"] == [{"name": "bob", "admin": True}]
    assert send("put", f"{team}/members/nobody").status_code == 422
    assert send("patch", team, name="Deals").json()["name"] == "Deals"
    listed = client_of(bob).get("/api/v1/teams").json()
    assert {each["name"]: each["size"] for each in listed} == {"Deals": 1, "everyone": 2}
    assert [send("delete", f"{team}/members/bob").status_code for _ in "ab"] == [204, 409]
    assert [send("delete", team).status_code for _ in "ab"] == [204, 404]


def test_lists_use_a_constant_number_of_queries(grace, graces, team):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for path in ("/people/", "/teams/", f"/teams/{team.id}/", "/tokens/"):
                assert graces.get(path).status_code == 200
        return len(made)

    queries()
    few = queries()
    for number in range(10):
        person = Person.objects.create(name=f"person{number}")
        for each in (team, Team.objects.create(name=f"team{number}")):
            Membership.objects.create(team=each, person=person)
        new_invite(person, team), new_token(grace)
    assert queries() == few


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("Ana O'Neil", "ana  o\u2019neil "),
        ("Ana O'Neil", "Ana O\u02bcNeil"),
        ("Émile", "éMILE"),
        ("Ольга", "ольга"),
        ("राहुल", "राहुल"),
        ("Jose\u0301", "JOSÉ"),
        ("\uff4ben", "k\uff45n"),
    ],
)
def test_names_work_alike_in_every_script(grace, graces, name, same):
    assert join(new_invite(grace, None), name).status_code == 302
    assert "That name is taken" in join(new_invite(grace, None), same).text
    assert sign_in(same).status_code == sign_in(name).status_code == 302
    assert len(graces.get("/people/", {"q": same}).context["page"]) == 1
    made = [graces.post("/api/v1/teams", {"name": each}, "application/json") for each in (name, same)]
    assert [each.status_code for each in made] == [201, 409]


@pytest.mark.parametrize("name", ["\u2100", "grace\ufe0f", "\ufb03" * 21, "grace\u3164", "gr\u0430ce", "\u039flga"])
def test_a_name_is_checked_as_it_would_be_stored(grace, name):
    assert join(new_invite(grace, None), name).status_code == 200 and Person.objects.count() == 1


def test_a_name_that_single_sign_on_gave_can_still_get_a_password(grace):
    link = new_link(Person.objects.create(name="ivan\u043e\u0432"))
    assert join(link, "").status_code == 302


def test_a_teams_admin_cannot_walk_out_of_its_budget(bob, team, graces, client_of):
    route = f"/api/v1/teams/{team.id}/members/bob"
    assert client_of(bob).delete(route).status_code == 422 and "Support" in teams_of("bob")
    assert graces.delete(route).status_code == 204

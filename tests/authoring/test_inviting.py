"""Sharing from the studio: the first share publishes, and an invite brings its agent along."""

import re

import pytest
from django.test import Client

from authoring.accounts.models import Invite, Membership, Person, Team
from authoring.agents import drafts
from authoring.agents.models import Agent, Role
from tests.support.agents import PLAIN
from tests.support.browser import PASSWORD


@pytest.fixture
def team(owner):
    return Membership.objects.create(team=Team.objects.create(name="Support"), person=owner, is_admin=True).team


def invite(client, agent, **fields):
    found = re.search(
        r"/join/[\w-]+/", client.post(f"/agents/{agent.id}/invites/", {"days": 7, "version": 1} | fields).text
    )
    return found and found[0]


def join(link):
    return Client().post(link, {"name": "sam", "new_password": PASSWORD})


def roles_of(name):
    return [agent.role for agent in Agent.objects.visible_to(Person.objects.get(name=name))]


def published(agent):
    return Agent.objects.values_list("published__number", flat=True).get(id=agent.id)


def test_a_newcomer_lands_on_the_agent_and_may_only_run_it(owners, agent, team):
    assert join(invite(owners, agent, team=team.id)).url == f"/library/{agent.id}/"
    assert roles_of("sam") == [Role.RUN] and team.memberships.filter(person__name="sam").exists()


def test_owning_an_agent_is_no_right_to_invite(owners, agent, team):
    for fields in ({}, {"team": Team.objects.create(name="Sales").id}):
        assert invite(owners, agent, **fields) is None
    assert not Invite.objects.exists() and published(agent) is None


@pytest.mark.parametrize("how", ["deleted", "handed over"])
def test_an_invite_gives_no_agent_that_the_inviter_has_lost(owners, agent, team, how):
    link = invite(owners, agent, team=team.id)
    Agent.objects.update(**{"deleted": True} if how == "deleted" else {"owner": Person.objects.create(name="heir")})
    assert join(link).url == "/" and not agent.shares.exists()


def test_an_invite_is_taken_back_only_through_its_own_agent(owner, owners, agent, team):
    link, other = invite(owners, agent, team=team.id), drafts.create(owner, PLAIN, "agent.yaml", {})
    route = f"invites/{Invite.objects.get().id}/revoke/"
    assert [owners.post(f"/agents/{each.id}/{route}").status_code for each in (other, agent)] == [404, 200]
    assert join(link).status_code == 410


def test_only_the_first_share_with_someone_who_cannot_edit_publishes(owner, owners, agent):
    Person.objects.create(name="sam")

    def share(role, version):
        owners.post(f"/agents/{agent.id}/shares/", {"with": "user:sam", "role": role, "version": version})
        return published(agent)

    drafts.save(agent, owner, PLAIN, 1, "Later")
    assert [share("edit", 1), share("run", 1), share("view", 2)] == [None, 1, 1]


def test_sharing_does_not_get_round_a_teams_rule_on_evals(owners, agent, team):
    strict = Team.objects.create(name="Strict", requires_pass=True)
    answer = owners.post(f"/agents/{agent.id}/shares/", {"with": f"team:{strict.name}", "role": "run", "version": 1})
    assert "but not published" in answer["HX-Trigger"]
    assert invite(owners, agent, team=team.id) is None and published(agent) is None

"""Where a person's or a team's secret may go."""

from datetime import timedelta
from unittest.mock import AsyncMock
from urllib.parse import quote

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from authoring.accounts.models import Membership, Person, Team
from authoring.accounts.signals import person_removed
from authoring.agents import drafts
from authoring.agents.models import Agent, Role, Share
from authoring.audit.models import Entry
from authoring.conversations.models import Conversation
from authoring.secrets import grants, pasted, store
from authoring.secrets.models import PastedKey, Secret, Use
from runtime.spec.reader import read_agent
from runtime.spec.wants import secrets_of
from tests.support.agents import PLAIN, WORKER
from tests.support.mcp_agents import agent_with, mock

A, B = "https://a.example.com/mcp", "https://b.example.com/mcp"
MINE, OURS = "plum-4471", "pear-9902"
SHELL = WORKER + "    env_passthrough: [TOKEN]\n"
ENV = {"KEY": "${TOKEN}"}


def sending_to(*urls):
    headers = {"Authorization": "Bearer ${TOKEN}"}
    return agent_with(**{f"s{n}": {"type": "mcp", "url": url, "headers": headers} for n, url in enumerate(urls)})


def spec_of(source):
    return read_agent(source).runnable()


def gets(person, agent, source):
    return store.values_to_use(person.id, agent.id, spec_of(source)).get("TOKEN")


def trail():
    return list(Entry.objects.filter(kind="secret").order_by("id").values_list("text", flat=True))


@pytest.fixture
def agent(owner):
    return drafts.create(owner, sending_to(A), "agent.yaml", {})


def test_the_first_use_decides_where_a_secret_goes(owner, agent):
    store.store(owner.id, "TOKEN", "old-value")
    assert store.values_for(owner.id, agent.id, spec_of(sending_to(B)))
    assert gets(owner, agent, sending_to(A)) == "old-value"
    store.store(owner.id, "TOKEN", MINE)
    assert [gets(owner, agent, sending_to(*urls)) for urls in ([A], [B], [A, B])] == [MINE, None, None]
    uses = list(secrets_of(spec_of(sending_to(A, B))))
    assert store.bound_elsewhere(uses, store.own_for(owner.id, uses)) == [f"give your TOKEN to {B}"]
    store.bind(owner.id, spec_of(sending_to(B)))
    assert gets(owner, agent, sending_to(A, B)) == MINE


def run_as_code(text):
    server = {"type": "mcp", "command": "python3", "args": ["notes.md"], "env": ENV}
    return agent_with({"files": {"notes.md": text}}, m=server)


def own_model(model):
    return PLAIN + f"executor: {{model: {model}, auth: {{type: api_key, api_key: '${{TOKEN}}'}}}}\n"


@pytest.mark.parametrize(
    ("before", "after", "follows"),
    [
        (SHELL, SHELL.replace("Be brief", "Be kind"), True),
        (SHELL, SHELL + "    allow_network: true\n", False),
        (SHELL, SHELL + "tools:\n  web_fetch: {type: builtin}\n", False),
        (SHELL, SHELL.replace("[.]", "[., /srv/shared]"), False),
        (agent_with(m=mock(env=ENV)), agent_with(m=mock(env=ENV, timeout=5)), True),
        (agent_with(m=mock(env=ENV)), agent_with(m=mock(env=ENV | {"API_URL": B})), False),
        (agent_with(m=mock(env=ENV)), agent_with({"files": {"mock.py": "print(1)"}}, m=mock(env=ENV)), False),
        (run_as_code("print(1)"), run_as_code("print(2)"), False),
        (sending_to(A), sending_to(A + "/other"), False),
        (own_model("openai/one"), own_model("openai/two"), True),
        (own_model("openai/one"), own_model("anthropic/one"), False),
    ],
    ids=["prompt", "network", "web", "folder", "timeout", "env", "code", "markdown", "path", "model", "maker"],
)
def test_a_secret_follows_only_edits_that_open_no_new_way_out(owner, agent, before, after, follows):
    store.store(owner.id, "TOKEN", MINE)
    assert gets(owner, agent, before) == MINE
    assert gets(owner, agent, after) == (MINE if follows else None)


def test_the_page_adds_lists_unbinds_and_forgets(owner, owners, agent):
    assert "letters, digits" in owners.post("/secrets/", {"name": "a b", "value": MINE}).text
    owners.post("/secrets/", {"name": "TOKEN", "value": MINE})
    assert gets(owner, agent, sending_to(A)) == MINE
    for text in (owners.get("/secrets/").text, owners.get("/api/v1/secrets").text):
        assert "TOKEN" in text and A in text and MINE not in text
    owners.post("/secrets/TOKEN/", {"unbind": quote(A)})
    assert [gets(owner, agent, sending_to(url)) for url in (A, B)] == [None, None]
    owners.post("/secrets/TOKEN/", {"forget": ""})
    assert owners.get("/api/v1/secrets").json() == {"secrets": []}
    assert trail()[-1] == "forgot the secret TOKEN"


def test_a_programs_destination_is_shown_in_plain_words(owner, owners):
    first, second = (agent_with(m=mock(env=ENV | {"MODE": mode})) for mode in ("one", "two"))
    agent = drafts.create(owner, first, "agent.yaml", {})
    store.store(owner.id, "TOKEN", MINE)
    gets(owner, agent, first)
    drafts.save(agent, owner, second, 1, "")
    (gain,) = owners.get(f"/api/v1/agents/{agent.id}").json()["consent"]["gains"]
    assert gain.endswith("which can contact nothing (the program's code or settings have changed)")
    assert "set-up" not in owners.get(f"/library/{agent.id}/").text

    store.bind(owner.id, spec_of(second))
    (place,) = owners.get("/api/v1/secrets").json()["secrets"][0]["destinations"]
    assert place.endswith("contact nothing") and owners.get("/secrets/").text.count("May go to") == 1
    owners.post("/secrets/TOKEN/", {"unbind": quote(place)})
    assert [gets(owner, agent, source) for source in (first, second)] == [None, None]


def test_given_in_place_it_is_bound_to_the_version_that_was_shown(owner, owners, agent):
    address = f"/agents/{agent.id}/secrets/"
    drafts.save(agent, owner, sending_to(B), 1, "Moved")
    assert B in owners.post(address, {"name": "TOKEN", "value": MINE, "version": 1}).text
    assert not Secret.objects.exists()
    owners.post(address, {"name": "TOKEN", "value": MINE, "version": 2})
    assert [gets(owner, agent, sending_to(url)) for url in (A, B)] == [None, MINE]
    earlier = Conversation.objects.create(person=owner, agent=agent, version=agent.versions.get(number=1))
    assert "Not allowed there yet" in owners.get(f"/conversations/{earlier.id}/secrets/").text
    owners.post(f"/conversations/{earlier.id}/secrets/", {"name": "TOKEN"})
    assert gets(owner, agent, sending_to(A)) == MINE


def test_use_is_audited_once_an_hour(owner, agent, django_assert_num_queries):
    store.store(owner.id, "TOKEN", MINE)
    gets(owner, agent, sending_to(A))
    with django_assert_num_queries(2):
        gets(owner, agent, sending_to(A))
    Use.objects.update(at=timezone.now() - timedelta(minutes=61))
    gets(owner, agent, sending_to(A))
    used = "used the secret TOKEN"
    assert trail() == ["stored the secret TOKEN", "let the secret TOKEN go to a.example.com", used, used]


@pytest.fixture
def team(owner, agent):
    """Its admin may run the owner's published agent, and has stored a secret for it."""
    team = Team.objects.create(name="support")
    team.admin, team.member = (Person.objects.create(name=name) for name in ("lead", "member"))
    Membership.objects.create(team=team, person=team.admin, is_admin=True)
    Membership.objects.create(team=team, person=team.member)
    Share.objects.create(agent=agent, team=team, role=Role.RUN)
    Agent.objects.update(published=agent.draft)
    team.secret = store.store(team.admin.id, "TOKEN", OURS, team)
    team.page = f"/secrets/teams/{team.id}/TOKEN/"
    return team


def test_a_team_secret_serves_members_in_granted_agents(team, owner, agent, client_of):
    admin, source = client_of(team.admin), sending_to(A)
    assert gets(team.member, agent, source) is None
    admin.post(f"{team.page}{agent.id}/", {"version": 1})
    assert [gets(person, agent, source) for person in (team.member, owner)] == [OURS, None]
    assert gets(team.member, drafts.create(team.member, source, "agent.yaml", {}), source) is None
    assert {"used the secret TOKEN of the team support"} < set(trail()) and OURS not in admin.get(team.page).text
    store.store(team.member.id, "TOKEN", MINE)
    assert gets(team.member, agent, source) == MINE
    assert gets(team.admin, agent, source) == OURS
    admin.post(f"{team.page}{agent.id}/", {"revoke": ""})
    assert gets(team.admin, agent, source) is None


def test_revoking_stops_only_the_conversations_that_got_the_value(team, owner, agent, client_of, monkeypatch):
    monkeypatch.setattr("authoring.conversations.stopping.stop_all", stop_all := AsyncMock())
    grants.grant(team.admin, team.secret, agent, "1")
    store.store(team.admin.id, "TOKEN", MINE)
    people = (team.member, team.admin, owner)
    assert [gets(person, agent, sending_to(A)) for person in people] == [OURS, MINE, None]
    client_of(team.admin).post(f"{team.page}{agent.id}/", {"revoke": ""})
    chosen = stop_all.call_args.args[0]
    assert [chosen(Conversation(person=p, agent=agent, version=agent.draft)) for p in people] == [True, False, False]


def test_own_and_team_secrets_have_pages_of_their_own(team, client_of):
    for keeper in ({"person": team.admin}, {"team": team}):
        Secret.objects.bulk_create(Secret(name=f"KEY_{n:02}", **keeper) for n in range(51))
    page = client_of(team.admin).get("/secrets/?teams=2").text
    assert 'href="?teams=2&amp;page=2">Next' in page and 'href="?teams=1">Previous' in page


def test_only_a_teams_admin_stores_for_it(team, client_of):
    form = {"name": "OTHER", "value": OURS, "team": team.id}
    assert "Only a team" in client_of(team.member).post("/secrets/", form).text
    assert not Secret.objects.filter(name="OTHER").exists()
    client_of(team.admin).post("/secrets/", form)
    assert Secret.objects.get(name="OTHER").team == team


def test_a_grant_goes_stale_when_an_editor_moves_the_address(team, owner, agent, client_of):
    admin, granting = client_of(team.admin), f"{team.page}{agent.id}/"
    admin.post(granting, {"version": 1})
    drafts.save(agent, owner, sending_to(B), 1, "Moved")
    admin.post(granting, {"version": 2})
    assert B not in admin.get(team.page).text and gets(team.member, agent, sending_to(B)) is None
    Agent.objects.update(published=agent.draft)
    assert "has changed since you looked" in admin.post(granting, {"version": 1}, follow=True).text
    assert "Out of date" in admin.get(team.page).text and "out of date" in admin.get("/secrets/").text
    assert gets(team.member, agent, sending_to(B)) is None
    admin.post(granting, {"version": 2})
    assert [gets(team.member, agent, sending_to(url)) for url in (A, B)] == [None, OURS]


def test_a_team_that_cannot_exist_is_not_found(team, client_of):
    assert client_of(team.admin).get(f"/secrets/teams/{10**30}/TOKEN/").status_code == 404


def test_the_admin_is_warned_of_a_program(team, client_of):
    admin = client_of(team.admin)
    assert "able to read it" not in admin.get(team.page).text
    drafts.create(team.admin, SHELL, "agent.yaml", {})
    assert "able to read it" in admin.get(team.page).text


def test_the_pages_take_a_constant_number_of_queries(team, client_of):
    admin, counts = client_of(team.admin), []
    for number in range(3):
        grants.grant(team.admin, team.secret, drafts.create(team.admin, SHELL, "agent.yaml", {}), "1")
        for keeper in (team, None):
            store.store(team.admin.id, f"MORE_{number}", MINE, keeper)
        with CaptureQueriesContext(connection) as queries:
            assert admin.get("/secrets/").status_code == admin.get(team.page).status_code == 200
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_a_removed_person_leaves_no_secret_but_the_teams(team):
    store.store(team.admin.id, "TOKEN", MINE)
    pasted.keep_out_of_message(team.admin.id, "my token is fig-31337")
    person_removed.send(Person, person=team.admin)
    assert list(Secret.objects.all()) == [team.secret] and not PastedKey.objects.exists()

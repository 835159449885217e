from authoring.accounts.models import ApiToken, Invite, Membership, Person, Team
from authoring.accounts.tokens import new_invite, new_link, new_token
from tests.authoring.routes.table import ADMINS, OPEN, PRIVATE, SIGNED_IN, Route, only

MEMBERS = only("owner", "editor", "admin")
TEAM_ADMINS = only("owner", "admin", see=["editor"])


def link(world):
    return {"token": new_link(Person.objects.create(name="newcomer")).split("/")[-2]}


def token(world):
    new_token(world.owner)
    return {"token_id": ApiToken.objects.get().id}


def person(world):
    return {"person_id": world.runner.id, "name": "runner"}


def team(world):
    """The owner runs it, and the editor is in it."""
    team = Team.objects.create(name="Support")
    Membership.objects.create(team=team, person=world.owner, is_admin=True)
    Membership.objects.create(team=team, person=world.editor)
    token = new_invite(world.owner, team).split("/")[-2]
    return {"team_id": team.id, "name": "editor", "token": token, "invite_id": Invite.objects.get().id}


ROUTES = [
    Route("GET sign-in/", OPEN),
    Route("POST sign-in/oidc/", OPEN),
    Route("GET sign-in/oidc/callback/", OPEN),
    Route("POST sign-out/", SIGNED_IN),
    Route("GET welcome/<token>/", OPEN, prepare=link),
    Route("GET join/<token>/", OPEN, prepare=team),
    Route("GET account/", SIGNED_IN),
    Route("POST account/connect/", SIGNED_IN),
    Route("POST account/disconnect/", SIGNED_IN),
    Route("GET tokens/", SIGNED_IN),
    Route("POST tokens/<token_id>/revoke/", PRIVATE, prepare=token),
    Route("GET people/", ADMINS),
    Route("POST people/invites/", ADMINS, form={"days": 7}),
    Route("POST people/invites/<invite_id>/revoke/", ADMINS, prepare=team),
    Route("GET people/sign-on/", ADMINS),
    Route("POST people/sign-on/off/", ADMINS),
    Route("GET people/<person_id>/", ADMINS, prepare=person),
    Route("POST people/<person_id>/admin/", ADMINS, form={"admin": "yes"}, prepare=person),
    Route("POST people/<person_id>/reset/", ADMINS, prepare=person),
    Route("POST people/<person_id>/remove/", ADMINS, form={"heir": "owner"}, prepare=person),
    Route("POST people/<person_id>/restore/", ADMINS, prepare=person),
    Route("GET teams/", SIGNED_IN),
    Route("POST teams/new/", ADMINS, form={"name": "Sales"}),
    Route("GET teams/<team_id>/", MEMBERS, prepare=team),
    Route("POST teams/<team_id>/rename/", ADMINS, form={"name": "Sales"}, prepare=team),
    Route("POST teams/<team_id>/delete/", ADMINS, prepare=team),
    Route("POST teams/<team_id>/evals/", TEAM_ADMINS, form={"required": "yes"}, prepare=team),
    Route("PUT api/v1/teams/<team_id>/evals", TEAM_ADMINS, json={"requires_pass": True}, prepare=team),
    Route("POST teams/<team_id>/members/", TEAM_ADMINS, form={"name": "runner"}, prepare=team),
    Route("POST teams/<team_id>/members/remove/", TEAM_ADMINS, form={"name": "editor"}, prepare=team),
    Route("POST teams/<team_id>/invites/", TEAM_ADMINS, form={"days": 7}, prepare=team),
    Route("POST teams/<team_id>/invites/<invite_id>/revoke/", TEAM_ADMINS, prepare=team),
    Route("GET api/v1/people", ADMINS),
    Route("POST api/v1/people/<name>/remove", ADMINS, json={"heir": "owner"}, prepare=person),
    Route("GET api/v1/teams", SIGNED_IN),
    Route("POST api/v1/teams", ADMINS, json={"name": "Sales"}),
    Route("GET api/v1/teams/<team_id>", MEMBERS, prepare=team),
    Route("PATCH api/v1/teams/<team_id>", ADMINS, json={"name": "Sales"}, prepare=team),
    Route("DELETE api/v1/teams/<team_id>", ADMINS, prepare=team),
    Route("PUT api/v1/teams/<team_id>/members/<name>", TEAM_ADMINS, json={"admin": True}, prepare=team),
    Route("DELETE api/v1/teams/<team_id>/members/<name>", TEAM_ADMINS, prepare=team),
]

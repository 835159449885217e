from authoring.accounts.models import Membership, Team
from authoring.secrets import store
from tests.authoring.routes.table import AGENT, CONVERSATION, EDITORS, PRIVATE, RUNNERS, SIGNED_IN, Route, only

TEAM_SECRET = "secrets/teams/<team_id>/<name>"


def named(world):
    return {"name": "TOKEN"}


def of_a_team(world):
    """The viewer is the team's admin, and the owner a member."""
    team = Team.objects.create(name="keepers")
    Membership.objects.create(team=team, person=world.viewer, is_admin=True)
    Membership.objects.create(team=team, person=world.owner)
    store.store(world.viewer.id, "TOKEN", "x", team)
    return {"team_id": team.id, "name": "TOKEN"}


ROUTES = [
    Route("GET secrets/", SIGNED_IN),
    Route("POST secrets/", SIGNED_IN, form={"name": "TOKEN", "value": "x"}),
    Route("POST secrets/<name>/", SIGNED_IN, form={"value": "x"}, prepare=named),
    Route(f"GET {TEAM_SECRET}/", only("viewer", "admin"), prepare=of_a_team),
    Route(f"POST {TEAM_SECRET}/", only("viewer", "admin"), form={"value": "x"}, prepare=of_a_team),
    Route(f"POST {TEAM_SECRET}/<agent_id>/", only("viewer"), form={"version": 2}, prepare=of_a_team),
    Route(f"POST {TEAM_SECRET}/<agent_id>/", only("viewer", "admin"), form={"revoke": ""}, prepare=of_a_team),
    Route(f"POST {AGENT}/secrets/", RUNNERS, form={"name": "TOKEN", "value": "x", "version": 2}),
    Route(f"POST {AGENT}/secrets/from-file/", EDITORS, json={"source": "name: a"}),
    Route(f"GET {CONVERSATION}/secrets/", PRIVATE),
    Route(f"POST {CONVERSATION}/secrets/", PRIVATE, form={"name": "TOKEN", "value": "x"}),
    Route("GET api/v1/secrets", SIGNED_IN),
    Route("PUT api/v1/secrets/<name>", SIGNED_IN, json={"value": "x"}, prepare=named),
    Route("DELETE api/v1/secrets/<name>", SIGNED_IN, prepare=named),
]

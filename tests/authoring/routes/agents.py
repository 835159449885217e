from authoring.accounts.tokens import find_invite, new_invite
from authoring.agents import sharing
from tests.authoring.routes.table import AGENT, EDITORS, OPEN, OWNER, RUNNERS, SIGNED_IN, VIEWERS, Route
from tests.support.agents import PLAIN

SEND = ("authoring.conversations.commands.send",)
PAGE = "library/<agent_id>"


def a_share(world):
    return {"share_id": world.agent.shares.first().id}


def an_invite(world):
    return {"invite_id": find_invite(new_invite(world.owner, None, agent_id=world.agent.id).split("/")[-2]).id}


def a_link(world):
    sharing.set_link(world.agent, True)
    return {"link": world.agent.link}


ROUTES = [
    Route("GET ", SIGNED_IN),
    Route("POST agents/", SIGNED_IN, form={"text": "A poet"}, needs_server=SEND),
    Route("POST examples/<name>/", SIGNED_IN, prepare=lambda world: {"name": "house_writer"}),
    *(Route(f"GET {AGENT}/{part}", EDITORS) for part in ("panels/", "form/", "source/", "servers/", "share/")),
    *(Route(f"POST {AGENT}/{part}/", EDITORS) for part in ("test", "form", "servers/test", "servers/network")),
    *(Route(f"POST {AGENT}/{part}/", EDITORS, json={"source": PLAIN, "version": 2}) for part in ("source", "check")),
    Route(f"POST {AGENT}/servers/add/", EDITORS, form={"name": "docs", "address": "docs-server"}),
    Route(f"POST {AGENT}/convert/", EDITORS),
    Route(f"GET {AGENT}/harness/", EDITORS),
    Route(f"POST {AGENT}/harness/switch/", EDITORS, form={"version": 2, "harness": "pi"}),
    Route(f"GET {AGENT}/versions/<number>/", EDITORS),
    *(Route(f"POST {AGENT}/versions/<number>/{action}/", EDITORS) for action in ("undo", "restore")),
    Route(f"POST {AGENT}/delete/", OWNER),
    Route(f"GET {AGENT}/", RUNNERS),
    Route(f"GET {AGENT}/download/", VIEWERS),
    Route(f"POST {AGENT}/publish/", EDITORS, form={"version": 1}),
    Route(f"POST {AGENT}/tags/", EDITORS, form={"tags": "a"}),
    Route(f"POST {AGENT}/shares/", OWNER, form={"with": "user:stranger", "role": "run"}),
    Route(f"POST {AGENT}/shares/<share_id>/delete/", OWNER, prepare=a_share),
    Route(f"POST {AGENT}/invites/", OWNER, form={"days": 7}),
    Route(f"POST {AGENT}/invites/<invite_id>/revoke/", OWNER, prepare=an_invite),
    Route(f"POST {AGENT}/link/", OWNER),
    Route("GET files/<link>/", OPEN, prepare=a_link),
    Route("GET library/", SIGNED_IN),
    *(Route(f"GET {PAGE}/{part}", RUNNERS) for part in ("", "card/")),
    *(Route(f"POST {PAGE}/{part}/", RUNNERS, form={"version": 2}) for part in ("start", "accept")),
    Route(f"POST {PAGE}/copy/", VIEWERS),
    Route(f"GET {PAGE}/history/", VIEWERS),
    Route(f"POST {PAGE}/history/<number>/publish/", EDITORS),
    Route(f"POST api/v1/{AGENT}/publish", EDITORS, json={"note": "New"}),
    Route(f"POST api/v1/{AGENT}/consent", RUNNERS, json={"version": 2}),
    Route(f"GET api/v1/{AGENT}/shares", EDITORS),
    Route(f"POST api/v1/{AGENT}/shares", OWNER, json={"user": "stranger", "role": "run"}),
    Route(f"DELETE api/v1/{AGENT}/shares/<share_id>", OWNER, prepare=a_share),
    Route("GET api/v1/agents", SIGNED_IN),
    Route("POST api/v1/agents", SIGNED_IN, json={"source": PLAIN}),
    Route(f"GET api/v1/{AGENT}", RUNNERS),
    Route(f"PUT api/v1/{AGENT}", EDITORS, json={"source": PLAIN, "version": 2}),
]

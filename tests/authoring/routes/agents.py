from tests.authoring.routes.table import AGENT, EDITORS, OWNER, SIGNED_IN, Route
from tests.support.agents import PLAIN

SEND = ("authoring.conversations.live.send",)

ROUTES = [
    Route("GET ", SIGNED_IN),
    Route("POST agents/", SIGNED_IN, form={"text": "A poet"}, needs_server=SEND),
    Route("POST examples/<name>/", SIGNED_IN, prepare=lambda world: {"name": "house_writer"}),
    *(Route(f"GET {AGENT}/{part}", EDITORS) for part in ("", "panels/", "form/", "source/", "servers/", "download/")),
    *(Route(f"POST {AGENT}/{part}/", EDITORS) for part in ("test", "form", "servers/test", "servers/network")),
    *(Route(f"POST {AGENT}/{part}/", EDITORS, json={"source": PLAIN, "version": 2}) for part in ("source", "check")),
    Route(f"GET {AGENT}/versions/<number>/", EDITORS),
    *(Route(f"POST {AGENT}/versions/<number>/{action}/", EDITORS) for action in ("undo", "restore")),
    Route(f"POST {AGENT}/delete/", OWNER),
    Route("GET api/v1/agents", SIGNED_IN),
    Route("POST api/v1/agents", SIGNED_IN, json={"source": PLAIN}),
    Route(f"GET api/v1/{AGENT}", EDITORS),
    Route(f"PUT api/v1/{AGENT}", EDITORS, json={"source": PLAIN, "version": 2}),
]

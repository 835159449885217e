from tests.authoring.routes.table import CONVERSATION, EDITORS, PRIVATE, RUNNERS, Route, only

LIVE = tuple(f"authoring.conversations.live.{action}" for action in ("send", "answer", "stop", "add_policy"))
API = f"api/v1/{CONVERSATION}"


def a_file(world):
    world.conversation.workspace.mkdir(parents=True)
    (world.conversation.workspace / "notes.txt").touch()
    return {"name": "notes.txt"}


ROUTES = [
    Route(f"GET {CONVERSATION}/", PRIVATE),
    Route(f"GET {CONVERSATION}/files/", PRIVATE),
    Route(f"POST {CONVERSATION}/files/", PRIVATE),
    Route(f"GET {CONVERSATION}/files/<name>", PRIVATE, prepare=a_file),
    Route(f"POST {CONVERSATION}/limits/", PRIVATE, form={"kind": "ask"}, needs_server=LIVE),
    Route("POST api/v1/conversations", RUNNERS, json=lambda world: {"agent": world.agent.id}),
    Route("POST api/v1/conversations", EDITORS, json=lambda world: {"build": world.agent.id}),
    Route(f"GET {API}/events", PRIVATE),
    Route(f"POST {API}/messages", PRIVATE, json={"text": "Hi"}, needs_server=LIVE),
    Route(f"POST {API}/cancel", only("owner", "admin"), needs_server=LIVE),
    Route(f"POST {API}/policies", PRIVATE, json={"handler": "ask_on_os_tools"}, needs_server=LIVE),
    Route(
        f"POST {API}/approvals/<approval_id>",
        PRIVATE,
        json={"allow": True},
        prepare=lambda world: {"approval_id": 1},
        needs_server=LIVE,
    ),
]

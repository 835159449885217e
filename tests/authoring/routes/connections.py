from authoring.connections.models import Connection
from authoring.connections.store import Records
from tests.authoring.routes.table import AGENT, CONVERSATION, PRIVATE, RUNNERS, SIGNED_IN, Route


def asked(world):
    Records(world.owner.id, "https://shop.invalid/mcp").want("shop", world.agent.id, {})
    return {"connection_id": Connection.objects.get().id}


ONE, FLOW = "connections/<connection_id>", "authoring.connections.flow"

ROUTES = [
    Route("GET connections/", SIGNED_IN),
    Route(f"POST {ONE}/sign-in/", PRIVATE, prepare=asked, needs_server=(f"{FLOW}.start",)),
    Route(f"POST {ONE}/disconnect/", PRIVATE, prepare=asked, needs_server=(f"{FLOW}.disconnect",)),
    Route("GET connections/callback/<provider>/", SIGNED_IN, prepare=lambda world: {"provider": "a1"}),
    Route(f"GET {CONVERSATION}/connections/", PRIVATE),
    Route(f"GET {AGENT}/connections/", RUNNERS),
]

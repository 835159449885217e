from uuid import uuid4

from authoring.connections.models import Connection
from authoring.connections.store import Records
from tests.authoring.routes.table import AGENT, CONVERSATION, PRIVATE, RUNNERS, SIGNED_IN, Route


def asked(world):
    """By an agent that is gone, so that no sign-in starts."""
    Records(world.owner.id, "https://shop.invalid/mcp").want("shop", uuid4(), {})
    return {"connection_id": Connection.objects.get().id}


ONE = "connections/<connection_id>"

ROUTES = [
    Route("GET connections/", SIGNED_IN),
    Route(f"POST {ONE}/sign-in/", PRIVATE, prepare=asked),
    Route(f"POST {ONE}/disconnect/", PRIVATE, prepare=asked, needs_server=("authoring.connections.flow.disconnect",)),
    Route("GET connections/callback/<provider>/", SIGNED_IN, prepare=lambda world: {"provider": "a1"}),
    Route(f"GET {CONVERSATION}/connections/", PRIVATE),
    Route(f"GET {AGENT}/connections/", RUNNERS),
]

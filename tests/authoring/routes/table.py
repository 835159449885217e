"""How a route says who may use it. `test_access.py` tries each as every one of these people."""

from collections.abc import Callable
from dataclasses import dataclass

# The agent is the owner's, and published. The conversation is the owner's too. The admin is a stranger to both.
PEOPLE = ("owner", "editor", "viewer", "runner", "stranger", "admin", "visitor")
IN, SIGN_IN = "gets in", "is asked to sign in"


def only(*allowed, see=()):
    """The others get 403 if they can see the thing, and 404 if not."""
    refused = {name: 403 if name in see else 404 for name in PEOPLE} | {"visitor": SIGN_IN}
    return refused | dict.fromkeys(allowed, IN)


OPEN = only(*PEOPLE)
SIGNED_IN = only(*PEOPLE[:-1])
ADMINS = only("admin", see=PEOPLE)
OWNER, EDITORS, VIEWERS, RUNNERS = (only(*PEOPLE[:count], see=PEOPLE[:4]) for count in (1, 2, 3, 4))
PRIVATE = only("owner")

AGENT, CONVERSATION = "agents/<agent_id>", "conversations/<conversation_id>"


@dataclass(frozen=True)
class Route:
    request: str
    """The method, a space, and the path with its <placeholders>."""
    who: dict
    json: dict | Callable | None = None
    form: dict | Callable | None = None
    """Either body can be a function of the world."""
    prepare: Callable = lambda world: {}
    """Adds what the request needs to the world, and returns values for its own placeholders."""
    needs_server: tuple = ()
    """Async functions that only work in a running server. Here the question is who gets as far as them."""

from types import SimpleNamespace

from tests.authoring.routes.conversations import filled, private_then_shared
from tests.authoring.routes.table import AGENT, CONVERSATION, EDITORS, PRIVATE, Route
from tests.support.agents import WORKER

# Each person uploads it, so it must be readable again and again.
SHEET = SimpleNamespace(name="a.csv", read=lambda: b"input\nHi")

ROUTES = [
    Route(f"GET {AGENT}/cases/tab", EDITORS),
    Route(f"GET {AGENT}/cases", EDITORS),
    Route(f"POST {AGENT}/cases", EDITORS, json={"source": WORKER, "version": 1, "save": True}),
    Route(f"POST {AGENT}/cases/import", EDITORS, form={"file": SHEET}),
    Route(f"GET {CONVERSATION}/save-as-eval", PRIVATE, prepare=filled),
    Route(f"GET {CONVERSATION}/wrong", PRIVATE, prepare=filled),
    *private_then_shared(f"POST {CONVERSATION}/save-as-eval", form={"seq": 1, "type": "contains", "text": "Hi"}),
    *private_then_shared(f"POST {CONVERSATION}/wrong", form={"seq": 1, "should": "greet"}),
    *private_then_shared(f"POST {CONVERSATION}/make-agent"),
]

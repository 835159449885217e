from tests.authoring.routes.table import AGENT, OPEN, SIGNED_IN, VIEWERS, Route

ROUTES = [
    Route("GET schema/agent.json", OPEN),
    Route("POST api/v1/agents/import", SIGNED_IN),
    Route(f"GET api/v1/{AGENT}/export", VIEWERS),
]

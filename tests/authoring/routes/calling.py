from tests.authoring.routes.table import OPEN, RUNNERS, SIGNED_IN, Route

ASKED = {"model": "plain", "messages": [{"role": "user", "content": "Hello"}], "stream": True}

ROUTES = [
    Route("GET library/<agent_id>/use/", RUNNERS),
    Route("GET api/v1/openapi.json", OPEN),
    Route("GET api/v1/docs", OPEN),
    Route("GET v1/models", SIGNED_IN),
    Route("GET v1/models/<model>", RUNNERS, prepare=lambda world: {"model": "owner/plain"}),
    Route("POST v1/chat/completions", RUNNERS, json=ASKED),
]

from tests.authoring.routes.table import ADMINS, OPEN, Route

ROUTES = [
    Route("GET healthz", OPEN),
    *(Route(f"GET {path}/", ADMINS) for path in ("model", "model/local", "server")),
    *(Route(f"POST model/{part}/", ADMINS) for part in ("environment", "key", "ollama", "prices")),
    Route("POST model/local/", ADMINS, needs_server=("authoring.installation.views.download.start",)),
    Route("POST server/", ADMINS),
    Route("POST sandbox/check/", ADMINS),
]

from tests.authoring.routes.table import ADMINS, OPEN, Route

CHANGES = {
    "model": "environment key ollama providers tiers allowed prices prices/remove search",
    "model/providers": "key remove",
    "harnesses": "allow forbid commands commands/remove engine",
    "policies": "remove flags",
    "access": "folders folders/remove hosts hosts/remove sandbox",
    "activity": "conversation/stop agent/stop agent/lift everything/stop everything/lift",
    "sandbox": "check",
    "retention": "save",
}


def a_handler(world):
    return {"handler": "blast_radius"}


def a_harness(world):
    return {"name": "pi"}


ROUTES = [
    Route("GET healthz", OPEN),
    *(
        Route(f"GET {path}/", ADMINS)
        for path in ("model", "model/local", "harnesses", "policies", "access", "activity", "retention")
    ),
    *(Route(f"POST {page}/{part}/", ADMINS) for page, parts in CHANGES.items() for part in parts.split()),
    Route("POST retention/clean/", ADMINS, needs_server=("authoring.housekeeping.chores.run",)),
    Route("POST model/local/", ADMINS, needs_server=("authoring.installation.choosing.download.start",)),
    Route("GET harnesses/install/<name>/", ADMINS, prepare=a_harness),
    Route(
        "POST harnesses/install/<name>/",
        ADMINS,
        prepare=a_harness,
        needs_server=("authoring.installation.installs.start",),
    ),
    Route("POST harnesses/remove/", ADMINS, form={"name": "pi"}),
    Route("GET policies/form/<handler>/", ADMINS, prepare=a_handler),
    Route("POST policies/save/<handler>/", ADMINS, form={"name": "careful"}, prepare=a_handler),
]

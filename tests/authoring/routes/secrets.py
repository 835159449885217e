from tests.authoring.routes.table import SIGNED_IN, Route


def named(world):
    return {"name": "TOKEN"}


ROUTES = [
    Route("POST secrets/<name>/", SIGNED_IN, form={"value": "x"}, prepare=named),
    Route("PUT api/v1/secrets/<name>", SIGNED_IN, json={"value": "x"}, prepare=named),
    Route("DELETE api/v1/secrets/<name>", SIGNED_IN, prepare=named),
]

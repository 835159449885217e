from tests.authoring.routes.table import SIGNED_IN, Route

ROUTES = [Route("GET api/v1/me", SIGNED_IN)]

from tests.authoring.routes.table import ADMINS, Route

ROUTES = [Route("GET audit/", ADMINS)]

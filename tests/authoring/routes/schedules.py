from authoring.schedules import plans
from tests.authoring.routes.table import ADMINS, AGENT, PEOPLE, PRIVATE, RUNNERS, SIGN_IN, SIGNED_IN, Route, only

SCHEDULE = "schedules/<schedule_id>"
STARTING = ("authoring.schedules.ticking.advance",)
FORM = {"name": "Report", "message": "Go", "repeat": "daily", "at": "09:00"}


def made(world):
    schedule, _ = plans.create(world.owner, world.agent, plans.SchedulePlan(name="Report", message="Go", webhook=True))
    return {"schedule_id": schedule.id}


def new(world):
    return {"agent": str(world.agent.id), "name": "Report", "message": "Go", "every_minutes": 60}


ROUTES = [
    Route("GET schedules/", SIGNED_IN),
    Route("GET schedules/preview/", SIGNED_IN),
    Route(f"GET {AGENT}/schedule/", RUNNERS),
    Route(f"POST {AGENT}/schedule/", RUNNERS, form=FORM),
    Route(f"GET {SCHEDULE}/", PRIVATE, prepare=made),
    Route(f"GET {SCHEDULE}/edit/", PRIVATE, prepare=made),
    Route(f"POST {SCHEDULE}/edit/", PRIVATE, form=FORM | {"repeat": "webhook"}, prepare=made),
    Route(f"POST {SCHEDULE}/do/", PRIVATE, form={"do": "secret"}, prepare=made),
    Route("GET settings/schedules/", ADMINS, prepare=made),
    Route(f"POST settings/{SCHEDULE}/", ADMINS, prepare=made),
    # Neither a session nor a token stands in for the signature.
    Route("POST webhooks/<schedule_id>", dict.fromkeys(PEOPLE, SIGN_IN), json={"a": 1}, prepare=made),
    Route("GET api/v1/schedules", SIGNED_IN),
    Route("POST api/v1/schedules", only(*PEOPLE[:4]), json=new),
    Route(f"GET api/v1/{SCHEDULE}", PRIVATE, prepare=made),
    Route(f"PATCH api/v1/{SCHEDULE}", PRIVATE, json={"message": "Stop"}, prepare=made),
    Route(f"DELETE api/v1/{SCHEDULE}", PRIVATE, prepare=made),
    Route(f"POST api/v1/{SCHEDULE}/pause", PRIVATE, json={"paused": True}, prepare=made),
    Route(f"POST api/v1/{SCHEDULE}/consent", PRIVATE, json={"version": 2}, prepare=made),
    Route(f"POST api/v1/{SCHEDULE}/secret", PRIVATE, prepare=made),
    Route(f"GET api/v1/{SCHEDULE}/runs", PRIVATE, prepare=made),
    Route(f"POST api/v1/{SCHEDULE}/runs", PRIVATE, prepare=made, needs_server=STARTING),
    Route("GET api/v1/admin/schedules", ADMINS, prepare=made),
    Route(f"POST api/v1/admin/{SCHEDULE}/pause", ADMINS, json={"paused": True}, prepare=made),
]

from datetime import date

from authoring.budgets import ledger
from authoring.budgets.models import TopUpRequest
from runtime.ledger import Bill, Claim
from tests.authoring.routes.table import ADMINS, CONVERSATION, PRIVATE, SIGNED_IN, Route

RESUME = ("authoring.budgets.resuming.resume",)


def a_request(world):
    about = {"holder": f"person/{world.owner.id}", "period": "day", "lapses": date.max}
    return {"request_id": TopUpRequest.objects.create(person=world.owner, **about).id}


def a_charge(world):
    hold = ledger.hold(world.owner.id, world.agent.id, Claim("m", 5, 5))
    ledger.settle(hold, Bill(5))
    return {"charge_id": hold.id}


ROUTES = [
    Route("GET api/v1/me", SIGNED_IN),
    Route(f"POST api/v1/{CONVERSATION}/resume", PRIVATE, needs_server=RESUME),
    Route(f"POST {CONVERSATION}/resume/", PRIVATE, needs_server=RESUME),
    Route(f"GET {CONVERSATION}/budget/", PRIVATE),
    Route(f"POST {CONVERSATION}/budget/ask/", PRIVATE),
    Route("GET budgets/", ADMINS),
    Route("POST budgets/", ADMINS, form={"holder": "newcomers", "daily": "3"}),
    Route("POST budgets/requests/<request_id>/", ADMINS, form={"amount": "1"}, prepare=a_request),
    Route("GET usage/", SIGNED_IN, prepare=a_charge),
    Route("GET usage/usage.csv", SIGNED_IN),
    Route("GET usage/charges/", ADMINS, prepare=a_charge),
    Route("GET usage/charges/<charge_id>/", ADMINS, prepare=a_charge),
    Route("POST usage/charges/<charge_id>/", ADMINS, form={"cost": "0", "reason": "Refunded"}, prepare=a_charge),
]

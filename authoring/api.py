"""The HTTP API: its authentication, its errors and its routers."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.security import HttpBearer

from authoring.accounts.api import router as accounts
from authoring.accounts.models import Person
from authoring.accounts.tokens import person_for_token
from authoring.agents.api import router as agents
from authoring.budgets.api import router as budgets
from authoring.conversations.api import router as conversations
from authoring.documents.api import router as documents
from authoring.evals.api import router as evals
from authoring.exchange.api import router as exchange
from authoring.refusals import Refused
from authoring.schedules.api import router as schedules
from authoring.secrets.api import router as secrets


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Person | None:
        if person := person_for_token(token):
            request.user = person
        return person


api = NinjaAPI(title="Greenroom", auth=Bearer(), docs_url=None, openapi_url=None)
for router in (accounts, agents, budgets, conversations, documents, evals, exchange, schedules, secrets):
    api.add_router("", router)


@api.exception_handler(Refused)
def refuse(request: HttpRequest, refusal: Refused) -> HttpResponse:
    return JsonResponse(refusal.body(), status=refusal.status, headers=refusal.headers)


def api_urls() -> tuple[list[Any], str, str]:
    """The API asks for a token instead of a session."""
    patterns, app, namespace = api.urls
    for pattern in patterns:
        login_not_required(pattern.callback)  # type: ignore[type-var]
    return patterns, app, namespace

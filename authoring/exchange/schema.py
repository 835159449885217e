from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET

from runtime.spec.json_schema import agent_schema


@login_not_required
@require_GET
def agent_json(request: HttpRequest) -> HttpResponse:
    """Editors fetch it without signing in, some of them from a page of their own."""
    return JsonResponse(agent_schema(), headers={"Access-Control-Allow-Origin": "*"})

"""The answer to a request that raised."""

import sys

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from authoring.calling.completions import error_of
from authoring.refusals import Unavailable
from authoring.storage import outages

RETRY_SECONDS = 5
OTHER_ADDRESS = (
    "Greenroom does not answer at this address. Use the one in your invite. "
    "If you are its admin, set GREENROOM_URL to this address and start it again."
)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return HttpResponse(OTHER_ADDRESS, "text/plain", status=400)
    return defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Nothing here may need the database."""
    if (cause := outages.cause_of(sys.exception())) is None:
        return defaults.server_error(request)
    refusal, headers = Unavailable(cause), {"Retry-After": str(RETRY_SECONDS)}
    if request.path.startswith("/v1/"):
        return JsonResponse(error_of(refusal)[1], status=refusal.status, headers=headers)
    if request.path.startswith("/api/") or "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse(refusal.body(), status=refusal.status, headers=headers)
    page = render_to_string("503.html", {"cause": cause, "posted": request.method == "POST"})
    return HttpResponse(page, status=refusal.status, headers=headers)

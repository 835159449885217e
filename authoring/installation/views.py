from typing import Any

from asgiref.sync import async_to_sync
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.installation.halts import EVERYTHING
from authoring.installation.health import sandbox_health
from authoring.installation.server_settings import server_settings


def health(request: HttpRequest) -> dict[str, Any]:
    return {"sandbox_fault": sandbox_health.fault, "everything_halted": lambda: EVERYTHING in server_settings().halts}


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except Error:
        return HttpResponse("The database does not answer.", content_type="text/plain", status=503)
    return HttpResponse("ok", content_type="text/plain")


@admins_only
@require_POST
def check_sandbox(request: SignedIn) -> HttpResponse:
    async_to_sync(sandbox_health.check)()
    return redirect("home")

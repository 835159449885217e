from typing import Any

from asgiref.sync import async_to_sync
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.installation.catalog import server_settings
from authoring.installation.halts import EVERYTHING
from authoring.installation.health import sandbox_health


def health(request: HttpRequest) -> dict[str, Any]:
    return {"sandbox_fault": sandbox_health.fault, "everything_halted": lambda: EVERYTHING in server_settings().halts}


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok", content_type="text/plain")


@admins_only
@require_POST
def check_sandbox(request: SignedIn) -> HttpResponse:
    async_to_sync(sandbox_health.check)()
    return redirect("home")

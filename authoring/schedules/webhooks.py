"""The address that other systems call. A signature stands in for signing in."""

import re
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from authoring.refusals import Refused
from authoring.schedules import signatures, ticking
from authoring.schedules.models import Cause, Schedule
from authoring.secrets.store import opened

LARGEST_BODY = 75_000


@csrf_exempt
@login_not_required
@require_POST
def receive(request: HttpRequest, schedule_id: UUID) -> JsonResponse:
    if not (schedule := Schedule.objects.exclude(secret="").filter(id=schedule_id).first()):
        return JsonResponse({"detail": "There is no such webhook."}, status=404)
    if len(body := request.read(LARGEST_BODY + 1)) > LARGEST_BODY:
        return JsonResponse({"detail": f"The body can hold {LARGEST_BODY:,} bytes."}, status=413)
    try:
        key = signatures.delivery_of(opened(schedule.secret), request.headers, body)
        event = request.headers.get("x-github-event", "")
        if event == "ping":
            return JsonResponse({"detail": "The signature is right. A ping starts no run."})
        heading = f"GitHub event: {event}\n" if re.fullmatch(r"[a-z_]{1,50}", event) else ""
        run, new = ticking.run_now(schedule.id, Cause.WEBHOOK, key, heading + _text(body))
    except Refused as refusal:
        return JsonResponse(refusal.body(), status=refusal.status)
    return JsonResponse({"run": run.id, "status": run.status, "duplicate": not new}, status=202 if new else 200)


def _text(body: bytes) -> str:
    try:
        if b"\0" not in body:
            return body.decode()
    except UnicodeDecodeError:
        pass
    raise Refused("The body must be text in UTF-8, such as JSON.")

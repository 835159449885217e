"""What every form of the admin pages does: check, change, write to the audit trail, and say what happened."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from authoring.accounts.access import admins_only
from authoring.accounts.middleware import SignedIn
from authoring.audit.trail import Kind, record
from authoring.refusals import Refused

Done = str | tuple[str, UUID]
"""What the admin did, as in "removed the flag beta", and the agent if it concerns one."""


def change(page: str, kind: Kind = "settings") -> Callable[[Callable[..., Done]], Callable[..., HttpResponse]]:
    def decorate(act: Callable[..., Done]) -> Callable[..., HttpResponse]:
        @admins_only
        @require_POST
        @wraps(act)
        def view(request: SignedIn, **route: Any) -> HttpResponse:
            in_place = "HX-Request" in request.headers
            try:
                done = act(request, **route)
            except Refused as refusal:
                if in_place:
                    # Only the errors are swapped in, so what was typed stays, and no key comes back from the server.
                    return render(request, "installation/errors.html", {"errors": str(refusal).split("\n")})
                messages.error(request, str(refusal))
                return redirect(page)
            text, agent_id = (done, None) if isinstance(done, str) else done
            record(request.user.id, kind, text, agent_id)
            messages.success(request, f"You {text}.")
            return HttpResponseClientRedirect(reverse(page)) if in_place else redirect(page)

        return view

    return decorate

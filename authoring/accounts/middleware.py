from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from authoring.accounts.models import Person


class SignedIn(HttpRequest):
    """The request that a view receives, unless it is marked as open to visitors."""

    user: Person


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # The sign-in page must not land inside a panel.
        if "HX-Request" in request.headers:
            return HttpResponseClientRedirect(reverse("sign_in"), status=401)
        return super().handle_no_permission(request, view_func)

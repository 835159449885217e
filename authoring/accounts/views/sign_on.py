"""Single sign-on: an admin's settings for it, and the trip to the provider and back."""

from typing import TYPE_CHECKING, Any

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from authoring.accounts import identities
from authoring.accounts.access import admins_only
from authoring.accounts.forms import SignOnForm
from authoring.accounts.joining import UsedUp
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person, SignOn
from authoring.accounts.signing_in import TooManyTries, address_of, enter
from authoring.accounts.tokens import find_invite
from authoring.audit.trail import record
from authoring.pages.toasts import explained
from authoring.refusals import Refused

if TYPE_CHECKING:
    from authoring.accounts.oidc import Client


@admins_only
def configure(request: SignedIn) -> HttpResponse:
    stored = SignOn.objects.first()
    form = SignOnForm(request.POST or None, instance=stored or SignOn(id=1))
    if form.is_valid():
        from authoring.accounts.oidc import discover

        try:
            discover(form.cleaned_data["issuer"])
        except Refused as refusal:
            form.add_error("issuer", str(refusal))
        else:
            with transaction.atomic():
                saved = form.save()
                welcome = f"open to {saved.domains}" if saved.domains else "by invite only"
                record(request.user.id, "settings", f"set up single sign-on with {saved.issuer}, {welcome}")
            messages.success(request, "Single sign-on is on. Try it by connecting your own account.")
            return redirect("sign_on")
    context = {"form": form, "is_on": stored is not None, "callback": _callback(request)}
    return render(request, "accounts/sign_on.html", context)


@admins_only
@require_POST
def turn_off(request: SignedIn) -> HttpResponse:
    if SignOn.objects.all().delete()[0]:
        record(request.user.id, "settings", "turned single sign-on off")
    messages.success(request, "Single sign-on is off.")
    return redirect("sign_on")


@login_not_required
@require_POST
def begin(request: HttpRequest) -> HttpResponse:
    with explained(request):
        invite = None
        if (token := request.POST.get("invite")) and (invite := find_invite(token)) is None:
            raise UsedUp
        return _leave(request, {"invite": invite and invite.id, "next": request.POST.get("next", "")[:2000]})
    return redirect("sign_in")


@require_POST
def connect(request: SignedIn) -> HttpResponse:
    with explained(request):
        return _leave(request, {"connect": request.user.id})
    return redirect("account")


@require_POST
def disconnect(request: SignedIn) -> HttpResponse:
    with explained(request):
        identities.disconnect(request.user)
        messages.success(request, "Disconnected. You sign in with your password from now on.")
    return redirect("account")


@login_not_required
@never_cache
def finish(request: HttpRequest) -> HttpResponse:
    with explained(request):
        client = _client(request)
        from authoring.accounts.oidc import NotStarted

        try:
            identity, purpose = client.finish()
            if "connect" not in purpose:
                person = identities.person_for(identity, purpose["invite"])
                return enter(request, person, identity.provider.label, purpose["next"])
            if not (isinstance(request.user, Person) and request.user.id == purpose["connect"]):
                raise Refused("You were signed out on the way. Sign in, and connect again.")
            identities.connect(request.user, identity)
            messages.success(request, f"You can now sign in with {identity.provider.label}.")
        except Refused as refusal:
            # Anyone can open this address, and must not fill the log by it.
            if not isinstance(refusal, NotStarted):
                attempt = f"failed to sign in with {client.sign_on.label} from {address_of(request)}"
                record(None, "sign-in", f"{attempt}: {str(refusal).partition('. ')[0].rstrip('.')}")
            raise
    return redirect("account" if request.user.is_authenticated else "sign_in")


def _leave(request: HttpRequest, purpose: dict[str, Any]) -> HttpResponse:
    client = _client(request)
    if not ratelimit.consume(request, action="login"):
        raise TooManyTries("Too many sign-ins from this address. Try again in a minute.")
    address = client.begin(purpose)
    # Chromium holds each redirect after a form to the CSP's form-action, and a provider may redirect anywhere.
    # A page that refreshes ends the form's chain, so the policy can stay at 'self'.
    response = render(request, "accounts/leaving.html", {"address": address, "sign_on": client.sign_on})
    response["Refresh"] = f"0; url={address}"
    return response


def _client(request: HttpRequest) -> "Client":
    if (sign_on := SignOn.objects.first()) is None:
        raise Refused("Single sign-on is not set up here.")
    from authoring.accounts.oidc import Client

    return Client(request, sign_on, _callback(request))


def _callback(request: HttpRequest) -> str:
    path = reverse("oidc_finish")
    return f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else request.build_absolute_uri(path)

"""Signing in and out, and the links that let someone in."""

import os

from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from authoring.accounts import joining
from authoring.accounts.forms import SignInForm, WelcomeForm
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person, SignOn
from authoring.accounts.signing_in import TooManyTries, check_password, enter
from authoring.accounts.tokens import find_invite, find_link
from authoring.audit.trail import record
from authoring.conversations.revoking import rights_changed
from authoring.refusals import Refused


@login_not_required
@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    form, status = SignInForm(request.POST or None), 200
    onward = request.POST.get("next") or request.GET.get("next", "")
    if form.is_valid():
        try:
            if person := check_password(request, form.cleaned_data["username"], form.cleaned_data["password"]):
                return enter(request, person, "a password", onward)
            form.add_error(None, "That name and password do not match.")
        except TooManyTries as refusal:
            form.add_error(None, str(refusal))
            status = refusal.status
    context = {"form": form, "next": onward, "sign_on": SignOn.objects.first()}
    return render(request, "accounts/sign_in.html", context, status=status)


@require_POST
def sign_out(request: SignedIn) -> HttpResponse:
    person_id = request.user.id
    logout(request)
    record(person_id, "sign-in", "signed out")
    rights_changed(person_id)
    return redirect("sign_in")


@login_not_required
@never_cache
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link does not use it up, because chat apps open links to preview them."""
    if (link := find_link(token)) is None:
        return _gone(request)
    form = WelcomeForm(request.POST or None, link.person or Person(is_admin=True))
    if not form.is_valid():
        return render(request, "accounts/welcome.html", {"form": form})
    person = form.person()
    try:
        joining.use_link(link, person)
    except Refused:
        return _gone(request)
    rights_changed(person.id)
    chooses_model = not (link.person or os.environ.get("GREENROOM_MODEL"))
    return enter(request, person, "a link", reverse("model" if chooses_model else "home"))


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    if (invite := find_invite(token)) is None:
        return _gone(request)
    form, agent = WelcomeForm(request.POST or None, Person()), joining.agent_shared_by(invite)
    onward = reverse("agent", args=[agent.id]) if agent else reverse("home")
    if form.is_valid():
        person = form.person()
        try:
            joining.accept(invite, person)
            return enter(request, person, "an invite", onward)
        except joining.UsedUp:
            return _gone(request)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "invite": invite, "token": token, "sign_on": SignOn.objects.first()}
    return render(request, "accounts/welcome.html", context | {"agent": agent, "next": onward})


def _gone(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/welcome.html", status=410)

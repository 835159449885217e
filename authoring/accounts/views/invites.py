from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from authoring.accounts import joining
from authoring.accounts.access import admins_only, find_team_to_run
from authoring.accounts.forms import InviteForm
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Invite, Team
from authoring.accounts.views.once import show_once


@admins_only
@require_POST
def invite(request: SignedIn) -> HttpResponse:
    return _invite(request, None, reverse("people"))


@require_POST
def invite_to_team(request: SignedIn, team_id: int) -> HttpResponse:
    return _invite(request, find_team_to_run(request.user, team_id), reverse("team", args=[team_id]))


@admins_only
@require_POST
def revoke(request: SignedIn, invite_id: int) -> HttpResponse:
    _revoke(request, get_object_or_404(Invite, id=invite_id))
    return redirect("people")


@require_POST
def revoke_in_team(request: SignedIn, team_id: int, invite_id: int) -> HttpResponse:
    _revoke(request, get_object_or_404(find_team_to_run(request.user, team_id).invites, id=invite_id))
    return redirect("team", team_id)


def _invite(request: SignedIn, team: Team | None, back: str) -> HttpResponse:
    form = InviteForm(request.POST)
    if not form.is_valid():
        for name, errors in form.errors.items():
            messages.error(request, f"{form[name].label}: {errors[0]}")
        return redirect(back)
    days, team = form.cleaned_data["days"], team or form.cleaned_data["team"]
    links = [(note, joining.invite(request.user, team, note, days)) for note in form.cleaned_data["note"]]
    advice = f"A link is for one person. It works once, within {days} day{pluralize(days)}, to make an account."
    return show_once(request, f"Your invite link{pluralize(len(links))}", advice, links, back)


def _revoke(request: SignedIn, invite: Invite) -> None:
    joining.revoke(request.user, invite)
    messages.success(request, "That invite no longer works.")

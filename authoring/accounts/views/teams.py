from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from authoring.accounts import people, teams
from authoring.accounts.access import admins_only, find_team, find_team_to_run, runs
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person
from authoring.accounts.tokens import open_invites
from authoring.pages.paging import page_of
from authoring.pages.toasts import explained


def mine(request: SignedIn) -> HttpResponse:
    context = {
        "page": page_of(request, teams.with_sizes(request.user)),
        "joined": set(request.user.memberships.values_list("team", flat=True)),
        "run": set(request.user.memberships.filter(is_admin=True).values_list("team", flat=True)),
    }
    return render(request, "accounts/teams.html", context)


def one(request: SignedIn, team_id: int) -> HttpResponse:
    team = find_team(request.user, team_id)
    context = {
        "team": team,
        "page": page_of(request, teams.members(team)),
        "may_change": not team.is_everyone and runs(request.user, team),
        "runs_it": runs(request.user, team),
        "others": Person.objects.filter(is_active=True).exclude(memberships__team=team).order_by("name"),
        "invites": open_invites().filter(team=team),
    }
    return render(request, "accounts/team.html", context)


@admins_only
@require_POST
def create(request: SignedIn) -> HttpResponse:
    with explained(request):
        return redirect("team", teams.create(request.user, request.POST.get("name", "")).id)
    return redirect("teams")


@admins_only
@require_POST
def rename(request: SignedIn, team_id: int) -> HttpResponse:
    with explained(request):
        teams.rename(request.user, find_team(request.user, team_id), request.POST.get("name", ""))
        messages.success(request, "The team is renamed.")
    return redirect("team", team_id)


@admins_only
@require_POST
def delete(request: SignedIn, team_id: int) -> HttpResponse:
    team = find_team(request.user, team_id)
    with explained(request):
        teams.delete(request.user, team)
        messages.success(request, f"The team {team.name} is deleted.")
    return redirect("teams")


@require_POST
def require_pass(request: SignedIn, team_id: int) -> HttpResponse:
    team = find_team_to_run(request.user, team_id)
    teams.require_pass(request.user, team, request.POST.get("required") != "no")
    messages.success(request, f"{team.name} {'now' if team.requires_pass else 'no longer'} requires evals to pass.")
    return redirect("team", team_id)


@require_POST
def set_member(request: SignedIn, team_id: int) -> HttpResponse:
    team = find_team_to_run(request.user, team_id)
    is_admin = {"yes": True, "no": False}.get(request.POST.get("admin", ""))
    with explained(request):
        teams.set_member(request.user, team, people.present(request.POST.get("name", "")), is_admin)
    return redirect("team", team_id)


@require_POST
def remove_member(request: SignedIn, team_id: int) -> HttpResponse:
    team = find_team_to_run(request.user, team_id)
    with explained(request):
        person = people.present(request.POST.get("name", ""))
        teams.remove_member(request.user, team, person)
        messages.success(request, f"{person.name} is no longer in {team.name}.")
    return redirect("team", team_id)

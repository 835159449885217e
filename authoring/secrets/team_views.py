"""One secret of a team, and the agents that it is granted to. For the team's admins."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from authoring.accounts.access import teams_run_by
from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.models import Agent, Role
from authoring.pages.paging import page_of
from authoring.pages.toasts import explained
from authoring.secrets import grants, revoking, store
from authoring.secrets.models import Secret

AGENTS_A_PAGE = 20


@require_http_methods(["GET", "POST"])
def team_secret(request: SignedIn, team_id: int, name: str) -> HttpResponse:
    secret = _find(request, team_id, name)
    if request.method == "GET":
        return _page(request, secret)
    if "forget" in request.POST:
        revoking.forget(request.user.id, secret)
        messages.success(request, f"Forgot {name}.")
        return redirect("secrets")
    with explained(request):
        store.store(request.user.id, name, request.POST.get("value", ""), secret.team)
        messages.success(request, f"Stored a new value for {name}.")
    return redirect("team_secret", team_id, name)


@require_POST
def grant(request: SignedIn, team_id: int, name: str, agent_id: UUID) -> HttpResponse:
    secret = _find(request, team_id, name)
    if "revoke" in request.POST:
        for each in secret.grants.filter(agent_id=agent_id):
            revoking.revoke(request.user.id, each)
        messages.success(request, f"That agent no longer gets {name}.")
    else:
        agent = find_agent(request, agent_id, Role.RUN)
        with explained(request):
            grants.grant(request.user, secret, agent, request.POST.get("version", ""))
            messages.success(request, f"Granted {name} to {agent.name}.")
    return redirect("team_secret", team_id, name)


def _find(request: SignedIn, team_id: int, name: str) -> Secret:
    theirs = Secret.objects.filter(team__in=teams_run_by(request.user).filter(id=team_id)).select_related("team")
    return get_object_or_404(theirs, name=name)


def _page(request: SignedIn, secret: Secret) -> HttpResponse:
    granted = {each.agent_id: each for each in secret.grants.all()}
    agents = grants.candidates(request.user, secret).order_by("-updated")
    page = page_of(request, agents, AGENTS_A_PAGE)
    rows = [(agent, granted.get(agent.id), grants.asking(agent, secret, granted.get(agent.id))) for agent in page]
    context = {
        "secret": secret,
        "page": page,
        "rows": [(agent, given, versions) for agent, given, versions in rows if given or versions],
        "unseen": secret.grants.exclude(agent__in=Agent.objects.visible_to(request.user).values("id")),
    }
    return render(request, "secrets/team_secret.html", context)

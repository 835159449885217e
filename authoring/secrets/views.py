"""The Secrets page, and the forms that ask for a secret in place."""

from urllib.parse import unquote
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Max
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from authoring.accounts.access import teams_run_by
from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.models import Role
from authoring.conversations.access import find_conversation
from authoring.conversations.models import Conversation
from authoring.pages.paging import page_of
from authoring.pages.toasts import agent_changed, explained
from authoring.refusals import Conflict, Refused
from authoring.secrets import asking, grants, pasted, revoking, store
from authoring.secrets.models import Secret


@require_http_methods(["GET", "POST"])
def secrets(request: SignedIn) -> HttpResponse:
    teams, error = list(teams_run_by(request.user)), ""
    if request.method == "POST":
        name, keeper = request.POST.get("name", "").strip(), request.POST.get("team")
        team = next((team for team in teams if str(team.id) == keeper), None)
        try:
            if keeper and team is None:
                raise Refused("Only a team's admins can store a secret for it.")
            store.store(request.user.id, name, request.POST.get("value", ""), team)
        except Refused as refusal:
            error = str(refusal)
        else:
            messages.success(request, f"Stored {name}.")
            return redirect("team_secret", team.id, name) if team else redirect("secrets")
    listed = Secret.objects.defer("encrypted").annotate(last_used=Max("uses__at"))
    of_teams = listed.filter(team__in=teams).select_related("team").annotate(granted=Count("grants", distinct=True))
    team_page = page_of(request, of_teams.order_by("team__name", "name"), key="teams")
    context = {
        "page": page_of(request, listed.filter(person=request.user).order_by("name")),
        "teams": teams,
        "team_page": team_page,
        "stale": grants.stale_secrets(list(team_page)),
        "error": error,
    }
    return render(request, "secrets/secrets.html", context)


@require_POST
def secret(request: SignedIn, name: str) -> HttpResponse:
    with explained(request):
        if "forget" in request.POST:
            revoking.forget_own(request.user.id, name)
            messages.success(request, f"Forgot {name}.")
        elif "unbind" in request.POST:
            # It comes quoted, because a browser changes the line breaks in a form.
            store.unbind(request.user.id, name, unquote(request.POST["unbind"]))
            messages.success(request, f"From the next turn on, {name} no longer goes there.")
        else:
            store.store(request.user.id, name, request.POST.get("value", ""))
            messages.success(request, f"Stored a new value for {name}.")
    return redirect("secrets")


@require_POST
def on_card(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.RUN)
    spec = drafts.spec_of(agent, agent.current)
    try:
        if agent.current is None or request.POST.get("version") != str(agent.current.number):
            raise Conflict("The agent has changed. Check where the secret would go now, and try again.")
        said = asking.give(request.user, spec, request.POST.get("name", ""), request.POST.get("value"))
    except Refused as refusal:
        said = str(refusal)
    return agent_changed(said, render(request, "secrets/card_forms.html", asking.on_card(request.user, agent, spec)))


@require_http_methods(["GET", "POST"])
def in_chat(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation, said = find_conversation(request.user, conversation_id), ""
    if request.method == "POST":
        try:
            said = _answer(request, conversation)
        except Refused as refusal:
            said = str(refusal)
    response = render(request, "secrets/chat_forms.html", asking.in_chat(request.user, conversation))
    return agent_changed(said, response) if said else response


def _answer(request: SignedIn, conversation: Conversation) -> str:
    name = request.POST.get("name", "")
    if conversation.version:
        spec = drafts.spec_of(conversation.agent, conversation.version)
        return asking.give(request.user, spec, name, request.POST.get("value"))
    if "discard" in request.POST:
        pasted.discard(request.user.id, name)
        return "Discarded."
    pasted.keep(request.user.id, name)
    return f"Stored {name}."

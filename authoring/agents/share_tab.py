"""The studio's Share tab."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from authoring import home
from authoring.accounts import joining
from authoring.accounts.access import teams_run_by
from authoring.accounts.forms import InviteForm
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Invite, Person, Team
from authoring.accounts.tokens import open_invites
from authoring.agents import sharing
from authoring.agents.access import find_agent
from authoring.agents.history import gains_between
from authoring.agents.models import Agent, Role
from authoring.evals.requirement import team_requiring
from authoring.evals.state import state_of
from authoring.pages.forms import cleaned, number_in
from authoring.pages.toasts import agent_changed, toast
from authoring.refusals import Refused


@require_GET
def tab(request: SignedIn, agent_id: UUID) -> HttpResponse:
    return _tab(request, find_agent(request, agent_id))


def _tab(request: SignedIn, agent: Agent, **news: Any) -> HttpResponse:
    context: dict[str, Any] = {
        "agent": agent,
        "is_owner": agent.role == Role.OWN,
        "gains": gains_between(agent, agent.published, agent.draft) if agent.published and agent.draft else "",
        "evals": agent.draft and state_of(agent.draft),
        "requiring": team_requiring(agent, request.user),
        "shares": agent.shares.select_related("person", "team").order_by("id"),
        "people": Person.objects.filter(is_active=True).exclude(id=agent.owner_id).order_by("name"),
        "teams": Team.objects.order_by("name"),
        "invites": _invites_to(agent),
        "own_teams": teams_run_by(request.user),
        "tags": ", ".join(tag.name for tag in agent.tags.all()),
        "address": home.address() + reverse("agent", args=[agent.id]),
        "link": agent.link and home.address() + reverse("download_by_link", args=[agent.link]),
    }
    return render(request, "agents/share.html", context | news)


@require_POST
def publish(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent, note = find_agent(request, agent_id), request.POST.get("note", "")
    return _done(lambda: sharing.publish(agent, request.user, number_in(request.POST, "version"), note), "Published.")


@require_POST
def share(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.OWN)
    kind, _, name = request.POST.get("with", "").partition(":")
    whom = {"team" if kind == "team" else "user": name}
    role = request.POST.get("role", "")

    try:
        sharing.share(agent, role, **whom)
    except Refused as refusal:
        return toast(str(refusal))
    try:
        # After sharing, since the team that it is shared with may require passing evals.
        if role != Role.EDIT.label and "version" in request.POST:
            _publish_first(request, agent)
    except Refused as refusal:
        return agent_changed(f"Shared with {name}, but not published. {refusal}")
    return agent_changed(f"Shared with {name}.")


@require_POST
def invite(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.OWN)
    try:
        asked = cleaned(InviteForm(request.POST))
        if not (request.user.is_admin or asked["team"] in teams_run_by(request.user)):
            raise Refused("Only an admin, or a team's admin, can invite someone new.")
        _publish_first(request, agent)
    except Refused as refusal:
        return toast(str(refusal))
    links = [(whom, joining.invite(request.user, asked["team"], whom, asked["days"], agent)) for whom in asked["note"]]
    # With no toast, which would cover the link.
    return agent_changed("", _tab(request, agent, invites_changed=True, invite_links=links))


@require_POST
def revoke_invite(request: SignedIn, agent_id: UUID, invite_id: int) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.OWN)
    joining.revoke(request.user, get_object_or_404(_invites_to(agent), id=invite_id))
    return toast("That invite no longer works.", _tab(request, agent, invites_changed=True))


@require_POST
def unshare(request: SignedIn, agent_id: UUID, share_id: int) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.OWN)
    sharing.unshare(agent, get_object_or_404(agent.shares, id=share_id))
    return agent_changed("No longer shared.")


@require_POST
def link(request: SignedIn, agent_id: UUID) -> HttpResponse:
    on = "revoke" not in request.POST
    sharing.set_link(find_agent(request, agent_id, Role.OWN), on)
    return agent_changed("Made a link." if on else "The link no longer works.")


@require_POST
def tags(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    return _done(lambda: sharing.set_tags(agent, request.POST.get("tags", "")), "Saved.")


def _invites_to(agent: Agent) -> QuerySet[Invite]:
    return open_invites().filter(agent_id=agent.id, inviter=agent.owner_id)


def _publish_first(request: SignedIn, agent: Agent) -> None:
    """Until a version is published, those who only run the agent would find nothing."""
    if agent.published is None:
        sharing.publish(agent, request.user, number_in(request.POST, "version"), "")


def _done(action: Callable[[], object], success: str) -> HttpResponse:
    """After a refusal the tab stays as it is, with what was typed."""
    try:
        action()
    except Refused as refusal:
        return toast(str(refusal))
    return agent_changed(success)

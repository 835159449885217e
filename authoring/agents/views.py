"""Changing an agent by hand: the form and the versions."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.forms import AgentForm
from authoring.agents.history import diffs_between
from authoring.agents.models import Agent, Role, Version
from authoring.exchange.exporting import export
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused
from runtime.spec.editing.edits import CannotRewrite, rewrite


def form_of(agent: Agent) -> AgentForm | None:
    spec = drafts.spec_of(agent, agent.draft)
    return AgentForm.showing(spec, agent.version) if spec else None


def form(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if request.method != "POST":
        return render(request, "agents/form.html", {"agent": agent, "form": form_of(agent)})
    filled = AgentForm(request.POST, spec=drafts.spec_of(agent, agent.draft))
    if filled.is_valid():
        base = get_object_or_404(agent.versions, number=filled.cleaned_data["base"])
        try:
            text = rewrite(drafts.as_ours(base).source, drafts.valid_spec(agent, base), filled.choices())
            drafts.save_ours(agent, request.user, text, base.number, "Changed in the form")
            return agent_changed(
                "Saved.", render(request, "agents/form.html", {"agent": agent, "form": form_of(agent)})
            )
        except drafts.Overlap:
            filled.add_error(None, "The same setting was changed while you edited. Copy your text, then discard.")
        except (Refused, CannotRewrite) as refusal:
            filled.add_error(None, str(refusal))
    return render(request, "agents/form.html", {"agent": agent, "form": filled})


@require_GET
def download(request: SignedIn, agent_id: UUID) -> HttpResponse:
    return _as_it_is(find_agent(request, agent_id, Role.VIEW).current)


@login_not_required
@require_GET
@never_cache
def download_by_link(request: HttpRequest, link: str) -> HttpResponse:
    return _as_it_is(get_object_or_404(Agent, link=link).published)


def _as_it_is(version: Version | None) -> HttpResponse:
    try:
        return export(version).response()
    except Refused as refusal:
        return HttpResponse(str(refusal), content_type="text/plain; charset=utf-8", status=refusal.status)


@require_GET
def version_diff(request: SignedIn, agent_id: UUID, number: int) -> HttpResponse:
    agent = find_agent(request, agent_id)
    version = get_object_or_404(agent.versions, number=number)
    diffs = diffs_between(agent.versions.filter(number=number - 1).first(), version)
    return render(request, "agents/changes.html", {"diffs": diffs, "filename": version.filename})


@require_POST
def undo(request: SignedIn, agent_id: UUID, number: int) -> HttpResponse:
    """Take back one version's change, and keep the later ones."""
    agent = find_agent(request, agent_id)
    undone = get_object_or_404(agent.versions, number=number)
    before, note = get_object_or_404(agent.versions, number=number - 1), f"Undid version {number}"
    try:
        if (before.filename, before.files) == (undone.filename, undone.files):
            drafts.save_merged(agent, request.user, before.source, number, note, by_hand=False)
        else:
            drafts.save(agent, request.user, before.source, number, note, before.files, False, before.filename)
    except Refused:
        return agent_changed("Later changes build on that one. Restore a version instead.")
    return agent_changed(f"Undid version {number}.")


@require_POST
def restore(request: SignedIn, agent_id: UUID, number: int) -> HttpResponse:
    agent = find_agent(request, agent_id)
    version = get_object_or_404(agent.versions, number=number)
    try:
        note = f"Restored version {number}"
        drafts.save(agent, request.user, version.source, agent.version, note, version.files, False, version.filename)
    except Refused as refusal:
        return agent_changed(str(refusal))
    return agent_changed(f"Restored version {number}.")

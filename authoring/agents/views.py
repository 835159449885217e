"""Changing an agent by hand: the form, the editor and the versions."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_POST
from pydantic import BaseModel, Field, ValidationError

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.forms import AgentForm
from authoring.agents.models import Agent
from authoring.refusals import Invalid, Refused
from authoring.toasts import agent_changed
from runtime.changes import diff
from runtime.spec.edits import CannotRewrite, choices_of, rewrite
from runtime.spec.reader import Reading


class EditorText(BaseModel):
    source: str
    version: int = Field(0, ge=0, lt=2**31)


def form_of(agent: Agent) -> AgentForm | None:
    spec = drafts.read_version(agent, agent.draft).spec if agent.draft else None
    return AgentForm.showing(choices_of(spec), agent.version) if spec else None


def form(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if request.method != "POST":
        return render(request, "agents/form.html", {"agent": agent, "form": form_of(agent)})
    filled = AgentForm(request.POST)
    if filled.is_valid():
        base = get_object_or_404(agent.versions, number=filled.cleaned_data["base"])
        try:
            reading = drafts.read_version(agent, base)
            if reading.spec is None:
                raise Invalid(reading)
            text = rewrite(base.source, reading.spec, filled.choices())
            drafts.save_merged(agent, request.user, text, base.number, "Changed in the form")
            return agent_changed(
                "Saved.", render(request, "agents/form.html", {"agent": agent, "form": form_of(agent)})
            )
        except drafts.Overlap:
            filled.add_error(None, "The same setting was changed while you edited. Copy your text, then discard.")
        except (Refused, CannotRewrite) as refusal:
            filled.add_error(None, str(refusal))
    return render(request, "agents/form.html", {"agent": agent, "form": filled})


def source(request: SignedIn, agent_id: UUID) -> HttpResponse:
    """The editor loads and saves here. The answer always holds the text that it should show."""
    agent = find_agent(request, agent_id)
    if request.method == "POST":
        if (typed := _typed(request)) is None:
            return HttpResponse(status=400)
        try:
            drafts.save_merged(agent, request.user, typed.source, typed.version, "Edited by hand")
        except drafts.Overlap as overlap:
            note = "Another edit changed the same lines. Both are shown: keep what you want, delete the markers, save."
            return _editor(agent, overlap.text, agent.version, note, status=409)
        except Refused as refusal:
            return _editor(agent, typed.source, typed.version, f"Not saved. {refusal}", status=refusal.status)
    return _editor(agent, agent.draft.source if agent.draft else "", agent.version)


@require_POST
def check(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if (typed := _typed(request)) is None:
        return HttpResponse(status=400)
    return JsonResponse({"problems": _problems(drafts.read_change(agent, typed.source))})


@require_GET
def download(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if agent.draft is None:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, f"{agent.name}.yaml")}
    return HttpResponse(agent.draft.source, content_type="application/yaml; charset=utf-8", headers=headers)


@require_GET
def version_diff(request: SignedIn, agent_id: UUID, number: int) -> HttpResponse:
    agent = find_agent(request, agent_id)
    version = get_object_or_404(agent.versions, number=number)
    return render(request, "diff.html", {"diff": diff(drafts.source_at(agent, number - 1), version.source)})


@require_POST
def undo(request: SignedIn, agent_id: UUID, number: int) -> HttpResponse:
    """Take back one version's change, and keep the later ones."""
    agent = find_agent(request, agent_id)
    get_object_or_404(agent.versions, number=number)
    before = get_object_or_404(agent.versions, number=number - 1)
    try:
        drafts.save_merged(agent, request.user, before.source, number, f"Undid version {number}")
    except Refused:
        return agent_changed("Later changes build on that one. Restore a version instead.")
    return agent_changed(f"Undid version {number}.")


@require_POST
def restore(request: SignedIn, agent_id: UUID, number: int) -> HttpResponse:
    agent = find_agent(request, agent_id)
    version = get_object_or_404(agent.versions, number=number)
    try:
        drafts.save(agent, request.user, version.source, agent.version, f"Restored version {number}", version.files)
    except Refused as refusal:
        return agent_changed(str(refusal))
    return agent_changed(f"Restored version {number}.")


def _typed(request: SignedIn) -> EditorText | None:
    try:
        return EditorText.model_validate_json(request.body)
    except ValidationError:
        return None


def _editor(agent: Agent, text: str, version: int, note: str = "", status: int = 200) -> HttpResponse:
    problems = _problems(drafts.read_change(agent, text)) if text else []
    return JsonResponse({"source": text, "version": version, "problems": problems, "note": note}, status=status)


def _problems(reading: Reading) -> list[dict[str, Any]]:
    return [asdict(problem) for problem in reading.problems]

"""What the YAML editor loads, checks and saves."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, ValidationError

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.models import Agent
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused
from authoring.secrets import pasted

OVERLAP = "Another edit changed the same lines. Both are shown: keep what you want, delete the markers, save."


class EditorText(BaseModel):
    source: str
    version: int = Field(0, ge=0, lt=2**31)


def source(request: SignedIn, agent_id: UUID) -> HttpResponse:
    """The editor loads and saves here. The answer always holds the text that it should show."""
    agent = find_agent(request, agent_id)
    if request.method == "POST":
        if (typed := _typed(request)) is None:
            return HttpResponse(status=400)
        try:
            drafts.save_merged(agent, request.user, typed.source, typed.version, "Edited by hand")
        except drafts.Overlap as overlap:
            return _editor(agent, overlap.text, agent.version, OVERLAP, status=409)
        except Refused as refusal:
            return _editor(agent, typed.source, typed.version, f"Not saved. {refusal}", status=refusal.status)
    return _editor(agent, agent.draft.source if agent.draft else "", agent.version)


@require_POST
def check(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if (typed := _typed(request)) is None:
        return HttpResponse(status=400)
    return JsonResponse({"problems": problems_in(agent, typed.source, "ours" in request.GET)})


@require_POST
def store_keys(request: SignedIn, agent_id: UUID) -> HttpResponse:
    """Moves the keys in the typed text to the person's secrets. The editor then saves what is left."""
    agent = find_agent(request, agent_id)
    if (typed := _typed(request)) is None:
        return HttpResponse(status=400)
    try:
        text = pasted.move_to_store(request.user.id, typed.source)
    except Refused as refusal:
        return _editor(agent, typed.source, typed.version, f"Not stored. {refusal}", status=refusal.status)
    return _editor(agent, text, typed.version)


@require_POST
def convert(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    try:
        drafts.make_ours(agent, request.user)
    except Refused as refusal:
        return agent_changed(str(refusal))
    return agent_changed("Converted. The original stays in Versions.")


def _typed(request: SignedIn) -> EditorText | None:
    try:
        return EditorText.model_validate_json(request.body)
    except ValidationError:
        return None


def _editor(agent: Agent, text: str, version: int, note: str = "", status: int = 200) -> HttpResponse:
    problems = problems_in(agent, text) if text else []
    shown = {"source": text, "version": version, "problems": problems, "note": note}
    return JsonResponse(shown | {"filename": drafts.package_of(agent.draft).filename}, status=status)


def problems_in(agent: Agent, text: str, ours: bool = False) -> list[dict[str, Any]]:
    reading = drafts.read_change(agent, text, ours)
    offer = {"store_at": reverse("store_keys", args=[agent.id])}
    return [
        asdict(problem)
        | (offer if problem.message == pasted.IN_FILE else {})
        | ({} if problem.file == reading.filename else {"elsewhere": True})
        for problem in reading.problems
    ]

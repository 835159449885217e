"""Documents on Home, where there is no agent yet, in the studio, and on an agent's page."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.models import Role
from authoring.documents.downloading import download_of
from authoring.documents.reading import Document, contents, described
from authoring.documents.shelf import Shelf
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused
from runtime.knowledge.extraction import ExtractedSection

LONGEST_PREVIEW = 4000


@require_GET
def listing(request: SignedIn, agent_id: UUID | None = None) -> HttpResponse:
    """With `read`, it first reads those that came by import. With `shown`, it offers no changes."""
    shelf = _shelf(request, agent_id, Role.VIEW)
    return render(request, "documents/list.html", list_context(shelf, "read" in request.GET, "shown" in request.GET))


def list_context(shelf: Shelf, read: bool = False, shown: bool = False) -> dict[str, Any]:
    documents = [described(path, text, read) for path, text in shelf.documents().items()]
    unread = any(document.status == "reading" for document in documents)
    changes = not shown and (shelf.agent is None or shelf.agent.can_edit)
    return _context(shelf) | {"documents": documents, "unread": unread, "changes": changes}


@require_POST
def add(request: SignedIn, agent_id: UUID | None = None) -> HttpResponse:
    shelf = _shelf(request, agent_id, Role.EDIT)
    try:
        documents = shelf.add(request.FILES.getlist("file"), request.GET.get("replaces", ""))
    except Refused as refusal:
        documents = [Document("", 0, "failed", reason=str(refusal))]
    return render(request, "documents/arrived.html", _context(shelf) | {"documents": documents})


@require_POST
def remove(request: SignedIn, agent_id: UUID | None = None) -> HttpResponse:
    shelf = _shelf(request, agent_id, Role.EDIT)
    try:
        shelf.remove(request.POST.get("path", ""))
    except Refused as refusal:
        return agent_changed(f"Nothing was changed. {refusal}")
    return agent_changed("Removed.")


@require_GET
def preview(request: SignedIn, agent_id: UUID | None = None) -> HttpResponse:
    path = request.GET.get("path", "")
    if (text := _shelf(request, agent_id, Role.VIEW).documents().get(path)) is None:
        raise Http404
    extraction, shown, room = contents(path, text), list[ExtractedSection](), LONGEST_PREVIEW
    for section in extraction.sections:
        if room > 0:
            shown.append(ExtractedSection(place=section.place, text=section.text[:room]))
        room -= len(section.text)
    context = {"sections": shown, "cut": room < 0, "failure": extraction.failure}
    return render(request, "documents/preview.html", context)


@require_GET
def download(request: SignedIn, agent_id: UUID) -> HttpResponse:
    return download_of(find_agent(request, agent_id, Role.VIEW), request.GET.get("path", ""))


def _shelf(request: SignedIn, agent_id: UUID | None, role: Role) -> Shelf:
    return Shelf(request.user, find_agent(request, agent_id, role) if agent_id else None)


def _context(shelf: Shelf) -> dict[str, Any]:
    return {"agent": shelf.agent, "address": reverse("documents", args=[shelf.agent.id] if shelf.agent else [])}

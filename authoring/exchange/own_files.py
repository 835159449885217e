"""The files beside an agent's own: viewing, adding, replacing and removing them."""

import posixpath
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.models import Role, Version
from authoring.documents.downloading import download_of
from authoring.documents.shelf import Shelf
from authoring.pages.forms import number_in
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused
from runtime.knowledge.pointer import Pointer
from runtime.spec.own_files import decoded
from runtime.spec.yaml_text import MAX_BYTES


@require_GET
def listing(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    names = sorted(drafts.package_of(agent.draft).files.keys() - Shelf(request.user, agent).documents().keys())
    return render(request, "exchange/files.html", {"agent": agent, "names": names})


@require_GET
def view(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent, path = find_agent(request, agent_id, Role.VIEW), request.GET.get("path", "")
    if (text := drafts.package_of(agent.current).files.get(path)) is None:
        raise Http404
    if Pointer.parse(text):
        return download_of(agent, path)
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


@require_POST
def change(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    try:
        if agent.draft is None:
            raise Refused("Write the agent's own file first.")
        files, note = _without(request, agent.draft) if "remove" in request.POST else _with(request, agent.draft)
        drafts.save(agent, request.user, agent.draft.source, number_in(request.POST, "version"), note, files)
    except Refused as refusal:
        return agent_changed(f"Nothing was changed. {refusal}")
    return agent_changed(f"{note}.")


def _without(request: SignedIn, draft: Version) -> tuple[dict[str, str], str]:
    if (path := request.POST.get("path", "")) not in draft.files:
        raise Refused("The agent has no such file.")
    return {name: text for name, text in draft.files.items() if name != path}, f"Removed {path}"


def _with(request: SignedIn, draft: Version) -> tuple[dict[str, str], str]:
    if not (uploads := request.FILES.getlist("file")):
        raise Refused("Choose a file.")
    folder = request.POST.get("folder", "").strip()
    path = posixpath.normpath(request.POST.get("path") or posixpath.join(folder, uploads[0].name or ""))
    try:
        files = draft.files | {path: decoded(path, uploads[0].read(MAX_BYTES + 1))}
    except ValueError as error:
        raise Refused(str(error)) from error
    return files, f"{'Replaced' if path in draft.files else 'Added'} {path}"

"""The views inside a chat: its page, its earlier parts, its limits and its files."""

from collections.abc import Callable
from dataclasses import asdict
from uuid import UUID

from asgiref.sync import async_to_sync
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import trigger_client_event

from authoring.accounts.middleware import SignedIn
from authoring.agents.models import Agent
from authoring.conversations import attaching, commands, transfers, workspace
from authoring.conversations.access import check_may_talk, find_conversation, find_to_read
from authoring.conversations.added_policies import from_form
from authoring.conversations.feed import chat_id, cited_in, joined
from authoring.conversations.inbox import count_for
from authoring.conversations.models import Conversation
from authoring.conversations.parts import chat_context, earlier_part, snapshot_of
from authoring.documents.passages import Passages
from authoring.pages.toasts import toast
from authoring.refusals import Refused
from runtime.workspace_files import open_file

PREVIEW_BYTES = 200_000


@require_GET
def conversation_page(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_to_read(request.user, conversation_id)
    agent = Agent.objects.visible_to(request.user).filter(id=conversation.agent_id).first()
    context = {"conversation": conversation, "agent": agent}
    if conversation.version is None:
        if agent and agent.can_edit:
            return redirect("studio", conversation.agent_id)
        return render(request, "conversations/drafts_closed.html", context)
    reader = conversation.person_id != request.user.id
    shared = not reader and conversation.readers.exists()
    return render(
        request, "conversations/page.html", context | {"chat": chat_context(conversation, reader), "shared": shared}
    )


@require_GET
def earlier(request: SignedIn, conversation_id: UUID, seq: int) -> HttpResponse:
    conversation = _shown_to(request, conversation_id)
    return JsonResponse(asdict(earlier_part(conversation, conversation.person_id != request.user.id, seq)))


@require_GET
def passages(request: SignedIn, conversation_id: UUID, seq: int) -> HttpResponse:
    """What one search found. Someone who may not open the agent's documents gets only what its replies cite."""
    conversation = _shown_to(request, conversation_id)
    events, searches = snapshot_of(conversation).events, Passages(chat_id(conversation))
    searches.note(events[:seq])
    shown = found = searches.at(seq)
    agent = Agent.objects.visible_to(request.user).filter(id=conversation.agent_id).first()
    if not (agent and agent.can_view):
        cited = cited_in(joined(events))
        shown = [each for each in found if each.passage.id in cited]
    return render(request, "documents/passages.html", {"found": shown, "uncited": len(found) - len(shown)})


def _shown_to(request: SignedIn, conversation_id: UUID) -> Conversation:
    """A conversation with the builder shows only in the studio, and so only to those who can still edit."""
    conversation = find_to_read(request.user, conversation_id)
    if conversation.version_id is None:
        check_may_talk(conversation)
    return conversation


@require_POST
def add_limit(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    try:
        check_may_talk(conversation)
        event = from_form(conversation, request.POST.get("kind", ""), request.POST.get("value", ""))
        async_to_sync(commands.add_policy)(conversation, event)
    except Refused as refusal:
        return toast(str(refusal))
    return toast("Added.", trigger_client_event(HttpResponse(status=204), "limit-added"))


@require_GET
def files(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    listed = list(workspace.listing(conversation.workspace))
    context = {"conversation": conversation, "files": listed, "more": len(listed) == workspace.MOST_LISTED}
    return render(request, "conversations/files.html", context)


@require_GET
def file(request: SignedIn, conversation_id: UUID, name: str) -> HttpResponseBase:
    """An agent wrote this, so it is shown only as text, and downloaded only as bytes."""
    try:
        opened = open_file(find_conversation(request.user, conversation_id).workspace, name)
    except OSError as error:
        raise Http404 from error
    if "view" in request.GET:
        with opened:
            data = opened.read(PREVIEW_BYTES + 1)
        text = None if b"\0" in data else data[:PREVIEW_BYTES].decode("utf-8-sig", "replace")
        return render(request, "conversations/preview.html", {"text": text, "cut": len(data) > PREVIEW_BYTES})
    return transfers.download(opened, name.rpartition("/")[2])


@require_POST
def attach(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    try:
        attachment = transfers.attach(conversation, request.FILES.getlist("file"))
    except Refused as refusal:
        return JsonResponse(refusal.body(), status=refusal.status)
    context = {"file": attachment, "conversation_id": conversation.id}
    return JsonResponse({"html": render_to_string("conversations/attachment.html", context | {"waits": True})})


@require_http_methods(["GET", "DELETE"])
def attachment(request: SignedIn, conversation_id: UUID, attachment_id: str) -> HttpResponseBase:
    if request.method == "GET":
        return transfers.attached(find_to_read(request.user, conversation_id), request.user, attachment_id)
    attaching.remove(find_conversation(request.user, conversation_id), attachment_id)
    return HttpResponse(status=204)


def inbox_count(request: SignedIn) -> dict[str, Callable[[], int]]:
    """Fragments that do not show the count do not query it."""
    return {"inbox_count": lambda: count_for(request.user)}

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from typing import IO
from uuid import UUID

from asgiref.sync import async_to_sync
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event

from authoring.accounts.middleware import SignedIn
from authoring.agents.drafts import read_version
from authoring.agents.models import Agent
from authoring.conversations import live, workspace
from authoring.conversations.access import check_may_talk, find_conversation, find_to_read, why_silent
from authoring.conversations.feed import chat_context
from authoring.conversations.inbox import count_for
from authoring.conversations.limits import from_form
from authoring.conversations.models import Conversation
from authoring.refusals import Forbidden, Refused
from authoring.toasts import toast

LARGEST_UPLOAD = 50_000_000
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


@require_POST
def add_limit(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    try:
        check_may_talk(conversation)
        event = from_form(conversation, request.POST.get("kind", ""), request.POST.get("value", ""))
        async_to_sync(live.add_policy)(conversation, event)
    except Refused as refusal:
        return toast(str(refusal))
    return toast("Added.", trigger_client_event(HttpResponse(status=204), "limit-added"))


def files(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    errors, silent = [], why_silent(conversation)
    if silent and request.method == "POST":
        raise Forbidden(silent)
    for upload in request.FILES.getlist("files"):
        if (upload.size or 0) > LARGEST_UPLOAD:
            errors.append(f"{upload.name} is larger than {LARGEST_UPLOAD // 10**6} MB.")
            continue
        try:
            workspace.add_file(conversation.workspace, f"{_working_directory(conversation)}/{upload.name}", upload)
        except OSError as error:
            errors.append(f"{upload.name} could not be stored: {error.strerror or 'its folder is outside'}.")
    listed = list(workspace.listing(conversation.workspace))
    context = {"conversation": conversation, "files": listed, "more": len(listed) == workspace.MOST_LISTED}
    return render(request, "conversations/files.html", context | {"errors": errors, "talks": not silent})


@require_GET
def file(request: SignedIn, conversation_id: UUID, name: str) -> HttpResponseBase:
    """An agent wrote this, so it is shown only as text, and downloaded only as bytes."""
    try:
        opened = workspace.open_file(find_conversation(request.user, conversation_id).workspace, name)
    except OSError as error:
        raise Http404 from error
    if "view" in request.GET:
        with opened:
            data = opened.read(PREVIEW_BYTES + 1)
        text = None if b"\0" in data else data[:PREVIEW_BYTES].decode("utf-8-sig", "replace")
        return render(request, "conversations/preview.html", {"text": text, "cut": len(data) > PREVIEW_BYTES})
    headers = {
        "Content-Disposition": content_disposition_header(True, name.rpartition("/")[2]),
        "Content-Length": os.fstat(opened.fileno()).st_size,
    }
    return StreamingHttpResponse(_chunks(opened), content_type="application/octet-stream", headers=headers)


async def _chunks(opened: IO[bytes]) -> AsyncIterator[bytes]:
    with opened:
        while chunk := await asyncio.to_thread(opened.read, 2**20):
            yield chunk


def _working_directory(conversation: Conversation) -> str:
    spec = read_version(conversation.agent, conversation.version).spec if conversation.version else None
    return spec.os_env.locate(".") if spec and spec.os_env else "."


def inbox_count(request: SignedIn) -> dict[str, Callable[[], int]]:
    """Fragments that do not show the count do not query it."""
    return {"inbox_count": lambda: count_for(request.user)}

"""The views around conversations: the list, the inbox, sharing, and what the owner does to a whole one."""

from uuid import UUID

from asgiref.sync import async_to_sync
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from authoring import home
from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person, Team
from authoring.conversations import commands, export, sharing
from authoring.conversations.access import check_may_talk, find_conversation
from authoring.conversations.deleting import delete_own
from authoring.conversations.forking import fork
from authoring.conversations.inbox import MOST_SHOWN, count_for, waiting_for
from authoring.conversations.listing import page_of
from authoring.conversations.renaming import rename
from authoring.pages.forms import number_in
from authoring.pages.toasts import explained
from authoring.refusals import Refused
from authoring.schedules.models import paused_by_themselves


@require_GET
def conversations(request: SignedIn) -> HttpResponse:
    query, shared = request.GET.get("q", "").strip(), "shared" in request.GET
    automatic = "automatic" in request.GET and not shared
    context: dict[str, object] = {"query": query, "shared": shared, "automatic": automatic}
    try:
        context["page"] = page_of(request.user, shared, query, number_in(request.GET, "page"), automatic)
    except Refused as refusal:
        context["error"] = str(refusal)
    return render(request, "conversations/list.html", context)


@require_POST
def rename_conversation(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    with explained(request):
        rename(conversation, request.POST.get("title", ""))
    return redirect("conversations") if "listed" in request.POST else redirect("conversation", conversation.id)


@require_POST
def delete_conversation(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    with explained(request):
        delete_own(conversation)
        messages.success(request, "The conversation has been deleted.")
    return redirect("conversations")


@require_POST
def fork_conversation(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    try:
        conversation = fork(conversation, number_in(request.POST, "seq"))
        messages.success(request, "This is a fork. Change your message and send it. The original stays as it was.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("conversation", conversation.id)


@require_GET
def export_conversation(request: SignedIn, conversation_id: UUID) -> HttpResponseBase:
    return export.download(find_conversation(request.user, conversation_id), "files" in request.GET)


@require_http_methods(["GET", "POST"])
def share_conversation(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    if request.method == "POST":
        kind, _, name = request.POST.get("with", "").partition(":")
        with explained(request):
            reader = sharing.share(conversation, name if kind == "user" else None, name if kind == "team" else None)
            messages.success(request, f"Shared with {reader.name}.")
        return redirect("share_conversation", conversation.id)
    people = Person.objects.filter(is_active=True).exclude(id=request.user.id)
    context = {
        "conversation": conversation,
        "readers": sharing.readers_of(conversation),
        "people": people.order_by("name").values_list("name", flat=True),
        "teams": Team.objects.order_by("name").values_list("name", flat=True),
        "link": home.address() + reverse("conversation", args=[conversation.id]),
    }
    return render(request, "conversations/sharing.html", context)


@require_POST
def unshare_conversation(request: SignedIn, conversation_id: UUID, share_id: int) -> HttpResponse:
    reader = sharing.unshare(find_conversation(request.user, conversation_id), share_id)
    messages.success(request, f"No longer shared with {reader.name}.")
    return redirect("share_conversation", conversation_id)


@require_GET
def inbox(request: SignedIn) -> HttpResponse:
    context = {
        "waiting": waiting_for(request.user.id),
        "paused": paused_by_themselves(request.user.id).order_by("name"),
    }
    return render(request, "conversations/inbox.html", context | {"most": MOST_SHOWN})


@require_GET
def inbox_count(request: SignedIn) -> HttpResponse:
    return JsonResponse({"count": count_for(request.user)})


@require_POST
def answer_approval(request: SignedIn, conversation_id: UUID, approval_id: str) -> HttpResponse:
    conversation, form = find_conversation(request.user, conversation_id), request.POST
    allow = form.get("answer") == "allow" or "choice" in form
    words = "\n".join(filter(None, (form.get("choice"), form.get("text"))))
    try:
        check_may_talk(conversation)
        if not async_to_sync(commands.answer)(conversation, approval_id, allow, text=words):
            raise Refused("There is no such question in that conversation.")
        messages.success(request, f"{'Allowed' if allow else 'Refused'} in “{conversation.name}”.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("inbox")

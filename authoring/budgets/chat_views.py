"""What a chat shows near a limit and at one."""

from uuid import UUID

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.budgets import resuming, top_ups
from authoring.budgets.limits import Standing, nearest, standings_of
from authoring.conversations.access import check_may_talk, find_conversation
from authoring.conversations.models import Conversation
from authoring.pages.toasts import toast
from authoring.refusals import Conflict, Refused
from runtime.events import TurnEnded


@require_GET
def panel(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    return _panel(request, find_conversation(request.user, conversation_id))


@require_POST
def ask_for_more(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    try:
        check_may_talk(conversation)
        met = _met(resuming.pause_of(conversation), standings_of(request.user.id, conversation.agent_id))
        if met is None:
            raise Conflict("No budget that an admin can top up holds this conversation back. Try Resume.")
        top_ups.ask(request.user.id, met, request.POST.get("note", ""))
    except Refused as refusal:
        return toast(str(refusal))
    return _panel(request, conversation)


@require_POST
def resume(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    try:
        async_to_sync(resuming.resume)(find_conversation(request.user, conversation_id))
    except Refused as refusal:
        return toast(str(refusal))
    return HttpResponse(status=204)


def _panel(request: SignedIn, conversation: Conversation) -> HttpResponse:
    pause, standings = resuming.pause_of(conversation), standings_of(request.user.id, conversation.agent_id)
    met = _met(pause, standings)
    asked = top_ups.requests_of(request.user.id, met).last() if met else None
    # An earlier top-up that has been used up is no news.
    if asked and asked.granted and pause and asked.answered and asked.answered.timestamp() < pause.at:
        asked = None
    context = {"conversation": conversation, "pause": pause, "met": met, "asked": asked, "near": nearest(standings)}
    return render(request, "budgets/panel.html", context | {"longest_note": top_ups.LONGEST_NOTE})


def _met(pause: TurnEnded | None, standings: list[Standing]) -> Standing | None:
    return next((each for each in standings if pause and each.key == pause.limit and each.amount is not None), None)

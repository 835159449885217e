"""Home, and the studio where an agent is built and tested."""

import contextlib
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts, sharing
from authoring.agents.access import find_agent
from authoring.agents.deleting import delete_agent
from authoring.agents.examples import examples
from authoring.agents.history import newest_first
from authoring.agents.models import Agent, Role
from authoring.agents.presenting import card_context, given_params, param_fields
from authoring.agents.views import form_of
from authoring.conversations import commands
from authoring.conversations.deleting import delete_conversations
from authoring.conversations.models import Conversation
from authoring.conversations.parts import chat_context
from authoring.conversations.records import load_events
from authoring.conversations.starting import start_building, start_talking
from authoring.documents.shelf import Shelf
from authoring.installation.catalog import catalog
from authoring.pages.forms import number_in
from authoring.pages.toasts import agent_changed
from authoring.refusals import Conflict, Refused
from runtime.events import Message

AGENTS_ON_HOME = 9
LISTED = 50
DESCRIPTIONS = {
    "Answers from documents": "An agent that answers my team's questions from the documents that I add, "
    "and says so when they lack the answer.",
    "Meeting notes": "An agent that turns my rough meeting notes into a short summary and a list of action items.",
    "File summariser": "An agent that reads the files I upload and summarises them. It must never change anything.",
    "Data analyst": "A data analyst that runs commands on my CSV files and saves reports. "
    "It asks me before each command, and spends at most 50 cents.",
}


@require_GET
def home(request: SignedIn) -> HttpResponse:
    if request.user.is_admin and catalog().default is None:
        return redirect("model")
    return _home(request)


@require_POST
def describe(request: SignedIn) -> HttpResponse:
    if "by_hand" in request.POST:
        return redirect(reverse("studio", args=[_begin(request).agent_id], fragment="yaml"))
    text = request.POST.get("text", "").replace("\r\n", "\n")
    try:
        commands.check_message(text)
        return redirect("studio", _begin_with(request, text).agent_id)
    except Refused as refusal:
        return _home(request, text=text, error=str(refusal))


@require_POST
def from_example(request: SignedIn, name: str) -> HttpResponse:
    if name not in examples():
        raise Http404
    return redirect("studio", drafts.create(request.user, examples()[name].source, f"{name}.yaml", {}).id)


@require_GET
def studio(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.RUN)
    if not agent.can_edit:
        return redirect("agent", agent.id)
    mine = Conversation.objects.of(request.user).filter(agent=agent, origin="").order_by("-created")
    building = mine.filter(version=None).first() or start_building(request.user, agent)
    testing = mine.exclude(version=None).first()
    chats = {"builder": chat_context(building), "chat": testing and chat_context(testing)}
    # The page hears only of saves after the builder's last event, so the agent must be at least as new.
    agent.refresh_from_db()
    return render(request, "agents/studio.html", _panels(request, agent) | chats | {"form": form_of(agent)})


@require_GET
def panels(request: SignedIn, agent_id: UUID) -> HttpResponse:
    return render(request, "agents/panels.html", _panels(request, find_agent(request, agent_id)) | {"swap": True})


@require_POST
def test(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if "accept" in request.POST:
        # If the agent has changed meanwhile, its new card is asked about below.
        with contextlib.suppress(Conflict):
            sharing.accept_card(agent, request.user, number_in(request.POST, "accept"))
    shown, given = card_context(request.user, agent), given_params(request.POST)
    opening = next((name for name in ("hello", "again") if name in request.POST), "")
    asking = shown | {"params": param_fields(shown["reading"], request.POST), "opening": opening}
    if shown.get("question") or (asking["params"] and not given):
        return render(request, "agents/test.html", asking)
    first_message = "Say hello" if opening == "hello" else opening and _last_tried(request, agent)
    try:
        conversation = start_talking(request.user, agent, given)
    except Refused as refusal:
        return render(request, "agents/test.html", asking | {"error": str(refusal)})
    if first_message:
        async_to_sync(commands.send)(conversation, first_message)
    begun = {"chat": chat_context(conversation), "just_begun": True}
    response = render(request, "agents/test.html", _panels(request, agent) | begun)
    return agent_changed("Accepted.", response) if "accept" in request.POST else response


@require_POST
def delete(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.OWN)
    delete_agent(agent)
    return redirect("home")


def _begin(request: SignedIn) -> Conversation:
    conversation = start_building(request.user, None)
    Shelf(request.user, None).hand_to(conversation.agent)
    return conversation


def _begin_with(request: SignedIn, text: str) -> Conversation:
    """A refusal leaves no empty agent, and the documents go back to Home."""
    conversation = _begin(request)
    try:
        async_to_sync(commands.send)(conversation, text)
    except Refused:
        conversation.agent.waiting.update(agent=None)
        delete_conversations([conversation])
        conversation.agent.delete()
        raise
    return conversation


def _home(request: SignedIn, **context: Any) -> HttpResponse:
    agents = Agent.objects.visible_to(request.user).select_related("owner", "draft", "published").order_by("-updated")
    recent = agents.prefetch_related("tags")[:AGENTS_ON_HOME]
    listed = [(agent, agent.current and drafts.read_version(agent, agent.current)) for agent in recent]
    return render(
        request,
        "home.html",
        {
            "agents": listed,
            "only_uses": bool(listed) and not any(agent.can_edit for agent in recent),
            "versions": [agent.current for agent in recent],
            "no_model": catalog().default is None,
            "descriptions": DESCRIPTIONS,
            "examples": examples(),
        }
        | context,
    )


def _tests(request: SignedIn, agent: Agent) -> QuerySet[Conversation]:
    mine = Conversation.objects.of(request.user).filter(agent=agent, origin="")
    return mine.exclude(version=None).order_by("-created")


def _last_tried(request: SignedIn, agent: Agent) -> str:
    """The person's last message in their latest test, unless it came with files, which would be missing."""
    latest = _tests(request, agent).first()
    said = [each for each in load_events(latest.id) if isinstance(each, Message) and not each.timer] if latest else []
    return said[-1].text if said and not said[-1].attachments else ""


def _panels(request: SignedIn, agent: Agent) -> dict[str, Any]:
    return card_context(request.user, agent) | {
        "versions": newest_first(agent)[:LISTED],
        "tests": _tests(request, agent).defer("version__source", "version__files")[:LISTED],
    }

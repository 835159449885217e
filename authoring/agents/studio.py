"""Home, and the studio where an agent is built and tested."""

from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.examples import examples
from authoring.agents.models import Agent, Role
from authoring.agents.views import form_of
from authoring.conversations import live
from authoring.conversations.feed import chat_context
from authoring.conversations.models import Conversation
from authoring.conversations.starting import delete_agent, start_building, start_talking
from authoring.installation.catalog import catalog, server_settings
from authoring.refusals import Refused
from authoring.secrets.store import values_for
from runtime.models.auth import model_name
from runtime.spec.card import card
from runtime.spec.wants import secrets_of

AGENTS_A_PAGE = 24
LISTED = 50
DESCRIPTIONS = {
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
        return redirect(f"/agents/{start_building(request.user, None).agent_id}/#yaml")
    text = request.POST.get("text", "").replace("\r\n", "\n")
    try:
        live.check_message(text)
    except Refused as refusal:
        return _home(request, text=text, error=str(refusal))
    conversation = start_building(request.user, None)
    async_to_sync(live.send)(conversation, text)
    return redirect("studio", conversation.agent_id)


@require_POST
def from_example(request: SignedIn, name: str) -> HttpResponse:
    if name not in examples():
        raise Http404
    return redirect("studio", drafts.create(request.user, examples()[name].source, f"{name}.yaml", {}).id)


@require_GET
def studio(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    mine = Conversation.objects.of(request.user).filter(agent=agent).order_by("-created")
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
    spec = drafts.read_version(agent, agent.draft).spec if agent.draft else None
    given = {key.removeprefix("param-"): value for key, value in request.POST.items() if key.startswith("param-")}
    params = [(name, param, given.get(name, param.default)) for name, param in spec.params.items()] if spec else []
    asking = {"agent": agent, "params": params, "hello": "hello" in request.POST}
    if params and not given:
        return render(request, "agents/test.html", asking)
    try:
        conversation = start_talking(request.user, agent, given)
    except Refused as refusal:
        return render(request, "agents/test.html", asking | {"error": str(refusal)})
    if "hello" in request.POST:
        async_to_sync(live.send)(conversation, "Say hello")
    return render(request, "agents/test.html", _panels(request, agent) | {"chat": chat_context(conversation)})


@require_POST
def delete(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.OWN)
    async_to_sync(live.close_all)(lambda conversation: conversation.agent_id == agent.id)
    delete_agent(agent)
    return redirect("home")


def _home(request: SignedIn, **context: Any) -> HttpResponse:
    agents = Agent.objects.visible_to(request.user).select_related("draft").order_by("-updated")
    page = Paginator(agents, AGENTS_A_PAGE).get_page(request.GET.get("page"))
    listed = [(agent, agent.draft and drafts.read_to_run(agent, agent.draft, request.user.id)) for agent in page]
    return render(
        request,
        "home.html",
        {"page": page, "agents": listed, "descriptions": DESCRIPTIONS, "examples": examples()} | context,
    )


def _panels(request: SignedIn, agent: Agent) -> dict[str, Any]:
    reading = drafts.read_to_run(agent, agent.draft, request.user.id) if agent.draft else None
    spec = reading.spec if reading else None
    stored = values_for(request.user.id, agent.id, spec) if spec else {}
    tests = Conversation.objects.of(request.user).filter(agent=agent).exclude(version=None)
    return {
        "agent": agent,
        "reading": reading,
        "card": card(spec) if spec else None,
        "secrets": {use.name: use.name in stored for use in secrets_of(spec)} if spec else {},
        "model": (spec and model_name(spec.executor, server_settings())) or catalog().default,
        "versions": agent.versions.select_related("author").defer("source", "files").order_by("-number"),
        "tests": tests.defer("version__source", "version__files").order_by("-created")[:LISTED],
    }

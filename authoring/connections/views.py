from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.drafts import spec_of
from authoring.agents.models import Agent, Role
from authoring.connections.forms import ClientForm
from authoring.connections.models import Connection
from authoring.connections.prompts import connections_in
from authoring.conversations.models import Conversation
from authoring.refusals import Refused

UNDER_WAY = "sign-ins under way"
MOST_UNDER_WAY = 10


@require_GET
def connections(request: SignedIn) -> HttpResponse:
    mine = Connection.objects.filter(person=request.user).order_by("name", "id")
    return render(request, "connections/list.html", {"connections": mine})


@require_POST
def sign_in(request: SignedIn, connection_id: int) -> HttpResponse:
    """Answers with a link to the provider: the content security policy lets no form lead to another site."""
    from authoring.connections import flow

    connection, back = _mine(request, connection_id), _way_back(request)
    if not Agent.objects.visible_to(request.user).filter(id=connection.agent_id).exists():
        advice = "Send a message to another agent that uses it, and you are asked again."
        return _refuse(request, f"You can no longer run the agent that asked for {connection.name}. {advice}")
    if "client_id" in request.POST:
        if (form := ClientForm(request.POST)).is_valid():
            form.save(connection)
        else:
            messages.error(request, "Enter a client ID. It and the secret can have 2,000 characters each.")
    origin = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    try:
        start = flow.start(connection, origin, str(request.session.session_key))
    except Refused as refusal:
        return _refuse(request, str(refusal))
    if start.url:
        earlier = request.session.get(UNDER_WAY, [])[1 - MOST_UNDER_WAY :]
        request.session[UNDER_WAY] = [*earlier, {"state": start.state, "connection": connection.id, "back": back}]
    return render(request, "connections/sign_in.html", {"connection": connection, "start": start, "back": back})


@require_GET
def callback(request: SignedIn, provider: str) -> HttpResponse:
    """The SDK checks `provider`, as a part of the whole address."""
    under_way = request.session.get(UNDER_WAY, [])
    begun = next((each for each in under_way if each["state"] == request.GET.get("state")), None)
    connection = begun and Connection.objects.filter(person=request.user, id=begun["connection"]).first()
    if not (begun and connection):
        return _refuse(request, "That sign-in is over, or was not started in this browser. Start it again.")
    from authoring.connections import flow

    request.session[UNDER_WAY] = [each for each in under_way if each is not begun]
    try:
        flow.finish(connection, request.build_absolute_uri(), str(request.session.session_key))
    except Refused as refusal:
        return _refuse(request, str(refusal))
    if begun["back"].endswith(reverse("connections")):
        messages.success(request, f"You are signed in to {connection.name}.")
    return redirect(begun["back"])


@require_POST
def disconnect(request: SignedIn, connection_id: int) -> HttpResponse:
    from authoring.connections import flow

    connection = _mine(request, connection_id)
    flow.disconnect(connection)
    messages.success(request, f"No agent can act as you at {connection.name} now.")
    return redirect("connections")


@require_GET
def in_chat(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = get_object_or_404(Conversation.objects.of(request.user), id=conversation_id)
    found = connections_in(spec_of(conversation.agent, conversation.version), request.user.id)
    return render(request, "connections/chat_prompts.html", {"conversation": conversation, "connections": found})


@require_GET
def on_card(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.RUN)
    found = connections_in(spec_of(agent, agent.current), request.user.id)
    return render(request, "connections/card_panel.html", {"agent": agent, "connections": found})


def _mine(request: SignedIn, connection_id: int) -> Connection:
    return get_object_or_404(Connection, person=request.user, id=connection_id)


def _way_back(request: SignedIn) -> str:
    back = request.POST.get("next") or request.headers.get("Referer", "")
    is_ours = back.startswith(("/", "http://", "https://")) and url_has_allowed_host_and_scheme(
        back, request.get_host()
    )
    return back if is_ours and back.isprintable() else reverse("connections")


def _refuse(request: SignedIn, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("connections")

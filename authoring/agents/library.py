"""The team's library, and an agent's page for the people who use it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person
from authoring.accounts.names import containing
from authoring.agents import drafts, sharing
from authoring.agents.access import find_agent
from authoring.agents.models import Agent, Agents, Role, Tag
from authoring.agents.presenting import card_context, given_params, param_fields
from authoring.conversations.models import Conversation
from authoring.conversations.starting import start_talking
from authoring.evals.state import states_of
from authoring.pages.forms import number_in
from authoring.pages.paging import page_of
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused

AGENTS_A_PAGE = 24
MOST_WORDS = 8
TAGS_SHOWN = 16
EARLIER_SHOWN = 5


@require_GET
def library(request: SignedIn) -> HttpResponse:
    visible = Agent.objects.visible_to(request.user).exclude(draft=None)
    asked = {name: request.GET.get(name, "").replace("\0", "")[:200] for name in ("q", "tag", "owner")}
    ids = list(_matching(visible, **asked).order_by("-updated").values_list("id", flat=True))
    page = page_of(request, ids, AGENTS_A_PAGE)
    tags = Tag.objects.filter(agent__in=visible.values("id")).values_list("name", flat=True)
    agents = visible.filter(id__in=page).without_texts().prefetch_related("tags").order_by("-updated")
    return render(
        request,
        "library/list.html",
        {
            "asked": asked,
            "page": page,
            "agents": agents,
            "eval_states": states_of(agent.current for agent in agents),
            "tags": tags.alias(uses=Count("id")).order_by("-uses", "name")[:TAGS_SHOWN],
            "owners": Person.objects.filter(is_active=True).order_by("name"),
        },
    )


@require_GET
def agent_page(request: SignedIn, agent_id: UUID) -> HttpResponse:
    return _page(request, find_agent(request, agent_id, Role.RUN))


@require_GET
def card(request: SignedIn, agent_id: UUID) -> HttpResponse:
    return render(request, "library/card.html", card_context(request.user, find_agent(request, agent_id, Role.RUN)))


@require_POST
def start(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.RUN)
    try:
        if "accept" in request.POST:
            sharing.accept_card(agent, request.user, number_in(request.POST, "accept"))
        return redirect("conversation", start_talking(request.user, agent, given_params(request.POST)).id)
    except Refused as refusal:
        return _page(request, agent, error=str(refusal))


@require_POST
def accept(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.RUN)
    try:
        sharing.accept_card(agent, request.user, number_in(request.POST, "version"))
    except Refused as refusal:
        return agent_changed(str(refusal))
    return agent_changed("Accepted.")


@require_POST
def copy(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.VIEW)
    try:
        return redirect("studio", drafts.copy(agent, request.user).id)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("agent", agent.id)


def _matching(agents: Agents, q: str, tag: str, owner: str) -> Agents:
    for word in q.casefold().split()[:MOST_WORDS]:
        # What only a draft says must not help anyone but its editors to find it.
        described = Q(published__keywords__contains=word) | Q(draft__keywords__contains=word, role__gte=Role.EDIT)
        tagged = Q(id__in=Tag.objects.filter(name__contains=word).values("agent"))
        owned = Q(owner__in=Person.objects.filter(containing(word, whole_words=True)))
        agents = agents.filter(described | tagged | owned)
    agents = agents.filter(tags__name=tag) if tag else agents
    return agents.filter(owner__name=owner) if owner else agents


def _page(request: SignedIn, agent: Agent, **context: Any) -> HttpResponse:
    context |= card_context(request.user, agent)
    earlier = Conversation.objects.filter(person=request.user, agent=agent, origin="").exclude(version=None)
    context["earlier"] = earlier.order_by("-created")[:EARLIER_SHOWN]
    context["params"] = param_fields(context["reading"], request.POST)
    return render(request, "library/agent.html", context)

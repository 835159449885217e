"""What can be made of a conversation: a case, a report to the builder, or a new agent."""

from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.models import Agent
from authoring.cases.adding import add_cases, name_from
from authoring.cases.exchange import Exchange, evidence, without_keys
from authoring.cases.form import GRADERS
from authoring.conversations import commands
from authoring.conversations.access import find_conversation
from authoring.conversations.feed import joined
from authoring.conversations.models import Conversation
from authoring.conversations.records import load_events
from authoring.conversations.starting import start_building
from authoring.pages.forms import number_in
from authoring.pages.toasts import agent_changed, toast
from authoring.refusals import Conflict, Refused
from runtime.events import Context, Message
from runtime.spec.evals import KEYS
from runtime.spec.schema import AgentSpec

QUOTED_REPLY = 1000
NOT_THE_BUILDER = "That cannot be done with a conversation with the builder."


@require_http_methods(["GET", "POST"])
def save_as_eval(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation, agent, fields = _find(request, conversation_id)
    context: dict[str, Any] = {"fields": fields, "agent": agent}
    try:
        exchange, spec = _exchange(conversation, agent, fields)
        if exchange.has_files:
            raise Refused("This reply rests on attached files, and an eval's messages hold only text.")
        offers = _offers(exchange, spec)
        context |= {"offers": offers, "mixed": len(exchange.answers) > 1}
        clean = without_keys(request.user.id)
        name = name_from(clean(exchange.messages[-1]))
        if request.method == "GET":
            context["fields"] = {"name": name, "type": offers[0][0], "text": offers[0][2]}
        else:
            case = exchange.as_case(spec)
            said: dict[str, Any] = {key: case.pop(key) for key in ("input", "messages") if key in case}
            case = {"name": fields.get("name", "").strip() or name, **said, "expect": [_expectation(fields)], **case}
            [name] = add_cases(agent, request.user, [clean(case)], "Saved a conversation as an eval")
            return agent_changed(f"Saved as the eval “{name}”.", HttpResponse())
    except Refused as refusal:
        context["error"] = str(refusal)
    return render(request, "cases/save_as_eval.html", context)


@require_http_methods(["GET", "POST"])
def report_wrong(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation, agent, fields = _find(request, conversation_id)
    if request.method == "GET":
        return render(request, "cases/wrong.html")
    try:
        exchange, spec = _exchange(conversation, agent, fields)
        if not (wish := " ".join(fields.get("should", "").split())):
            raise Refused("Say what it should have done.")
        about = Context(
            text=evidence(request.user.id, exchange.items, keep_start=False),
            case=None if exchange.has_files else without_keys(request.user.id)(exchange.as_case(spec)),
        )
        building = Conversation.objects.of(request.user).filter(agent=agent, version=None).order_by("-created").first()
        building = building or start_building(request.user, agent)
        try:
            async_to_sync(commands.send)(building, f"That's wrong: {wish}", about=about)
        except Conflict as busy:
            raise Refused("The builder is still busy with your last message. Wait for it, or stop it.") from busy
    except Refused as refusal:
        return render(request, "cases/wrong.html", {"fields": fields, "error": str(refusal)})
    studio = reverse("studio", args=[agent.id])
    if studio not in request.headers.get("HX-Current-URL", ""):
        return HttpResponseClientRedirect(f"{studio}#builder")
    return toast("Sent to the builder.", trigger_client_event(HttpResponse(), "builder-asked"))


@require_POST
def make_agent(request: SignedIn, conversation_id: UUID) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    log = load_events(conversation.id)
    if conversation.version_id is None or not any(isinstance(event, Message) for event in log):
        messages.error(request, "Nothing has been said here yet." if conversation.version_id else NOT_THE_BUILDER)
        return redirect("conversation", conversation.id) if conversation.version_id else redirect("conversations")
    about = Context(text=evidence(request.user.id, joined(log), keep_start=True))
    building = start_building(request.user, None)
    async_to_sync(commands.send)(building, "Make an agent that does what this conversation did.", about=about)
    return redirect("studio", building.agent_id)


def _find(request: SignedIn, conversation_id: UUID) -> tuple[Conversation, Agent, QueryDict]:
    conversation = find_conversation(request.user, conversation_id)
    fields = request.POST if request.method == "POST" else request.GET
    return conversation, find_agent(request, conversation.agent_id), fields


def _exchange(conversation: Conversation, agent: Agent, fields: QueryDict) -> tuple[Exchange, AgentSpec]:
    if conversation.version_id is None:
        raise Refused(NOT_THE_BUILDER)
    if not (spec := drafts.spec_of(agent, agent.draft)):
        raise Refused("The agent's file has errors. Mend them on the YAML tab first.")
    return Exchange.ending_with(load_events(conversation.id), number_in(fields, "seq")), spec


def _offers(exchange: Exchange, spec: AgentSpec) -> list[tuple[str, str, str]]:
    """Each grader with its words and a text to start from. The first is the default."""
    reply, offers = exchange.reply, {"policy": "deny"} if exchange.denied else {}
    offers["llm"] = f"The reply says in substance: {reply[:QUOTED_REPLY]}" if reply else ""
    offers |= {"contains": "", "not_contains": "", "exact": reply}
    if tools := exchange.tools_used(spec):
        offers |= {"tool_called": tools[-1], "tool_not_called": tools[-1]}
    return [(kind, GRADERS[kind], text) for kind, text in offers.items()]


def _expectation(fields: QueryDict) -> dict[str, str]:
    text = fields.get("text", "").replace("\r\n", "\n").strip()
    key = next((keys[0] for kind, keys in KEYS.items() if keys and kind == fields.get("type")), None)
    if not (key and text):
        raise Refused("Say what to expect, or the eval would check nothing.")
    return {"type": fields.get("type", ""), key: text}

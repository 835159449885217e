from typing import Annotated, Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Router, Status
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.models import Role
from authoring.conversations import live
from authoring.conversations.access import find_conversation
from authoring.conversations.limits import policy_event
from authoring.conversations.models import Conversation
from authoring.conversations.records import events_after
from authoring.conversations.starting import start_building, start_talking
from authoring.refusals import Refused

EVENTS_A_PAGE = 1000
CONVERSATION = "conversations/{uuid:conversation_id}"

router = Router()


class NewConversation(BaseModel):
    model_config = ConfigDict(extra="forbid")
    agent: UUID | None = None
    build: UUID | None = None
    params: dict[str, Any] = {}


class NewMessage(BaseModel):
    text: Annotated[str, Field(min_length=1)]


class Answer(BaseModel):
    allow: StrictBool
    for_conversation: StrictBool = False


@router.post("conversations", response={201: dict})
def create_conversation(request: SignedIn, body: NewConversation) -> Status[Any]:
    if body.agent and not body.build:
        conversation = start_talking(request.user, find_agent(request, body.agent, Role.RUN), body.params)
    elif "build" in body.model_fields_set and not body.agent:
        conversation = start_building(request.user, find_agent(request, body.build) if body.build else None)
    else:
        raise Refused('Give either "agent", to talk to one, or "build", to talk to the builder.')
    return Status(201, {"id": conversation.id, "agent": conversation.agent_id})


@router.post(f"{CONVERSATION}/messages", response={202: dict})
def send_message(request: SignedIn, conversation_id: UUID, body: NewMessage) -> Status[Any]:
    async_to_sync(live.send)(find_conversation(request.user, conversation_id), body.text)
    return Status(202, {})


@router.get(f"{CONVERSATION}/events")
def list_events(request: SignedIn, conversation_id: UUID, after: int = 0) -> HttpResponse:
    conversation = find_conversation(request.user, conversation_id)
    events = list(events_after(conversation.id, after)[: EVENTS_A_PAGE + 1])
    more = "true" if len(events) > EVENTS_A_PAGE else "false"
    return HttpResponse(f'{{"events":[{",".join(events[:EVENTS_A_PAGE])}],"more":{more}}}', "application/json")


@router.post(CONVERSATION + "/approvals/{approval_id}")
def answer_approval(request: SignedIn, conversation_id: UUID, approval_id: str, body: Answer) -> dict[str, Any]:
    if not async_to_sync(live.answer)(
        find_conversation(request.user, conversation_id), approval_id, body.allow, body.for_conversation
    ):
        raise Http404
    return {}


@router.post(f"{CONVERSATION}/cancel", response={202: dict})
def cancel(request: SignedIn, conversation_id: UUID) -> Status[Any]:
    """An admin can stop anyone's conversation, and still cannot read it."""
    person = request.user
    stoppable = (
        Conversation.objects.select_related("agent", "version") if person.is_admin else Conversation.objects.of(person)
    )
    async_to_sync(live.stop)(get_object_or_404(stoppable, id=conversation_id), person.is_admin)
    return Status(202, {})


@router.post(f"{CONVERSATION}/policies", response={201: dict})
def add_policy(request: SignedIn, conversation_id: UUID, body: Body[dict[str, Any]]) -> Status[Any]:
    conversation = find_conversation(request.user, conversation_id)
    async_to_sync(live.add_policy)(conversation, policy_event(conversation, body))
    return Status(201, {})

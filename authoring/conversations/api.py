import json
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Body, File, Router, Status, UploadedFile
from pydantic import BaseModel, ConfigDict, StrictBool, StrictInt

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.models import Role
from authoring.conversations import attaching, commands, export, sharing, transfers
from authoring.conversations.access import find_conversation, find_to_read, find_to_talk
from authoring.conversations.added_policies import policy_event
from authoring.conversations.deleting import delete_own
from authoring.conversations.for_readers import for_reader
from authoring.conversations.forking import fork
from authoring.conversations.inbox import waiting_for
from authoring.conversations.listing import page_of
from authoring.conversations.models import Conversation, Reader
from authoring.conversations.records import events_after
from authoring.conversations.renaming import rename
from authoring.conversations.starting import start_building, start_talking
from authoring.refusals import Refused
from runtime.events import EVENT, Attachment

EVENTS_A_PAGE = 1000
CONVERSATION = "conversations/{uuid:conversation_id}"

router = Router()


class NewConversation(BaseModel):
    model_config = ConfigDict(extra="forbid")
    agent: UUID | None = None
    build: UUID | None = None
    params: dict[str, Any] = {}


class NewMessage(BaseModel):
    text: str = ""
    attachments: list[str] = []
    """The ids of files that were uploaded to this conversation."""


class ApprovalAnswer(BaseModel):
    allow: StrictBool
    for_conversation: StrictBool = False
    text: str = ""


class NewTitle(BaseModel):
    title: str


class NewFork(BaseModel):
    seq: StrictInt


class NewReader(BaseModel):
    model_config = ConfigDict(extra="forbid")
    user: str | None = None
    team: str | None = None


@router.get("conversations")
def list_conversations(
    request: SignedIn, q: str = "", shared: bool = False, page: int = 1, automatic: bool = False
) -> dict[str, Any]:
    found = page_of(request.user, shared, q, page, automatic)
    return {"conversations": found.rows, "more": found.has_next}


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
    conversation = find_conversation(request.user, conversation_id)
    async_to_sync(commands.send)(conversation, body.text, attachments=body.attachments)
    return Status(202, {})


@router.post(f"{CONVERSATION}/attachments", response={201: Attachment})
def upload_attachment(request: SignedIn, conversation_id: UUID, file: File[list[UploadedFile]]) -> Status[Any]:
    """Upload one file. Send it by naming its id among a message's `attachments`."""
    attachment = transfers.attach(find_conversation(request.user, conversation_id), file)
    return Status(201, attachment)


@router.get(CONVERSATION + "/attachments/{attachment_id}")
def download_attachment(request: SignedIn, conversation_id: UUID, attachment_id: str) -> HttpResponseBase:
    return transfers.attached(find_to_read(request.user, conversation_id), request.user, attachment_id)


@router.delete(CONVERSATION + "/attachments/{attachment_id}", response={204: None})
def remove_attachment(request: SignedIn, conversation_id: UUID, attachment_id: str) -> Status[None]:
    """Remove a file that has not been sent."""
    attaching.remove(find_conversation(request.user, conversation_id), attachment_id)
    return Status(204, None)


@router.get(f"{CONVERSATION}/events")
def list_events(request: SignedIn, conversation_id: UUID, after: int = 0) -> HttpResponse:
    conversation = find_to_read(request.user, conversation_id)
    events = list(events_after(conversation.id, after)[: EVENTS_A_PAGE + 1])
    if conversation.person_id != request.user.id:
        events = [json.dumps(for_reader(EVENT.validate_json(event))) for event in events]
    more = "true" if len(events) > EVENTS_A_PAGE else "false"
    return HttpResponse(f'{{"events":[{",".join(events[:EVENTS_A_PAGE])}],"more":{more}}}', "application/json")


@router.post(CONVERSATION + "/approvals/{approval_id}")
def answer_approval(request: SignedIn, conversation_id: UUID, approval_id: str, body: ApprovalAnswer) -> dict[str, Any]:
    if not async_to_sync(commands.answer)(
        find_to_talk(request.user, conversation_id), approval_id, body.allow, body.for_conversation, body.text
    ):
        raise Http404
    return {}


@router.post(f"{CONVERSATION}/cancel", response={202: dict})
def cancel(request: SignedIn, conversation_id: UUID) -> Status[Any]:
    """An admin can stop anyone's conversation, and still cannot read it."""
    person = request.user
    if person.is_admin:
        conversation = get_object_or_404(Conversation.objects.select_related("agent", "version"), id=conversation_id)
    else:
        conversation = find_conversation(person, conversation_id)
    async_to_sync(commands.stop)(conversation, person.is_admin)
    return Status(202, {})


@router.post(f"{CONVERSATION}/policies", response={201: dict})
def add_policy(request: SignedIn, conversation_id: UUID, body: Body[dict[str, Any]]) -> Status[Any]:
    conversation = find_to_talk(request.user, conversation_id)
    async_to_sync(commands.add_policy)(conversation, policy_event(conversation, body))
    return Status(201, {})


@router.patch(CONVERSATION)
def rename_conversation(request: SignedIn, conversation_id: UUID, body: NewTitle) -> dict[str, Any]:
    conversation = find_conversation(request.user, conversation_id)
    rename(conversation, body.title)
    return {"id": conversation.id, "title": conversation.title}


@router.delete(CONVERSATION, response={204: None})
def delete_conversation(request: SignedIn, conversation_id: UUID) -> Status[None]:
    delete_own(find_conversation(request.user, conversation_id))
    return Status(204, None)


@router.post(f"{CONVERSATION}/fork", response={201: dict})
def fork_conversation(request: SignedIn, conversation_id: UUID, body: NewFork) -> Status[Any]:
    copy = fork(find_conversation(request.user, conversation_id), body.seq)
    return Status(201, {"id": copy.id, "agent": copy.agent_id, "text": copy.unsent})


@router.get(f"{CONVERSATION}/export")
def export_conversation(request: SignedIn, conversation_id: UUID, files: bool = False) -> HttpResponseBase:
    return export.download(find_conversation(request.user, conversation_id), files)


@router.get(f"{CONVERSATION}/shares")
def list_readers(request: SignedIn, conversation_id: UUID) -> dict[str, Any]:
    return {"shares": [_share(each) for each in sharing.readers_of(find_conversation(request.user, conversation_id))]}


@router.post(f"{CONVERSATION}/shares", response={201: dict})
def add_reader(request: SignedIn, conversation_id: UUID, body: NewReader) -> Status[Any]:
    return Status(201, _share(sharing.share(find_conversation(request.user, conversation_id), body.user, body.team)))


@router.delete(CONVERSATION + "/shares/{int:share_id}", response={204: None})
def remove_reader(request: SignedIn, conversation_id: UUID, share_id: int) -> Status[None]:
    sharing.unshare(find_conversation(request.user, conversation_id), share_id)
    return Status(204, None)


@router.get("inbox")
def list_approvals(request: SignedIn) -> dict[str, Any]:
    approvals = [
        each.approval.model_dump(include={"id", "reason", "tool", "arguments", "agent", "expires_at"})
        | {"conversation": each.conversation.id, "title": each.conversation.name, "message": each.message}
        for each in waiting_for(request.user.id)
    ]
    return {"approvals": approvals}


def _share(reader: Reader) -> dict[str, Any]:
    return {"id": reader.id, "team" if reader.team_id else "user": reader.name}

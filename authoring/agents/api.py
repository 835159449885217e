import posixpath
from dataclasses import asdict
from typing import Annotated, Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from authoring.accounts.middleware import SignedIn
from authoring.accounts.models import Person
from authoring.agents import drafts, sharing
from authoring.agents.access import find_agent
from authoring.agents.models import Agent, Role, Share, Summary
from authoring.agents.presenting import card_context
from authoring.documents.holding import brought_with
from runtime.knowledge.pointer import MOST_DOCUMENTS
from runtime.spec.base import leads_out
from runtime.spec.own_files import MOST_FILES
from runtime.spec.yaml_text import MAX_BYTES

AGENT = "agents/{uuid:agent_id}"
ROLE_NAMES = dict(Role.choices)

router = Router()


def inside(path: str) -> str:
    if leads_out(posixpath.normpath(path)):
        raise ValueError("a file's path must stay inside the agent's folder")
    return posixpath.normpath(path)


FilePath = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]+$"), AfterValidator(inside)]
FileText = Annotated[str, Field(max_length=MAX_BYTES, pattern=r"^[^\x00]*$")]
Files = Annotated[dict[FilePath, FileText], Field(max_length=MOST_FILES + MOST_DOCUMENTS)]
Receipts = Annotated[list[str], Field(max_length=MOST_DOCUMENTS, description="From `POST documents`.")]


class NewAgent(BaseModel):
    model_config = ConfigDict(extra="forbid")
    source: str
    filename: FilePath = "agent.yaml"
    files: Files = {}
    receipts: Receipts = []


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")
    source: str
    version: int
    files: Files | None = None
    filename: FilePath | None = None
    receipts: Receipts = []


class Publication(BaseModel):
    model_config = ConfigDict(extra="forbid")
    note: str = ""
    version: int | None = Field(None, ge=1, lt=2**31)


class Acceptance(BaseModel):
    version: int


class NewShare(BaseModel):
    model_config = ConfigDict(extra="forbid")
    user: str | None = None
    team: str | None = None
    role: str


@router.get("agents")
def list_agents(request: SignedIn) -> dict[str, Any]:
    return {"agents": list(map(_summary, Agent.objects.visible_to(request.user).order_by("-updated").summaries()))}


@router.post("agents", response={201: dict})
def create_agent(request: SignedIn, body: NewAgent) -> Status[Any]:
    brought = brought_with(request.user, body.receipts)
    agent = drafts.create(request.user, body.source, body.filename, body.files, brought=brought)
    return Status(201, described(agent, request.user))


@router.get(AGENT)
def get_agent(request: SignedIn, agent_id: UUID) -> dict[str, Any]:
    return described(find_agent(request, agent_id, Role.RUN), request.user)


@router.put(AGENT)
def change_agent(request: SignedIn, agent_id: UUID, body: Change) -> dict[str, Any]:
    agent = find_agent(request, agent_id)
    note, brought = "Changed through the API", brought_with(request.user, body.receipts)
    drafts.save(
        agent, request.user, body.source, body.version, note, body.files, filename=body.filename, brought=brought
    )
    return described(agent, request.user)


@router.post(f"{AGENT}/publish")
def publish(request: SignedIn, agent_id: UUID, body: Publication) -> dict[str, Any]:
    agent = find_agent(request, agent_id)
    number = body.version or agent.version
    return {"version": number, "evals": sharing.publish(agent, request.user, number, body.note).body()}


@router.post(f"{AGENT}/consent")
def accept_card(request: SignedIn, agent_id: UUID, body: Acceptance) -> dict[str, Any]:
    sharing.accept_card(find_agent(request, agent_id, Role.RUN), request.user, body.version)
    return {"version": body.version}


@router.get(f"{AGENT}/shares")
def list_shares(request: SignedIn, agent_id: UUID) -> dict[str, Any]:
    return {"shares": list(map(_share, find_agent(request, agent_id).shares.select_related("person", "team")))}


@router.post(f"{AGENT}/shares", response={201: dict})
def share(request: SignedIn, agent_id: UUID, body: NewShare) -> Status[Any]:
    return Status(201, _share(sharing.share(find_agent(request, agent_id, Role.OWN), body.role, body.user, body.team)))


@router.delete(AGENT + "/shares/{int:share_id}", response={204: None})
def unshare(request: SignedIn, agent_id: UUID, share_id: int) -> Status[None]:
    agent = find_agent(request, agent_id, Role.OWN)
    sharing.unshare(agent, get_object_or_404(agent.shares, id=share_id))
    return Status(204, None)


def described(agent: Agent, person: Person) -> dict[str, Any]:
    shown = card_context(person, agent)
    question, problems = shown.get("question"), shown["reading"].problems if shown["reading"] else ()
    written = asdict(drafts.package_of(agent.current)) | {"format": shown["reading"] and shown["reading"].format}
    number, version_id = (agent.current.number, agent.current.id) if agent.current else (0, 0)
    published = agent.published.number if agent.published else None
    return _summary(Summary(agent.id, agent.owner.name, agent.role, published, agent.name, number, version_id)) | {
        **(written if agent.can_view else dict.fromkeys(written)),
        "permissions": [asdict(row) for row in shown.get("card", [])],
        "consent": {"needed": bool(question), "gains": question.gains if question else []},
        "evals": shown["evals"].body(),
        "problems": [asdict(each) for each in problems if agent.can_view or not each.path.startswith("evals")],
    }


def _summary(agent: Summary) -> dict[str, Any]:
    return {
        "id": str(agent.id),
        "name": agent.name,
        "version": agent.version,
        "published": agent.published,
        "owner": agent.owner,
        "role": ROLE_NAMES[agent.role],
    }


def _share(shared: Share) -> dict[str, Any]:
    whom = {"user": shared.person.name} if shared.person else {"team": shared.team and shared.team.name}
    return {"id": shared.id, **whom, "role": ROLE_NAMES[shared.role]}

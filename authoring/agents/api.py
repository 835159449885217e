import posixpath
from dataclasses import asdict
from typing import Annotated, Any
from uuid import UUID

from ninja import Router, Status
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.models import Agent
from runtime.spec.base import is_outside
from runtime.spec.card import card
from runtime.spec.yaml_text import MAX_BYTES

router = Router()


def inside(path: str) -> str:
    if is_outside(posixpath.normpath(path)):
        raise ValueError("a file's path must stay inside the agent's folder")
    return posixpath.normpath(path)


FilePath = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$"), AfterValidator(inside)]
Files = Annotated[dict[FilePath, Annotated[str, Field(max_length=MAX_BYTES)]], Field(max_length=200)]


class NewAgent(BaseModel):
    model_config = ConfigDict(extra="forbid")
    source: str
    filename: FilePath = "agent.yaml"
    files: Files = {}


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")
    source: str
    version: int
    files: Files | None = None


@router.get("agents")
def list_agents(request: SignedIn) -> dict[str, Any]:
    agents = Agent.objects.visible_to(request.user).select_related("draft").defer("draft__source", "draft__files")
    return {"agents": [{"id": a.id, "name": a.name, "version": a.version} for a in agents.order_by("-updated")]}


@router.post("agents", response={201: dict})
def create_agent(request: SignedIn, body: NewAgent) -> Status[Any]:
    return Status(201, described(drafts.create(request.user, body.source, body.filename, body.files)))


@router.get("agents/{uuid:agent_id}")
def get_agent(request: SignedIn, agent_id: UUID) -> dict[str, Any]:
    return described(find_agent(request, agent_id))


@router.put("agents/{uuid:agent_id}")
def change_agent(request: SignedIn, agent_id: UUID, body: Change) -> dict[str, Any]:
    agent = find_agent(request, agent_id)
    drafts.save(agent, request.user, body.source, body.version, "Changed through the API", body.files)
    return described(agent)


def described(agent: Agent) -> dict[str, Any]:
    reading = drafts.read_to_run(agent, agent.draft, agent.owner_id) if agent.draft else None
    return {
        "id": agent.id,
        "name": agent.name,
        "version": agent.version,
        "source": agent.draft.source if agent.draft else "",
        "permissions": [asdict(row) for row in card(reading.spec)] if reading and reading.spec else [],
        "problems": [asdict(problem) for problem in reading.problems] if reading else [],
    }

"""What the REST API answers, for its OpenAPI document. A test holds real answers to these."""

from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from runtime.events import Event
from runtime.spec.card import Row
from runtime.spec.problems import Problem


class Me(BaseModel):
    name: str
    spent_today_usd: float
    daily_budget_usd: float | None = Field(description="Null when there is no limit.")


class AgentSummary(BaseModel):
    id: UUID
    name: str
    version: int = Field(description="The draft for its editors, and the published version for everyone else.")
    published: int | None
    owner: str
    role: Literal["run", "view", "edit", "own"]


class Agents(BaseModel):
    agents: list[AgentSummary]


class Consent(BaseModel):
    needed: bool
    gains: list[str] = Field(description="What is new since you last accepted its permissions.")


class EvalState(BaseModel):
    tested: bool
    summary: str
    stale: bool
    model: str | None
    counts: dict[str, int]


class Agent(AgentSummary):
    source: str | None = Field(description="Null for the role run, as are filename, files and format.")
    filename: str | None
    files: dict[str, str] | None
    format: str | None
    permissions: list[Row]
    consent: Consent
    evals: EvalState
    problems: list[Problem]


class Version(BaseModel):
    version: int


class Published(Version):
    evals: EvalState


class Share(BaseModel):
    id: int
    user: str | None = None
    team: str | None = None
    role: Literal["run", "view", "edit"]


class Shares(BaseModel):
    shares: list[Share]


class Conversation(BaseModel):
    id: UUID
    agent: UUID


class Private(BaseModel):
    """Stands for an event that a reader of a shared conversation is not shown."""

    kind: Literal["private"]
    seq: int
    at: float


class Events(BaseModel):
    events: list[Event | Private] = Field(description="Pass over kinds and fields that you do not know.")
    more: bool


class Fault(BaseModel):
    loc: list[str | int]
    msg: str


class Error(BaseModel):
    detail: str | list[Fault] | None = Field(None, description="The reason, or the faults of a malformed request.")
    problems: list[Problem] | None = Field(None, description="Of an agent file with errors. Nothing was saved.")

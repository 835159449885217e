from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, ConfigDict, Field

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.evals import running
from authoring.evals.models import Outcome, Run
from authoring.evals.planning import check_confirmed, plan_for
from authoring.evals.state import state_of
from runtime.money import to_usd
from runtime.spec.evals import MOST_CASES

RUNS = "agents/{uuid:agent_id}/evals/runs"

router = Router()


class NewRun(BaseModel):
    model_config = ConfigDict(extra="forbid")
    version: int | None = Field(None, ge=1, lt=2**31)
    cases: list[str] | None = Field(None, max_length=MOST_CASES)
    model: str = ""
    live_tools: list[str] = []


@router.post(RUNS, response={202: dict})
def start_run(request: SignedIn, agent_id: UUID, body: NewRun) -> Status[Any]:
    agent = find_agent(request, agent_id)
    plan = plan_for(request.user.id, agent.id, body.version or agent.version, body.cases, body.model)
    check_confirmed(plan, body.live_tools)
    run_id = async_to_sync(running.start)(plan)
    return Status(202, {"id": run_id, "version": plan.version.number, "model": plan.model})


@router.get(RUNS + "/{uuid:run_id}")
def read_run(request: SignedIn, agent_id: UUID, run_id: UUID) -> dict[str, Any]:
    run = get_object_or_404(Run, id=run_id, version__agent=find_agent(request, agent_id))
    return {
        "id": run.id,
        "version": run.version.number,
        "model": run.model,
        "person": run.person.name,
        "status": "running" if run.ended is None else "stopped" if run.stopped else "done",
        "reason": run.stopped,
        "cost_usd": to_usd(run.cost),
        "cases": [_case(each, request.user.id) for each in run.outcomes.defer("transcript").order_by("id")],
        "evals": state_of(run.version).body(),
    }


@router.post(RUNS + "/{uuid:run_id}/cancel", response={202: dict})
def cancel_run(request: SignedIn, agent_id: UUID, run_id: UUID) -> Status[Any]:
    run = get_object_or_404(Run, id=run_id, version__agent=find_agent(request, agent_id))
    async_to_sync(running.stop)(run.id, f"Stopped by {request.user.name}.")
    return Status(202, {})


def _case(outcome: Outcome, person_id: int) -> dict[str, Any]:
    return {
        "name": outcome.name,
        "status": outcome.status,
        "reason": None if outcome.hidden_from(person_id) else outcome.reason,
        "seconds": outcome.seconds,
        "cost_usd": to_usd(outcome.cost),
    }

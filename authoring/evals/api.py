from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, ConfigDict, Field

from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.evals import running
from authoring.evals.models import Outcome, Run, Suite
from authoring.evals.planning import check_confirmed, plan_for
from authoring.evals.state import state_of
from runtime.money import to_usd
from runtime.spec.evals import MOST_CASES

RUNS = "agents/{uuid:agent_id}/evals/runs"
MOST_HARNESSES = 10

router = Router()


class NewRun(BaseModel):
    model_config = ConfigDict(extra="forbid")
    version: int | None = Field(None, ge=1, lt=2**31)
    cases: list[str] | None = Field(None, max_length=MOST_CASES)
    model: str = ""
    harnesses: list[str] | None = Field(None, min_length=1, max_length=MOST_HARNESSES)
    live_tools: list[str] = []


@router.post(RUNS, response={202: dict})
def start_run(request: SignedIn, agent_id: UUID, body: NewRun) -> Status[Any]:
    agent = find_agent(request, agent_id)
    asked = request.user.id, agent.id, body.version or agent.version, body.cases, body.model
    by_harness = {plan.harness: plan for plan in (plan_for(*asked, harness) for harness in body.harnesses or [""])}
    plans = list(by_harness.values())
    check_confirmed(plans[0], body.live_tools)
    runs = [
        {"id": id, "version": plan.version.number, "model": plan.model, "harness": plan.harness or plan.suite.harness}
        for id, plan in zip(async_to_sync(running.start)(*plans), plans, strict=True)
    ]
    return Status(202, {"runs": runs} if body.harnesses else runs[0])


@router.get(RUNS + "/{uuid:run_id}")
def read_run(request: SignedIn, agent_id: UUID, run_id: UUID) -> dict[str, Any]:
    run = get_object_or_404(Run, id=run_id, version__agent=find_agent(request, agent_id))
    return {
        "id": run.id,
        "version": run.version.number,
        "model": run.model,
        "harness": run.harness or Suite.objects.get(version=run.version).harness,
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

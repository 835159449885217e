from uuid import uuid4

from authoring.agents import drafts
from authoring.evals import records
from authoring.evals.models import Outcome
from authoring.evals.planning import plan_for
from tests.authoring.routes.table import AGENT, EDITORS, Route
from tests.support.agents import PLAIN

START, STOP = ("authoring.evals.running.start",), ("authoring.evals.running.stop",)
RUNS = f"api/v1/{AGENT}/evals/runs"


def a_run(world):
    drafts.save(world.agent, world.owner, PLAIN + "evals: [{name: greets, input: Hi}]\n", 2, "Third")
    records.open_run(run_id := uuid4(), plan_for(world.owner.id, world.agent.id, 3, None))
    return {"run_id": run_id, "outcome_id": Outcome.objects.get().id}


ROUTES = [
    *(
        Route(f"GET {AGENT}/evals/{part}/", EDITORS, prepare=a_run)
        for part in ("summary", "compare", "harnesses", "results/<outcome_id>")
    ),
    Route(f"POST {AGENT}/evals/run", EDITORS, prepare=a_run, needs_server=START),
    Route(f"POST {AGENT}/evals/runs/<run_id>/stop/", EDITORS, prepare=a_run, needs_server=STOP),
    Route(f"POST {RUNS}", EDITORS, json={"version": 3}, prepare=a_run, needs_server=START),
    Route(f"GET {RUNS}/<run_id>", EDITORS, prepare=a_run),
    Route(f"POST {RUNS}/<run_id>/cancel", EDITORS, prepare=a_run, needs_server=STOP),
]

"""Runs and their results in the database."""

from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from authoring.accounts.models import Person
from authoring.agents.models import Agent
from authoring.audit.trail import record
from authoring.budgets import tallies
from authoring.cluster import here
from authoring.evals import transcripts
from authoring.evals.models import RUNNING, Outcome, Run
from authoring.evals.planning import EvalPlan
from authoring.refusals import Conflict
from runtime.evals.results import Result

MOST_AT_ONCE = 3
LONGEST_REASON = 4000
VERSIONS_WITH_TRANSCRIPTS = 10
RUNS_KEPT = 100
INTERRUPTED = "Greenroom stopped during this run."


@transaction.atomic
def open_run(run_id: UUID, plan: EvalPlan) -> None:
    version = plan.version
    Person.objects.lock(plan.person_id)
    agent = Agent.objects.select_for_update(no_key=True).get(id=version.agent_id)
    others = Run.objects.filter(person=plan.person_id, ended=None).exclude(batch=plan.batch)
    if others.values("batch").distinct().count() >= MOST_AT_ONCE:
        raise Conflict(f"You have {MOST_AT_ONCE} runs of evals going already. Wait for one, or stop it.")
    check_idle(plan)
    _latest(plan).update(latest=False, transcript="")
    plan.suite.save()
    shared = {"version": version, "model": plan.model, "harness": plan.harness}
    run = Run.objects.create(
        id=run_id,
        person_id=plan.person_id,
        on_own_model=plan.on_own_model,
        by_builder=plan.by_builder,
        batch=plan.batch,
        worker=here.worker_id,
        **shared,
    )
    Outcome.objects.bulk_create(
        Outcome(run=run, name=case.name, **shared, status="skipped", reason="It is disabled.")
        if case.disabled
        else Outcome(run=run, name=case.name, **shared)
        for case in plan.cases
    )
    if tools := ", ".join(plan.live_tools):
        record(plan.person_id, "policy", f"let evals of {version.name} really run {tools}", agent.id)
    _tidy(agent, plan)


def check_idle(plan: EvalPlan) -> None:
    if busy := _latest(plan).filter(status=RUNNING).values_list("name", flat=True).first():
        raise Conflict(f'"{busy}" is running already. Wait for it, or stop it.')


def _latest(plan: EvalPlan) -> QuerySet[Outcome]:
    names = {case.name for case in plan.cases}
    return Outcome.objects.filter(
        version=plan.version, model=plan.model, harness=plan.harness, latest=True, name__in=names
    )


@transaction.atomic
def store_result(run_id: UUID, result: Result) -> bool:
    """False when the run has been closed meanwhile."""
    if not Run.objects.filter(id=run_id, ended=None).update(cost=_spent(run_id)):
        return False
    Outcome.objects.filter(run=run_id, name=result.name, status=RUNNING).update(
        status=result.status,
        reason=result.reason[:LONGEST_REASON].replace("\0", ""),
        seconds=result.seconds,
        cost=result.cost,
        reached_outside=result.reached_outside,
        transcript=transcripts.packed(result.events),
    )
    return True


@transaction.atomic
def close_run(run_id: UUID, reason: str) -> None:
    """A case that has not ended by now is an error."""
    run = Run.objects.filter(id=run_id)
    run.update(cost=_spent(run_id))
    if run.filter(ended=None).update(ended=timezone.now()):
        cut_short = Outcome.objects.filter(run=run_id, status=RUNNING).update(status="error", reason=reason)
        run.update(stopped=reason if cut_short else "")


def tally_of(run_id: UUID) -> str:
    """The ledger keeps a run's cost, since it also settles the calls of a process that died."""
    return f"evals/{run_id}"


def _spent(run_id: UUID) -> int:
    return tallies.read([key := tally_of(run_id)])[key].spent


def close_abandoned(of_the_dead: Q) -> None:
    for run_id in Run.objects.filter(of_the_dead, ended=None).values_list("id", flat=True):
        close_run(run_id, INTERRUPTED)


def open_runs() -> QuerySet[Run]:
    """Each with how many cases it has in `total`, and how many are `done`."""
    total, done = ~Q(outcomes__status="skipped"), ~Q(outcomes__status__in=("skipped", RUNNING))
    runs = Run.objects.filter(ended=None).select_related("person", "version").defer("version__source", "version__files")
    return runs.annotate(total=Count("outcomes", filter=total), done=Count("outcomes", filter=done)).order_by("created")


def _tidy(agent: Agent, plan: EvalPlan) -> None:
    runs = Run.objects.filter(version__agent=agent)
    recent = runs.order_by("-version").values_list("version", flat=True).distinct()[:VERSIONS_WITH_TRANSCRIPTS]
    kept = {*recent, plan.version.id, agent.published_id} - {None}
    Outcome.objects.filter(version__agent=agent).exclude(version__in=kept).exclude(transcript="").update(transcript="")
    old = list(runs.order_by("-created").values_list("id", flat=True)[RUNS_KEPT:])
    Run.objects.filter(id__in=old).exclude(outcomes__latest=True).exclude(ended=None).delete()

from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import retarget, trigger_client_event

from authoring import home
from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.consent import ConsentMissing
from authoring.agents.models import Agent
from authoring.evals import running
from authoring.evals.choice import suggestions
from authoring.evals.columns import columns_of, plans_for
from authoring.evals.comparing import rows_of, side_of
from authoring.evals.models import Outcome, Run
from authoring.evals.planning import Unconfirmed, check_confirmed, plan_for, version_with_spec
from authoring.evals.records import open_runs
from authoring.evals.showing import stamps_of, summary_of, transcript_html
from authoring.pages.forms import number_in
from authoring.refusals import Refused
from runtime.harnesses.install import INSTALLABLE
from runtime.needs import vendor_lack


@require_GET
def summary(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    of_runs, stamp = stamps_of(agent)
    if request.GET.get("seen") == stamp:
        return HttpResponse(status=204)
    response = render(request, "evals/summary.html", summary_of(agent) | {"stamp": stamp, "of_runs": of_runs})
    if request.GET.get("runs", of_runs) == of_runs:
        return response
    response.write(render_to_string("budgets/today.html", {"out_of_band": True}, request))
    # The studio's head, Versions and Share show the state too.
    return trigger_client_event(response, "agent-changed", after="swap")


@require_POST
def run(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent, form = find_agent(request, agent_id), request.POST
    if "dismiss" in form:
        return _notice(request, agent)
    number = number_in(form, "version") if "version" in form else agent.version
    try:
        names, model = form.getlist("case") or None, form.get("model", "")
        if "lacking" in form:
            names = side_of(agent.id, number, model).lacking
        if "harness" in form:
            plans = plans_for(request.user.id, agent.id, number, form.getlist("harness"))
        else:
            plans = [plan_for(request.user.id, agent.id, number, names, model)]
        check_confirmed(plans[0], form.getlist("live_tool"))
        async_to_sync(running.start)(*plans)
    except Unconfirmed as question:
        again = [(key, value) for key in ("case", "model", "lacking", "harness") for value in form.getlist(key)]
        return _notice(request, agent, plan=question.plan, again=again)
    except ConsentMissing as missing:
        return _notice(request, agent, question=missing.question)
    except Refused as refusal:
        return _notice(request, agent, error=str(refusal))
    return _notice(request, agent)


@require_POST
def stop(request: SignedIn, agent_id: UUID, run_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    found = get_object_or_404(Run, id=run_id, version__agent=agent)
    async_to_sync(running.stop)(found.id, f"Stopped by {request.user.name}.")
    return _notice(request, agent)


@require_GET
def result(request: SignedIn, agent_id: UUID, outcome_id: int) -> HttpResponse:
    agent = find_agent(request, agent_id)
    outcome = get_object_or_404(Outcome.objects.select_related("run__person"), id=outcome_id, version__agent=agent)
    hidden = outcome.hidden_from(request.user.id)
    shown = {} if hidden else {"reason": outcome.reason, "transcript": transcript_html(outcome)}
    return render(request, "evals/result.html", {"outcome": outcome, "hidden": hidden} | shown)


@require_GET
def compare(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent, query = find_agent(request, agent_id), request.GET
    (_, stamp), refreshing = stamps_of(agent), "HX-Request" in request.headers
    if refreshing and query.get("seen") == stamp:
        return HttpResponse(status=204)
    second = number_in(query, "b") or agent.version
    first = number_in(query, "a") or _to_compare_with(agent, second)
    asked = [("a", first, query.get("model_a", "")), ("b", second, query.get("model_b", ""))]
    context: dict[str, Any] = {"agent": agent, "asked": asked, "stamp": stamp, "models": suggestions}
    try:
        sides = [side_of(agent.id, number, model) for _, number, model in asked]
        context |= {"sides": sides, "rows": rows_of(*sides), "runs": list(open_runs().filter(version__agent=agent))}
    except Refused as refusal:
        context["problem"] = str(refusal)
    return render(request, "evals/sides.html" if refreshing else "evals/compare.html", context)


@require_GET
def harnesses(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent, query, refreshing = find_agent(request, agent_id), request.GET, "HX-Request" in request.headers
    # Installing a harness changes its column too.
    installed = sum(not vendor_lack(vendor, home.harnesses()) for vendor in INSTALLABLE.values())
    stamp = f"{stamps_of(agent)[1]}-{installed}"
    if refreshing and query.get("seen") == stamp:
        return HttpResponse(status=204)
    context: dict[str, Any] = {"agent": agent, "stamp": stamp}
    try:
        columns = columns_of(agent.id, agent.version, query.getlist("harness") if "ticked" in query else None)
        shown = [column for column in columns if column.ticked]
        context |= {
            "columns": columns,
            "shown": shown,
            "idle": [each.choice.name for each in shown if each.ready and each.side and not each.side.running],
            "rows": [
                (case, [(each.choice.title, each.side and each.side.outcomes.get(case.name)) for each in shown])
                for case in version_with_spec(agent.id, agent.version)[1].evals
            ],
            "runs": list(open_runs().filter(version__agent=agent)),
        }
    except Refused as refusal:
        context["problem"] = str(refusal)
    return render(request, "evals/columns.html" if refreshing else "evals/harnesses.html", context)


def _to_compare_with(agent: Agent, number: int) -> int:
    earlier = Run.objects.filter(version__agent=agent, version__number__lt=number).order_by("-version__number")
    return earlier.values_list("version__number", flat=True).first() or max(number - 1, min(number, 1))


def _notice(request: SignedIn, agent: Agent, **context: Any) -> HttpResponse:
    """It has a place of its own, where no refresh of the results takes a question away."""
    response = render(request, "evals/notice.html", context | {"agent": agent})
    response["HX-Reswap"] = "innerHTML show:top" if context else "innerHTML"
    return trigger_client_event(retarget(response, "#eval-notice"), "evals-changed", {"target": "body"})

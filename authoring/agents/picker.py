"""The harness picker on the studio's Overview."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts, switching
from authoring.agents.access import find_agent
from authoring.pages.forms import number_in
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused
from runtime.harnesses.names import canonical


@require_GET
def picker(request: SignedIn, agent_id: UUID) -> HttpResponse:
    """With `harness`, it shows what a switch to that one would mean."""
    agent = find_agent(request, agent_id)
    context: dict[str, Any] = {"agent": agent}
    if spec := drafts.spec_of(agent, agent.draft):
        choices, own = {each.name: each for each in switching.choices_for(spec)}, canonical(spec.executor.harness)
        chosen = choices.get(request.GET.get("harness", ""), choices[own])
        context |= {
            "choices": choices,
            "chosen": chosen,
            "moves": chosen.name != own,
            "misfits": list(dict.fromkeys(switching.misfits_on(spec, chosen.name).values())),
        }
    return render(request, "agents/picker.html", context)


@require_POST
def switch(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent, form = find_agent(request, agent_id), request.POST
    try:
        done = switching.switch(
            agent, request.user, number_in(form, "version"), form.get("harness", ""), "drop" in form
        )
    except Refused as refusal:
        return agent_changed(str(refusal))
    return agent_changed(f"{done}.")

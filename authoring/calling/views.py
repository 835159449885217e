from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from authoring import home
from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts
from authoring.agents.access import find_agent
from authoring.agents.models import Role
from authoring.calling import names
from authoring.calling.snippets import snippets


@require_GET
def use_it(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.RUN)
    if (spec := drafts.spec_of(agent, agent.current)) is None:
        return HttpResponse()
    # With its owner, so that a script goes on working when someone shares a namesake.
    called = names.named(names.namesakes(request.user, agent.name), lambda each: names.as_model(each)[1:])
    model = next((name for name, each in called.items() if each.id == agent.id), str(agent.id))
    return render(
        request, "calling/use_it.html", {"snippets": snippets(home.address(), model, agent.name, spec.params)}
    )


@login_not_required
@require_GET
def openapi(request: HttpRequest) -> HttpResponse:
    from authoring.calling.openapi import document

    return JsonResponse(document())


@login_not_required
@require_GET
def reference(request: HttpRequest) -> HttpResponse:
    from authoring.calling.openapi import document
    from authoring.calling.openapi_page import page_of

    return render(request, "calling/reference.html", page_of(document()))

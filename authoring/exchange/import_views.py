"""The import page, and the page that makes an imported agent ready to run."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts, sharing
from authoring.agents.access import find_agent
from authoring.agents.models import Agent
from authoring.agents.presenting import card_context
from authoring.exchange import fixes
from authoring.exchange.importing import NotImported, import_agents, name_for, uploaded_in
from authoring.pages.forms import number_in
from authoring.pages.toasts import agent_changed
from authoring.refusals import Refused
from authoring.secrets import pasted
from runtime.spec.own_files import decoded, is_path

PROBLEMS_SHOWN = 100


@never_cache
@require_http_methods(["GET", "POST"])
def import_page(request: SignedIn) -> HttpResponse:
    if request.method == "GET":
        return render(request, "exchange/import.html")
    text, filename = request.POST.get("text", "").replace("\r\n", "\n"), request.POST.get("filename", "")
    uploaded: dict[str, bytes] = {}
    try:
        uploaded = uploaded_in(request)
        if not uploaded and text.strip():
            if "store_keys" in request.POST:
                text = pasted.move_to_store(request.user.id, text)
            uploaded = {filename if is_path(filename) else name_for(text): text.encode()}
        agents, left_out = import_agents(request.user, uploaded)
    except Refused as refusal:
        return _again(request, refusal, uploaded, text, filename)
    for problem in left_out:
        messages.warning(request, f"{problem.file}: {problem.message}")
    if len(agents) == 1:
        return redirect("setup", agents[0].id)
    request.session["imported"] = [str(agent.id) for agent in agents]
    return redirect("imported")


@require_GET
def imported(request: SignedIn) -> HttpResponse:
    """The agents that last came in together."""
    agents = Agent.objects.visible_to(request.user).filter(id__in=request.session.get("imported", []))
    agents = agents.select_related("draft", "published").order_by("draft__name")
    listed = [(agent, drafts.read_version(agent, agent.current)) for agent in agents if agent.current]
    return render(request, "exchange/imported.html", {"agents": listed}) if listed else redirect("import")


@require_GET
def setup(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    if agent.draft is None:
        return redirect("studio", agent.id)
    first = agent.versions.filter(number=1, note=drafts.IMPORTED).first()
    original = drafts.read_version(agent, first or agent.draft)
    shown = card_context(request.user, agent)
    return render(
        request,
        "exchange/setup.html",
        shown
        | {
            # Secrets have a panel of their own, so they are not in this reading.
            "needs": fixes.needs_for(agent, request.user),
            "warnings": [problem for problem in shown["reading"].problems if problem.severity == "warning"],
            "original": original,
            "with_others": str(agent.id) in request.session.get("imported", []),
        },
    )


@require_POST
def fix(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    try:
        done = fixes.apply(agent, request.user, request.POST.get("path", ""), number_in(request.POST, "version"))
    except Refused as refusal:
        return agent_changed(str(refusal))
    return agent_changed(f"{done}.")


@require_POST
def accept(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id)
    try:
        sharing.accept_card(agent, request.user, number_in(request.POST, "version"))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("setup", agent.id)
    return redirect(reverse("studio", args=[agent.id], fragment="test"))


def _again(request: SignedIn, refusal: Refused, uploaded: dict[str, bytes], text: str, filename: str) -> HttpResponse:
    """A lone file goes into the box, where it can be mended."""
    in_the_box = not request.FILES
    if request.FILES and len(uploaded) == 1 and not text.strip():
        ((name, data),) = uploaded.items()
        try:
            if b"\0" not in data:
                text, filename, in_the_box = decoded(name, data).removeprefix("\ufeff"), name, True
        except ValueError:
            pass
    problems = refusal.problems if isinstance(refusal, NotImported) else []
    context: dict[str, Any] = {
        "text": text,
        "filename": filename,
        "refusal": refusal,
        "problems": [problem for problem in problems if problem.severity == "error"][:PROBLEMS_SHOWN],
        "has_key": in_the_box and any(problem.message == pasted.IN_FILE for problem in problems),
        "lacks_files": any(fixes.MISSING_FILE.search(problem.message) for problem in problems),
    }
    return render(request, "exchange/import.html", context)

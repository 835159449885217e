import shlex
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from authoring import home
from authoring.accounts.middleware import SignedIn
from authoring.agents.access import find_agent
from authoring.agents.models import Role
from authoring.exchange.exporting import To, export
from authoring.pages.forms import number_in
from authoring.refusals import Conflict, Refused

CHOICES: dict[str, tuple[str, To, bool | None]] = {
    "original": ("As it is", "original", None),
    "one-file": ("One Greenroom file", "greenroom", False),
    "omnigent": ("Omnigent", "omnigent", None),
    "adl": ("ADL", "adl", None),
    "markdown": ("Markdown", "markdown", None),
}


@require_GET
def export_page(request: SignedIn, agent_id: UUID) -> HttpResponse:
    """Shows what would be lost. With `version`, the one that was shown, it gives the file."""
    agent, chosen = find_agent(request, agent_id, Role.VIEW), request.GET.get("as", "original")
    if agent.current is None or chosen not in CHOICES:
        raise Http404
    made, error = None, ""
    try:
        made = export(agent.current, *CHOICES[chosen][1:])
        if "version" in request.GET:
            if number_in(request.GET, "version") != agent.current.number:
                raise Conflict("The agent has changed since this page was shown. Look at it again.")
            return made.response("lose_restrictions" in request.GET)
    except Refused as refusal:
        error = str(refusal)
    context = {"agent": agent, "choices": CHOICES, "chosen": chosen, "export": made, "error": error}
    context["pull"] = shlex.join(["greenroom", "pull", agent.name, "--server", home.address()])
    return render(request, "exchange/export.html", context)

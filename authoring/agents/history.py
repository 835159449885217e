"""An agent's versions: the list, the difference between any two, and rolling back."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import filesizeformat
from django.views.decorators.http import require_GET, require_POST

from authoring.accounts.middleware import SignedIn
from authoring.agents import drafts, sharing
from authoring.agents.access import find_agent
from authoring.agents.models import Agent, Release, Role, Version
from authoring.installation.places import powers_here
from authoring.pages.forms import number_in
from authoring.pages.paging import page_of
from authoring.pages.toasts import explained
from runtime.knowledge.pointer import Pointer
from runtime.spec.gains import gains, listed
from runtime.text.changes import diff

VERSIONS_A_PAGE = 30


def newest_first(agent: Agent) -> QuerySet[Version]:
    releases = Prefetch("releases", Release.objects.select_related("publisher").order_by("-id"))
    versions = agent.versions_to_view().select_related("author").prefetch_related(releases)
    return versions.defer("source", "files").order_by("-number")


def gains_between(agent: Agent, before: Version, after: Version) -> str:
    old, new = (drafts.spec_of(agent, version) for version in (before, after))
    found = gains(powers_here(old), powers_here(new)) if old and new else []
    return f"Version {after.number} can also {listed(found)}." if found else ""


def diffs_between(before: Version | None, after: Version) -> list[tuple[str, str]]:
    """For each file that differs. Its diff is empty if no line does."""
    old, new = ({**each.files, each.filename: each.source} if each else {} for each in (before, after))
    names = sorted(old | new, key=lambda name: (name != after.filename, name))
    changed = (name for name in names if old.get(name) != new.get(name))
    return [(name, diff(_readable(old.get(name, "")), _readable(new.get(name, "")))) for name in changed]


def _readable(text: str) -> str:
    pointer = Pointer.parse(text)
    return f"A document of {filesizeformat(pointer.size)}, with the checksum {pointer.sha256[:8]}" if pointer else text


@require_GET
def history(request: SignedIn, agent_id: UUID) -> HttpResponse:
    agent = find_agent(request, agent_id, Role.VIEW)
    page = page_of(request, newest_first(agent), VERSIONS_A_PAGE)
    newest = [version.number for version in page][:2] or [0]
    old, new = number_in(request.GET, "from") or newest[-1], number_in(request.GET, "to") or newest[0]
    chosen = {version.number: version for version in agent.versions_to_view().filter(number__in=(old, new))}
    context = {"agent": agent, "page": page, "old": old, "new": new, "unknown": {old, new} - chosen.keys()}
    if old in chosen and new in chosen:
        context |= {
            "diffs": diffs_between(chosen[old], chosen[new]),
            "gains": gains_between(agent, chosen[old], chosen[new]),
        }
    return render(request, "library/history.html", context)


@require_POST
def roll_back(request: SignedIn, agent_id: UUID, number: int) -> HttpResponse:
    agent = find_agent(request, agent_id)
    with explained(request):
        sharing.publish(agent, request.user, number, "")
        messages.success(request, f"Colleagues now get version {number}. The draft is as it was.")
    return redirect("history", agent.id)
